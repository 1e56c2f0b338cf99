"""What a request is about, tied to the repository: its symbols, options, routes, dependencies, files and texts."""

import difflib
import re
from functools import cached_property
from typing import NamedTuple

from ..codebase.codebase import Codebase
from ..codebase.files import words
from ..codebase.files.evidence import Evidence
from ..codebase.files.roles import role_of
from ..codebase.libraries.pins import Pin, named_pins
from ..codebase.search.lookup import definitions
from ..codebase.search.query import Term, parse_query, paths_in, without_urls
from ..codebase.search.shown_text import ShownText, places_of_text
from ..codebase.search.vocabulary import STOP_WORDS
from ..codebase.semantic.sources import Definition
from ..codebase.web.application import Applications
from ..codebase.web.routes import MountedRoute
from ..codebase.web.urls import routes_answering
from .speech import Utterance

# Words with which people ask, and which say nothing of what they ask about.
_ASKING = re.compile(
    r"\b(?:walk|take|talk) (?:me|us) through\b|\bends? up\b|\bright now\b|\bany ideas?\b|\b(?:which|what) files\b"
    r"|\b(?:trying|want|like) to (?:understand|know|figure out|work out)\b"
    r"|\bhow (?:hard|much work)\b|\b(?:give|show) me\b|\bunder the hood\b|\bstep by step\b|\bend to end\b"
    r"|\b(?:happens?|happening|explain|someone|somebody|anyone|anybody|people|touch(?:es|ing)?|involved|affected"
    r"|exactly|goes|gets|got|needs|needed|wondering|thinking|curious|guys|pls|plz)\b",
    re.IGNORECASE,
)
_CHAIN = re.compile(r"(?<![\w/.@-])\$?[A-Za-z_]\w*(?:(?:\.|::|->|#)\$?[A-Za-z_]\w*)*(?![\w/-])")
_SEPARATOR = re.compile(r"(?:\.|::|->|#)\$?")
_SPELLED_AS_CODE = re.compile(r"[^\W_]_+[^\W_]|^_|[a-z\d][A-Z]|[A-Z]{2}[a-z]{2}")
# What such a verb is done to is a name, however it is spelled.
_TAKES_A_NAME = re.compile(r"(?i)\b(?:renam(?:e|ing)|deprecate|signature of|calls|callers of|uses of) (?:the )?$")
_OPTION = re.compile(r"(?<![\w-])--[a-z][\w-]*\w")
_URL_PATH = re.compile(
    r"(?:\b(GET|POST|PUT|PATCH|DELETE) +|(?<![\w./~-]))(/[\w:{<\[][\w:{}<>\[\]/.-]*(?<![.:]))(?![\w/])"
)
_QUOTATION = re.compile(r""""([^"\n]{3,200})"|\u201c([^\u201d\n]{3,200})\u201d|(?<!\w)'([^'\n]{3,200})'(?!\w)""")
# Code seldom spells a verb as a sentence does, so its absence means nothing.
_VERB_FORM = re.compile(r"\w{3,}(?:ed|ing)|sent|built|kept|made|held|shown|written|chosen|found|run|done|taken|paid")
# People say these of a program whether or not its code does.
_IN_ANY_PROGRAM = frozenset(
    f"{word}{ending}"
    for word in "endpoint route page screen function method file module job command login backend frontend app".split()
    for ending in ("", "s")
)
_CHARACTERS_READ = 4000
_MOST_NAMES, _MOST_TEXTS, _FILES_READ, _NEAREST = 12, 5, 40, 3
# A request of more words than this is a story, and some of its words are rightly in no file.
_SHORT_REQUEST = 6
_MESSAGE_WORDS = 12


class Name(NamedTuple):
    """Something that a request spells as code. In `Check.grace`, `Check` is the owner and `grace` the word."""

    text: str
    owner: str
    word: str
    # In source files. Where the owner has a member of that name, only that.
    definitions: list[Definition]
    # Every file that has the word.
    holders: list[str]


class CommandOption(NamedTuple):
    flag: str
    # The lines of source files that spell it.
    places: list[Evidence]


class Subject:
    """Each part is looked up when it is first asked for."""

    def __init__(self, prompt: str, codebase: Codebase) -> None:
        self._codebase = codebase
        self.utterance = utterance = Utterance(prompt)
        # The person's own words, without what they pasted.
        self.prose = words.unglued(utterance.prose[:_CHARACTERS_READ])
        self._whole = words.unglued(utterance.text[:_CHARACTERS_READ])
        # The whole request without its words of asking, to search for.
        self.text = re.sub(" {2,}", " ", _ASKING.sub(" ", utterance.text)).strip() or utterance.text

    @cached_property
    def names(self) -> list[Name]:
        """In the request's order. One that the repository lacks, such as a new name, has no holders."""
        text, found = without_urls(self.prose), dict[str, Name]()
        for match in _CHAIN.finditer(text):
            if len(found) < _MOST_NAMES and (name := self._name(match, text)):
                found.setdefault(name.text, name)
        return list(found.values())

    @cached_property
    def options(self) -> list[CommandOption]:
        flags = list(dict.fromkeys(_OPTION.findall(self.prose)))[:_MOST_NAMES]
        return [CommandOption(flag, self._spelling(flag)) for flag in flags]

    @cached_property
    def urls(self) -> list[tuple[str, str]]:
        """The paths of URLs, each with its method if one is given."""
        found = ((match[1] or "", match[2]) for match in _URL_PATH.finditer(self.prose))
        return [(method, url) for method, url in dict.fromkeys(found) if not paths_in(url)][:_MOST_NAMES]

    @cached_property
    def routes(self) -> list[MountedRoute]:
        if not self.urls:
            return []
        applications = Applications(self._codebase, self._codebase.paths("source"))
        return [route for method, url in self.urls for route in routes_answering(method, url, applications)]

    @cached_property
    def dependencies(self) -> list[Pin]:
        """A package may be named like an ordinary word, so this means little unless the request is about a library."""
        return named_pins(self.prose, self._codebase)

    @cached_property
    def texts(self) -> list[ShownText]:
        return [place for text in self._quotations for place in places_of_text(text, self._codebase)]

    @cached_property
    def missing_texts(self) -> list[str]:
        """The quoted messages and labels that no file has. A long quotation is somebody's report."""
        found = {shown.text for shown in self.texts}
        return [text for text in self._quotations if text not in found and 1 < len(text.split()) <= _MESSAGE_WORDS]

    @cached_property
    def files(self) -> list[str]:
        """Those that it names by the end of their path, or by a longer path on another machine."""
        found: list[str] = []
        for given in paths_in(self._whole):
            fitting = [
                path
                for path in self._codebase.files
                if f"/{path}".endswith(f"/{given}") or ("/" in path and given.endswith(f"/{path}"))
            ]
            found += fitting if len(fitting) <= _NEAREST else []
        return list(dict.fromkeys(found))

    @cached_property
    def terms(self) -> list[Term]:
        """The single words of the person's own that say what it is about."""
        own = _ASKING.sub(" ", " ".join(self.prose.split()))
        return [term for term in parse_query(own).headline if " " not in term.label]

    @cached_property
    def unknown_words(self) -> list[str]:
        """The words that no file has, in any spelling. A pair of Chinese characters may be no word at all."""
        index = self._codebase.index
        return [
            term.label
            for term in self.terms
            if not words.has_cjk(term.label)
            if not any(index.count(field, phrase) for phrase in term.phrases for field in ("body", "location"))
        ]

    @cached_property
    def absent(self) -> list[str]:
        """What it is about, when the repository has no such thing. Otherwise empty."""
        if self._is_anchored:
            return []
        # An order begins with its verb.
        things = [term.label for term in self.terms if not self.prose.startswith(f"{term.label} the ")]
        things = [word for word in things if not _VERB_FORM.fullmatch(word) and word.lower() not in _IN_ANY_PROGRAM]
        unknown = [word for word in things if word in self.unknown_words]
        return self._absent_names or (unknown if 2 * len(unknown) >= len(things) else [])

    @property
    def is_found(self) -> bool:
        """Whether there is anything to research. A few of its words may still be `absent`."""
        return self._is_anchored or (len(self.terms) > len(self.unknown_words) and not self._absent_names)

    @property
    def topic(self) -> str:
        """It in a few words: the name that it spells as code, or else the first words that the repository has too."""
        spelled = [name.text for name in self.names if name.definitions and name.word != name.word.title()]
        known = [term.label for term in self.terms if term.label not in self.unknown_words]
        return spelled[0] if spelled else " ".join(known[:_SHORT_REQUEST])

    def nearest(self, wanted: str) -> list[Definition]:
        """The definitions whose names are spelled most like one that is not there."""
        codebase, by_name = self._codebase, dict[str, Definition]()
        for path in codebase.paths("source"):
            for symbol in codebase.outline(path).symbols:
                by_name.setdefault(symbol.name.lower(), Definition(path, symbol))
        word = _SEPARATOR.split(wanted)[-1].strip("-").lower()
        return [by_name[name] for name in difflib.get_close_matches(word, by_name, _NEAREST)]

    @cached_property
    def _quotations(self) -> list[str]:
        return list(dict.fromkeys("".join(groups).strip() for groups in _QUOTATION.findall(self.prose)))[:_MOST_TEXTS]

    @cached_property
    def _is_anchored(self) -> bool:
        """Whether it names something that is there. One is enough: another may be what replaces it."""
        if self.files or self.texts or any(option.places for option in self.options):
            return True
        # `SQLite` is there when the code writes `sqlite`.
        is_named = any(name.holders or ("_" not in name.word and self._has(name.word.lower())) for name in self.names)
        return is_named or any(word not in self.unknown_words for word in self._proper_nouns)

    @property
    def _absent_names(self) -> list[str]:
        is_short = sum(len(term.own) == 1 for term in self.terms) <= _SHORT_REQUEST
        named = [*(name.text for name in self.names), *(option.flag for option in self.options), *self._proper_nouns]
        return named if is_short and not self._is_anchored else []

    @cached_property
    def _proper_nouns(self) -> list[str]:
        """Those that are no part of a name spelled as code."""
        return [
            term.label
            for term in self.terms
            if term.label.istitle() and re.search(rf"[\w,] {re.escape(term.label)}\b", self.prose)
            if not any(term.label in name.text for name in self.names)
        ]

    def _has(self, word: str) -> bool:
        return bool(stems := words.stems(word)) and self._codebase.index.count("body", stems) > 0

    def _name(self, match: re.Match[str], text: str) -> Name | None:
        *owners, word = _SEPARATOR.split(match[0].lstrip("$"))
        owner, before, after = "".join(owners[-1:]), text[: match.start()], text[match.end() : match.end() + 1]
        is_object = word.lower() not in STOP_WORDS and _TAKES_A_NAME.search(before[-30:]) is not None
        is_marked = before.endswith("`") or after == "(" or is_object
        is_code = is_marked or _SPELLED_AS_CODE.search(word) is not None
        is_capitalised = word[0].isupper() and not word.isupper() and re.search(r"[\w,] $", before[-2:]) is not None
        if not (is_code or owner or is_capitalised) or len(word) < 3:
            return None
        defined = [found for found in definitions(self._codebase, word) if role_of(found.path) == "source"]
        members = [found for found in defined if owner and found.symbol.parent.lower() == owner.lower()]
        # `models.py` and `Chart.js` are no members, and a capital alone may begin any proper name.
        is_member = bool(members) or (owner != "" and not _is_suffix(word, self._codebase) and owner[0].isupper())
        is_class = not owner and any(found.symbol.kind == "class" for found in defined)
        if not (is_member or is_class or (is_code and not (owner and _is_suffix(word, self._codebase)))):
            return None
        return Name(match[0], owner, word, members or defined, self._codebase.holding(word))

    def _spelling(self, flag: str) -> list[Evidence]:
        """Libraries such as Cobra and Symfony's console declare an option without its dashes."""
        name = re.escape(flag.lstrip("-"))
        spelled = re.compile(rf"""(?<![\w-])--{name}(?![\w-])|(?i:flag|option).*["']{name}["']""")
        codebase, stems = self._codebase, words.stems(flag)
        paths = [path for path in codebase.index.holding("body", stems) if role_of(path) == "source"] if stems else []
        return [
            codebase.evidence(path, number)
            for path in paths[:_FILES_READ]
            for number, line in enumerate(codebase.lines(path), start=1)
            if spelled.search(line[:_CHARACTERS_READ])
        ]


def _is_suffix(word: str, codebase: Codebase) -> bool:
    return any(path.endswith(f".{word}") for path in codebase.files)


def read_subject(prompt: str, codebase: Codebase) -> Subject:
    """Routing reads a request's subject, and then the agents do. The second time is free."""
    return codebase.remembered((Subject, prompt), lambda: Subject(prompt, codebase))
