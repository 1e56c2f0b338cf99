"""What a request adds or removes as a whole: a provider by its name, or a field by its class."""

import re
from collections import Counter
from dataclasses import replace

from ....codebase.codebase import Codebase
from ....codebase.files import words
from ....codebase.files.layers import layer_of
from ....codebase.files.roles import holds_models, role_of
from ....codebase.search.lookup import named_things
from ....codebase.search.query import parse_query
from ....codebase.search.spellings import spells
from ....codebase.semantic.sources import Definition
from ....routing.subject import Subject
from .task import Task
from .way import Site, Way, own_files, sites_of

_LEAST_FAMILY = 5
_SHORTEST_ENDING = 4
# As in "Matrix as a new notifier".
_AS_A = re.compile(r"^(?: as(?: [\w-]+){1,4}| [\w-]+)")
_PROPER_NAME = re.compile(r"(?<=[\w,] )[A-Z][A-Za-z\d]+")
_SENTENCE_END = re.compile(r"(?<=[.?!])\s+|\n")
_WISH = re.compile(r"(?i)\b(add|support|wants?|like|need|offer|implement|integrat|plug|new|too|also)")
# With one of these, a name means the whole feature.
_FEATURE_WORDS = frozenset(words.stems("integration provider plugin feature support backend module service driver"))


def new_name_in(task: Task, subject: Subject, codebase: Codebase) -> str:
    """A proper name that the request wishes for and no path has. With a model, also one that has files already."""
    if len(task.sorts) == 1:
        return ""
    sentences = _SENTENCE_END.split(task.subject)
    wished = [
        name[0]
        for sentence in sentences
        if (wish := _WISH.search(sentence))
        for name in _PROPER_NAME.finditer(sentence)
        if name.start() > wish.start() or not name[0].isupper()
    ]
    wished += [word for word in subject.unknown_words if word in task.thing.split()[:1] and word.isalpha()]
    paths = "\n".join(codebase.files)
    # In "leave out draft PRs", the abbreviation is only the asker's word for something that is there.
    wished = [name for name in wished if not name.removesuffix("s").isupper() or _is_the_thing(name, task)]
    unknown = [name for name in wished if name in subject.unknown_words]
    novel = [name for name in wished if name in task.thing.split() and not spells(name, paths)]
    # "CSRF" is a technique more often than one of a family.
    novel = [name for name in novel if task.model or not name.isupper()]
    known = _PROPER_NAME.findall(task.subject) if task.model else []
    return next(iter([*unknown, *novel, *(name for name in known if own_files(name, "", codebase))]), "")


def _is_the_thing(name: str, task: Task) -> bool:
    return bool(task.model) or f"{name} as " in task.subject or not task.sorts


def as_one_more(task: Task, new_name: str, codebase: Codebase) -> Task:
    """In "We have Slack, and want Matrix as another option", Slack is the model and no setting is meant."""
    if not task.subject.partition(new_name)[2].startswith(" as "):
        return task
    others = (name for name in _PROPER_NAME.findall(task.subject) if name.istitle() and own_files(name, "", codebase))
    return replace(task, sorts=(), model=task.model or next(others, ""))


def named_feature(task: Task, new_name: str, codebase: Codebase) -> Way | None:
    """The model, when files are named for it and no list has it."""
    said = set(words.stems(f"{task.thing} {task.target}"))
    terms = [term for term in parse_query(task.model).terms if " " not in term.label and not said.issuperset(term.own)]
    return next(filter(None, (feature(term.label, new_name, True, codebase) for term in terms)), None)


def typical_member(task: Task, new_name: str, codebase: Codebase) -> Way | None:
    """From a folder that the task names, a member that is mentioned as often as most."""
    described = " ".join([task.thing, *_AS_A.findall(task.subject.partition(new_name)[2])[:1]])
    for term in sorted(parse_query(described).headline, key=lambda term: -len(term.own)):
        folders: dict[str, set[str]] = {}
        for path in codebase.paths("source"):
            parts = path.split("/")
            for depth, part in enumerate(parts[:-1]):
                if words.stems(part)[-len(term.own) :] == term.own:
                    folders.setdefault("/".join(parts[: depth + 1]), set()).add(parts[depth + 1].partition(".")[0])
        names = sorted(name for name in max(folders.values(), key=len, default=set[str]()) if name.isalpha())
        counts = {name: codebase.index.count("body", words.stems(name)) for name in names if name != new_name.lower()}
        if len(names) >= _LEAST_FAMILY:
            usual = Counter(counts.values()).most_common(1)[0][0]
            ways = (feature(name, new_name, False, codebase) for name in counts if counts[name] == usual)
            return next(filter(None, ways), None)
    return None


def feature(name: str, new_name: str, is_named: bool, codebase: Codebase) -> Way | None:
    """The way of something with files of its own, such as one integration among many."""
    own, sites = own_files(name, new_name, codebase), sites_of(name, codebase)
    first = next((path for path in own if role_of(path) == "source" and codebase.text(path).strip()), None)
    if first is None or not (sites or not codebase.index.count("body", words.stems(name))):
        return None
    sites = [Site(site.path, site.lines, 1.0) for site in sites if site.path not in own]
    return Way(name, first, first_line(first, codebase), sites, own, None, is_named, True, new_name)


def feature_to_remove(task: Task, codebase: Codebase) -> Way | None:
    """ "The Trello integration" and `TrelloNotifier` mean a whole feature. "The Trello retries" do not."""
    said = words.parts(task.thing)
    for size in range(len(said), 0, -1):
        for start in range(len(said) - size + 1):
            name, rest = said[start : start + size], words.stems(" ".join([*said[:start], *said[start + size :]]))
            way = feature("_".join(name), "", True, codebase) if not task.target else None
            sources = [words.stems(path) for path in way.own if role_of(path) == "source"] if way else []
            if way and all(stem in _FEATURE_WORDS or all(stem in stems for stems in sources) for stem in rest):
                # `TrelloNotifier` leaves out the fixture `trello.json`, which the shorter name takes in.
                shorter = (feature(part, "", True, codebase) for part in name if size > 1)
                same = (other for other in shorter if other and _sources(other) == _sources(way))
                return next(same, way)
    return None


def class_to_extend(task: Task, codebase: Codebase) -> Way | None:
    """The class that a request adds a field to. People say "shelves" where it is `Bookshelf`."""
    if task.sorts != ("field",) or not task.target:
        return None
    query = parse_query(task.target)
    owners = [Definition(path, symbol) for _, path, symbol in named_things(codebase, query)]
    endings = [term.own[0] for term in query.terms if len(term.own) == 1 and len(term.own[0]) >= _SHORTEST_ENDING]
    owners = owners or [
        Definition(path, symbol)
        for path in filter(holds_models, codebase.paths("source"))
        for symbol in codebase.outline(path).symbols
        if symbol.kind == "class"
        and not symbol.parent
        and "".join(words.stems(symbol.name)).endswith(tuple(endings[-1:]))
    ]
    owners = [found for found in owners if not codebase.facts(found.path).generated]
    if not owners:
        return None
    path, owner = max(owners, key=lambda found: (layer_of(found.path) == "storage", len(codebase.uses.users(*found))))
    return Way("", path, owner.line, [], sort="field", is_alike=True)


def first_line(path: str, codebase: Codebase) -> int:
    """That of a file's first class or function, or else the first that is not empty."""
    symbols = (symbol.line for symbol in codebase.outline(path).symbols if symbol.kind in ("class", "function"))
    filled = (number for number, text in enumerate(codebase.lines(path), start=1) if text.strip())
    return next(symbols, 0) or next(filled, 0)


def _sources(way: Way) -> set[str]:
    return {path for path in way.own if role_of(path) == "source"}
