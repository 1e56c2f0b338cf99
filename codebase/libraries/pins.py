"""The packages that the manifests ask for, and which of them a text names.

People name a package loosely: `Chart.js`, `tailwind` for `tailwindcss`, `Laravel` for `laravel/framework`. And a
package may be named like any word, as `next` and `requests` are. So a phrase counts as a package's name only if it is
the whole name and no everyday word, or if it is *marked*: by a version, a noun such as "library", a verb such as
"bump", or its spelling.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from ..files.evidence import Evidence
from ..files.roles import role_of
from ..semantic.modules.dependencies import Dependency, dependencies
from ..semantic.modules.manifests import Manifests
from ..syntax.parsed import ParsedFiles
from .package_names import EVERYDAY_WORDS, GENERIC_PARTS, NICKNAMES, ecosystem_of, plain, short_names, without_language
from .runtimes import RUNTIMES, runtime_lines
from .stack import lines_of

_TOKEN = re.compile(r"@?[A-Za-z][\w./-]*\w|[A-Za-z]")
_BEFORE_A_VERSION = re.compile(r"`?(?:[ @]| ?[<>=~^]+ ?| (?:from|to|is on) )(?:v|version )?\d")
_BEFORE_A_NOUN = re.compile(
    r"(?i)`? (?:package|library|lib|gem|crate|dependency|dep|sdk|version|major|release|upgrade|bump|update"
    r"|pin|floor)s?\b"
)
_AFTER_A_VERB = re.compile(
    r"(?i)\b(?:upgrad\w+|bump\w*|updat(?:e|ing)|replac\w+|swap\w*(?: out)?|drop\w*|ditch\w*|unpin|pin|rid of"
    r"|off(?: of)?|instead of|(?:away|move|moving|migrat\w+|switch\w*) from|depends? on|(?:major|version|release) of"
    r"|latest|newer) `?$"
)
# What is to take the place of something else.
_SUCCEEDS = re.compile(r"(?i)(?:\b(?:with|to|for|by|onto|use|favou?r of)|[-=]>|[\u2192\u279c]) (?:plain |the )?`?$")
_PRECEDES = re.compile(r"(?i)`? (?:instead of|rather than|in place of|to replace|over)\b")
_OF_THIS_REPOSITORY = ("workspace:", "link:", "file:")
_LONGEST_PHRASE, _TOKENS_READ = 3, 200
# How well a phrase fits a package, and how strongly the text marks it.
_WHOLE, _SHORT, _PART = 3, 2, 1
_BY_VERSION_OR_NOUN, _BY_VERB_OR_SPELLING, _BY_CAPITAL = 3, 2, 1


class Pin(NamedTuple):
    name: str
    # As the manifest gives it, which may be a range or nothing.
    version: str
    evidence: Evidence


class Package(NamedTuple):
    name: str
    # The family of languages that can import it.
    ecosystem: str


class Mention(NamedTuple):
    """A phrase of a text. It may name a runtime, several packages of one maker, or nothing that is here."""

    text: str
    start: int
    end: int
    packages: tuple[Package, ...]
    runtime: str
    fit: int
    mark: int
    is_successor: bool

    @property
    def rank(self) -> tuple[bool, bool, bool, int]:
        """The lowest is the likeliest to be what the text wants moved."""
        return self.is_successor, not self.is_marked, not self.is_by_name, self.start

    @property
    def is_by_name(self) -> bool:
        """False when it is only one of the words of a package's name."""
        return self.fit > _PART or bool(self.runtime)

    @property
    def is_everyday(self) -> bool:
        return plain(self.text) in EVERYDAY_WORDS

    @property
    def is_clear(self) -> bool:
        if self.runtime:
            return self.mark >= _BY_VERB_OR_SPELLING
        if self.fit == _WHOLE:
            return self.mark > 0 or not self.is_everyday
        is_doubtful = self.is_everyday or self.fit == _PART
        return self.fit > 0 and self.mark >= (_BY_VERB_OR_SPELLING if is_doubtful else _BY_CAPITAL)

    def only_replaces(self, other: "Mention") -> bool:
        """In "replace X with Y" it is X that is asked about, even if only Y is here."""
        is_elsewhere = other.is_marked and not (other.is_successor or other.packages or other.runtime)
        return self.is_successor and not self.is_marked and is_elsewhere

    @property
    def is_marked(self) -> bool:
        return self.mark >= _BY_VERB_OR_SPELLING


class Pins:
    def __init__(self, codebase: ParsedFiles) -> None:
        self._codebase, reader = codebase, Manifests(codebase)
        self._asked = defaultdict[Package, list[tuple[str, Dependency]]](list)
        paths = [path for path in codebase.files if ecosystem_of(path) and role_of(path) not in ("test", "generated")]
        for path in sorted(paths, key=lambda path: (path.count("/"), path)):
            for dependency in dependencies(reader, path) or ():
                if dependency.name not in RUNTIMES and not dependency.version.startswith(_OF_THIS_REPOSITORY):
                    self._asked[Package(dependency.name, ecosystem_of(path))].append((path, dependency))
        self.packages = list(self._asked)
        self._by_spelling = defaultdict[str, dict[Package, int]](dict)
        for package in self.packages:
            short, parts = short_names(package.name)
            for fit, spellings in ((_PART, parts), (_SHORT, short), (_WHOLE, [package.name])):
                for spelling in spellings:
                    self._by_spelling[plain(spelling)][package] = fit

    def of(self, package: Package) -> list[Pin]:
        """A manifest may ask for a package several times, as in each of its extras."""
        codebase = self._codebase
        pins = (
            Pin(*asked, codebase.evidence(path, line))
            for (path, asked), times in Counter(self._asked.get(package, ())).items()
            for line in lines_of(asked, codebase.lines(path))[:times]
        )
        return list(dict.fromkeys(pins))

    def mentions(self, text: str) -> Iterator[Mention]:
        """One for each word, or for each run of words that makes a name."""
        tokens, at = list(_TOKEN.finditer(text))[:_TOKENS_READ], 0
        while at < len(tokens):
            runs = (tokens[at : at + size] for size in range(min(_LONGEST_PHRASE, len(tokens) - at), 1, -1))
            run = next((run for run in runs if self._is_one_name(text[run[0].start() : run[-1].end()])), [tokens[at]])
            yield self._mention(text, run[0].start(), run[-1].end())
            at += len(run)

    def _is_one_name(self, phrase: str) -> bool:
        return re.fullmatch(r"[\w. -]+", phrase) is not None and plain(phrase) in self._by_spelling

    def _mention(self, text: str, start: int, end: int) -> Mention:
        phrase = text[start:end]
        said = NICKNAMES.get(plain(phrase), plain(phrase))
        spellings = (said, said.removesuffix("js"), said.rstrip("0123456789"), plain(without_language(phrase)))
        fitting = next((self._by_spelling[one] for one in spellings if one in self._by_spelling), dict[Package, int]())
        fit = max(fitting.values(), default=0)
        packages = tuple(package for package, own in fitting.items() if own == fit)
        runtime = next((name for name, known in RUNTIMES.items() if said in known.spoken), "")
        if runtime or (fit < _WHOLE and said in GENERIC_PARTS):
            packages, fit = (), 0
        mark = _mark(text, start, end)
        is_successor = bool(_SUCCEEDS.search(text[max(0, start - 30) : start]) or _PRECEDES.match(text, end))
        # "Go to 2" moves something else.
        is_a_verb = said == "go" and not re.match(r" (?:\d|version|toolchain)| (?:from|to) 1\.\d\d", text[end:])
        return Mention(phrase, start, end, packages, "" if is_a_verb else runtime, fit, mark, is_successor)


def _mark(text: str, start: int, end: int) -> int:
    phrase, before = text[start:end], text[max(0, start - 40) : start]
    if _BEFORE_A_VERSION.match(text, end) or _BEFORE_A_NOUN.match(text, end):
        # "The next major" is not one of the package `next`.
        is_an_adjective = phrase == "next" and not _BEFORE_A_VERSION.match(text, end) and before.endswith("the ")
        return 0 if is_an_adjective else _BY_VERSION_OR_NOUN
    if before.endswith("`") or _AFTER_A_VERB.search(before) or re.search(r"[@./-]|[a-z][A-Z]", phrase):
        return _BY_VERB_OR_SPELLING
    return _BY_CAPITAL if phrase.istitle() and re.search(r"[\w,] $", before) else 0


def pins_in(codebase: ParsedFiles) -> Pins:
    return codebase.remembered(Pins, lambda: Pins(codebase))


def named_pins(text: str, codebase: ParsedFiles) -> list[Pin]:
    """The pins of the packages and runtimes that a text clearly names, the likeliest to be moved first."""
    pins, found = pins_in(codebase), list[Pin]()
    mentions = sorted(pins.mentions(text), key=lambda mention: mention.rank)
    for mention in mentions:
        if mention.is_clear and not mention.only_replaces(mentions[0]):
            found += [pin for package in mention.packages for pin in pins.of(package)]
            lines = runtime_lines(mention.runtime, codebase) if mention.runtime else []
            found += [Pin(mention.runtime, version, place) for place, version in lines]
    return list(dict.fromkeys(found))
