"""The names that a request for a change spells, and the lines that have them."""

import re

from ....codebase.codebase import Codebase
from ....codebase.files import words
from ....codebase.files.roles import role_of
from ....codebase.search.query import parse_query
from ....routing.subject import Subject
from .task import Task
from .way import Site, sites_of, spread

# "exclude-newer" may be a key of the program, as "two-factor" may not.
_HYPHENATED = re.compile(r"(?<![\w./-])[a-z]+(?:-[a-z]+)+(?![\w/-])")
# A value that is to become a setting, such as "20 MB", may stand in a comment beside its number.
_QUANTITY = re.compile(r"(?<![\w.])\d{2,} ?(?:[kKMG]i?B|ms|seconds|minutes|hours|days)\b")
_MOST_NAMES, _MOST_FILES = 3, 9


def spelled_names(task: Task, subject: Subject, codebase: Codebase) -> dict[str, list[Site]]:
    """A renaming or a removal is about its first name, in however many files. Other changes only about rare names."""
    names = [name.word for name in subject.names if name.holders and len(words.parts(name.word)) > 1]
    names += [option.flag for option in subject.options if option.places]
    names = [name for name in dict.fromkeys(names) if name in task.subject]
    if task.intent in ("rename", "remove"):
        names += _HYPHENATED.findall(task.thing) if task.intent == "rename" or task.sorts else []
        names += [name.word for name in subject.names if name.holders and task.intent == "rename"]
        names = [name for name in names if name in (task.thing or task.subject)][:1]
        return {name: sites for name in names if (sites := sites_of(name, codebase))}
    keys = [key for key in _HYPHENATED.findall(task.subject) if _is_key(key, codebase)]
    found = {name: sites_of(name, codebase) for name in [*names, *keys][:_MOST_NAMES]}
    found |= _with_texts(task, subject)
    if "setting" in task.sorts:
        found |= {value: _with_value(value, codebase) for value in _QUANTITY.findall(subject.prose)[:1]}
    return _rare(found, codebase)


def telling_word(task: Task, codebase: Codebase) -> dict[str, list[Site]]:
    """Of the words for a thing to remove, the one that the request repeats, if functions are named for it."""
    said = words.stems(task.subject)
    terms = [term for term in parse_query(task.thing).terms if codebase.index.count("names", term.own)]
    repeated = [term.label for term in terms if len(term.own) == 1 and said.count(term.own[0]) > 1]
    return _rare({word: sites_of(word, codebase) for word in repeated[:1]}, codebase)


def _with_texts(task: Task, subject: Subject) -> dict[str, list[Site]]:
    """What shows a text that the request quotes. One word between quotes is more often a value to add."""
    lines: dict[str, dict[str, list[int]]] = {}
    for shown in subject.texts:
        if shown.fit == "whole" and " " in shown.text and shown.text in task.subject:
            for place in shown.used or [shown.written]:
                lines.setdefault(shown.text, {}).setdefault(place.path, []).append(place.line)
    return {text: [Site(path, tuple(own)) for path, own in found.items()] for text, found in lines.items()}


def _rare(found: dict[str, list[Site]], codebase: Codebase) -> dict[str, list[Site]]:
    return {
        name: sites
        for name, sites in found.items()
        if 0 < spread([site.path for site in sites], codebase) <= _MOST_FILES
    }


def _with_value(value: str, codebase: Codebase) -> list[Site]:
    number = re.split(r"\D", value)[0]
    unit = value.removeprefix(number).strip()
    pattern = re.compile(rf"(?<![\w.]){number} ?{unit}\b", re.IGNORECASE)
    paths = {
        path
        for text in (f"{number} {unit}", number + unit.lower())
        for path in codebase.index.holding("body", words.stems(text))
    }
    lines = {
        path: [at for at, text in enumerate(codebase.lines(path), 1) if pattern.search(text)]
        for path in sorted(paths)
        if role_of(path) == "source"
    }
    return [Site(path, tuple(found)) for path, found in lines.items() if found]


def _is_key(word: str, codebase: Codebase) -> bool:
    paths = [path for path in codebase.index.holding("body", words.stems(word)) if role_of(path) == "source"]
    quoted = (f'"{word}"', f"'{word}'")
    return len(paths) <= _MOST_FILES and any(text in codebase.text(path) for path in paths for text in quoted)
