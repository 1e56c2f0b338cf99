"""The classes of a repository, what they descend from, and the kinds that they form."""

import re
from collections import defaultdict

from ...codebase.semantic.sources import Definition
from ..core.conventions import CodeSite
from .survey import Survey

_NO_CLASS = re.compile(r"\b(trait|interface|enum|abstract) |\btype \w+(<.*>)? =")
_AUXILIARY = ("Mixin", "Interface", "Trait", "Base")


class Classes:
    """Ancestors go by their last names, since conventions speak of a library's classes as of the project's."""

    def __init__(self, survey: Survey) -> None:
        self._survey = survey
        declared = {
            CodeSite(path, symbol.line, symbol.name): Definition(path, symbol)
            for path, symbol in survey.definitions
            if symbol.kind == "class" and not symbol.parent
        }
        self.lengths = {site: symbol.end - symbol.line for site, (_, symbol) in declared.items()}
        # The names of all bases, and for each class those of its bases that are no class of the project's.
        self._extended: set[str] = set()
        self._outside_bases: defaultdict[Definition, list[str]] = defaultdict(list)
        for path in survey.paths:
            self._read_bases(path)
        self.ancestors = {site: self._ancestor_names(definition) for site, definition in declared.items()}
        self.by_ancestor: defaultdict[str, list[CodeSite]] = defaultdict(list)
        self.by_file: defaultdict[str, list[CodeSite]] = defaultdict(list)
        for site in filter(self.is_concrete, declared):
            self.by_file[site.path].append(site)
            for ancestor in self.ancestors[site]:
                self.by_ancestor[ancestor].append(site)

    def is_concrete(self, site: CodeSite) -> bool:
        """What others build on is named and placed by other rules than they are."""
        name = site.word
        is_base = name in self._extended or name.startswith(("_", "Base", "Abstract")) or name.endswith(_AUXILIARY)
        return not is_base and not _NO_CLASS.search(self._survey.text_at(site))

    def _ancestor_names(self, definition: Definition) -> tuple[str, ...]:
        """Nearest first. A trait is no part of a class's kind, and nothing extends one."""
        ancestors = self._survey.codebase.resolver.hierarchy.ancestors(definition)
        names = [ancestor.symbol.name for ancestor in ancestors]
        names += [name for kind in (definition, *ancestors) for name in self._outside_bases[kind]]
        # What nearly anything may extend makes no kind.
        telling = (name for name in dict.fromkeys(names) if not self._survey.means(name, "universal_bases"))
        return tuple(name for name in telling if name in self._extended)

    def _read_bases(self, path: str) -> None:
        facts, resolver = self._survey.codebase.facts(path), self._survey.codebase.resolver
        for use in facts.uses:
            if use.kind == "base" and (holder := facts.holder(use)):
                known = resolver.resolve(path, use.line, use.name).known
                if own := [base.symbol.name for base in known if base.symbol.kind == "class"]:
                    self._extended.update(own)
                else:
                    # A library's class, or one that a call makes.
                    self._extended.add(use.last)
                    self._outside_bases[Definition(path, holder)].append(use.last)
