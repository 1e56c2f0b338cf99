"""The classes of a repository, what they descend from, and the kinds that they form."""

import re
from collections import defaultdict
from collections.abc import Iterator

from ...codebase.files.words import words_of
from ...config.wording import code
from ..core.conventions import CodeSite
from .survey import Survey

# Nearly anything may extend these, so they make no kind.
_UNIVERSAL = frozenset({"object", "ABC", "Generic", "Protocol", "NamedTuple", "TypedDict", "Enum", "str", "dict"})
_NO_CLASS = re.compile(r"\b(trait|interface|enum|abstract) |\btype \w+(<.*>)? =")
_AUXILIARY = ("Mixin", "Interface", "Trait", "Base")


class Classes:
    def __init__(self, survey: Survey) -> None:
        self._survey = survey
        self.lengths: dict[CodeSite, int] = {}
        declared: dict[CodeSite, list[str]] = {}
        for path in survey.paths:
            facts = survey.codebase.facts(path)
            own = {
                symbol: declared.setdefault(CodeSite(path, symbol.line, symbol.name), [])
                for symbol in facts.symbols
                if symbol.kind == "class" and not symbol.parent
            }
            self.lengths |= {CodeSite(path, symbol.line, symbol.name): symbol.end - symbol.line for symbol in own}
            if own:
                for use in facts.uses:
                    if (
                        use.kind == "base"
                        and (holder := facts.holder(use))
                        and holder in own
                        and use.last not in _UNIVERSAL
                    ):
                        own[holder].append(use.last)
        self._bases: dict[str, list[str]] = {}
        self._defined_in: defaultdict[str, set[str]] = defaultdict(set)
        for site, bases in declared.items():
            self._defined_in[site.word].add(site.path)
            # Of namesakes, only what they share is certain. One that extends its namesake adds nothing to it.
            if site.word not in bases:
                self._bases[site.word] = [base for base in self._bases.get(site.word, bases) if base in bases]
        self._extended = {base for bases in declared.values() for base in bases}
        self.ancestors = {site: self._closure(bases) for site, bases in declared.items()}
        self.by_ancestor: defaultdict[str, list[CodeSite]] = defaultdict(list)
        self.by_ending: defaultdict[str, list[CodeSite]] = defaultdict(list)
        self.by_file: defaultdict[str, list[CodeSite]] = defaultdict(list)
        for site in filter(self.is_concrete, declared):
            self.by_file[site.path].append(site)
            for ancestor in self.ancestors[site]:
                self.by_ancestor[ancestor].append(site)
            for ending in endings(site.word):
                self.by_ending[ending].append(site)

    def is_concrete(self, site: CodeSite) -> bool:
        """What others build on is named and placed by other rules than they are."""
        name = site.word
        is_base = name in self._extended or name.startswith(("_", "Base", "Abstract")) or name.endswith(_AUXILIARY)
        return not is_base and not _NO_CLASS.search(self._survey.text_at(site))

    def kinds(self) -> Iterator[tuple[str, list[CodeSite]]]:
        """Each with the words that describe its members. A base class is what makes a kind, and else the name."""
        for base, members in self.by_ancestor.items():
            # The file that defines the base may hold its plainest cases.
            defining = self._defined_in[base]
            yield f"classes that extend {code(base)}", [site for site in members if site.path not in defining]
        for ending, members in self.by_ending.items():
            yield f"classes named {code('…' + ending)}", [site for site in members if not self.ancestors[site]]

    def lineage(self, name: str) -> tuple[str, ...]:
        return self._closure(self._bases.get(name, []))

    def _closure(self, bases: list[str]) -> tuple[str, ...]:
        found = list(dict.fromkeys(bases))
        for name in found:
            found += [base for base in dict.fromkeys(self._bases.get(name, ())) if base not in found]
        return tuple(found)


def endings(name: str) -> list[str]:
    """The last two words of a name, and the last."""
    parts = words_of(name)
    return ["".join(parts[-count:]) for count in (2, 1) if len(parts) > count]
