"""Something in the repository that a new feature can be modelled on, and every place that had to know about it."""

import posixpath
import re
from collections import Counter
from dataclasses import dataclass

from ....codebase.codebase import Codebase
from ....codebase.files import words
from ....codebase.files.evidence import Evidence
from ....codebase.files.roles import holds_models, role_of
from ....codebase.search.lookup import definitions, named_things
from ....codebase.search.query import Phrase, Term, parse_query
from ....codebase.search.ranking import rank
from ....codebase.syntax.facts import Symbol
from .task import Task

# A name in more files than this is a theme of the repository and not one feature.
_MAX_MENTIONS = 45
_MAX_OWN_FILES = 16
_MIN_FAMILY = 5
_NEAR_FILES = 25
_SHORTEST_ENDING = 4
_IGNORED_ROLES = ("generated", "other")
_FIELD_WORDS = re.compile(
    r"\b(field|column|attribute|property|flag|date|time(stamp)?|count|status|name|option)s?\b", re.I
)
_REMOVAL = re.compile(
    r"(?i)(?:remove|delete|drop) (?:the |support for )?(?P<name>\w+) (?:integration|provider|plugin|feature|support)\.?"
)
# A field that passes through such a file is set by people, as a new one is likely to be, and not by the program.
_TAKES_INPUT = frozenset(words.stems("form serializer schema request validator"))
# Identifiers are handled unlike other fields.
_KEY_WORDS = frozenset({"id", "key", "code", "token", "uuid"})


@dataclass(frozen=True)
class Feature:
    """A feature with files of its own, such as one integration among many."""

    name: str
    new_name: str
    # Its files, each with the path that the new feature's counterpart would have. None when that is not known.
    copies: dict[str, str | None]
    # The first line that names it in each other file, and how many lines there do.
    sites: list[tuple[Evidence, int]]
    helpers: list[tuple[str, Symbol]]
    # Those of the counterparts that exist.
    already: list[str]


@dataclass(frozen=True)
class NewField:
    """A class that is to get a field, and a field of it that shows where fields have to be mentioned."""

    path: str
    owner: Symbol
    peer: Symbol | None
    sites: list[tuple[Evidence, int]]


def find_feature(codebase: Codebase, task: Task) -> Feature | None:
    if task.intent != "add":
        return _to_remove(codebase, task) if task.intent == "remove" else None
    subject = parse_query(task.subject.partition("\n")[0]).terms
    model = parse_query(task.model).terms
    said = {stem for term in subject for stem in term.own}
    fresh = [term for term in subject if " " not in term.label and term.own not in {other.own for other in model}]
    things = {term.label: symbol.name for term, _, symbol in named_things(codebase, parse_query(task.subject))}
    # The new feature's name is a proper name, best one that no path has yet, or else a class of the repository.
    all_paths = "\n".join(codebase.files).lower()
    proper = [
        term
        for term in fresh
        if term.label[0].isupper() and not term.label.isupper() and not task.subject.startswith(term.label)
    ]
    novel = [term for term in proper if term.label.lower() not in all_paths]
    new = next(iter(novel or proper or [term for term in fresh if term.label in things]), None)
    new_name = things.get(new.label, new.label) if new else ""
    old = [term for term in model if " " not in term.label and not said.issuperset(term.own)]
    # If the task's model is not in the repository, go on as if it named none.
    if novel and not any(_paths_with(codebase, term) for term in old):
        old = _typical_member(codebase, subject)
    for term in old:
        # "The book export" is narrower than "book", which is everywhere.
        for wording in [term, *(pair for pair in model if pair is not term and words.contains(pair.own, term.own))]:
            if feature := _feature(codebase, wording, term, new_name):
                return feature
    return None


def _to_remove(codebase: Codebase, task: Task) -> Feature | None:
    """Only a task that is about nothing else, such as "Remove the Trello integration", means the whole feature."""
    found = _REMOVAL.fullmatch(task.subject.partition("\n")[0].strip())
    if found is None:
        return None
    terms = parse_query(found["name"]).terms
    return _feature(codebase, terms[0], terms[0], "") if terms else None


def _feature(codebase: Codebase, wording: Term, term: Term, new_name: str) -> Feature | None:
    own = _paths_with(codebase, wording)
    mentions = {path for phrase in _spellings(wording) for path in codebase.index.holding("body", phrase)}
    mentions = {path for path in mentions if role_of(path) not in _IGNORED_ROLES}
    if not 0 < len(own) <= _MAX_OWN_FILES or sum(role_of(path) != "translation" for path in mentions) > _MAX_MENTIONS:
        return None
    copies = {path: _renamed(path, term.label, new_name) if new_name else None for path in own}
    sites = _sites(codebase, sorted(mentions.difference(own)), wording.label)
    already = [copy for copy in copies.values() if copy and copy in codebase.files]
    return Feature(wording.label, new_name, copies, sites, _helpers(codebase, own, term), already)


def find_new_field(codebase: Codebase, task: Task) -> NewField | None:
    if not task.target or not _FIELD_WORDS.search(task.thing):
        return None
    owners = named_things(codebase, parse_query(task.target)) or _models_ending_in(codebase, task.target)
    if not owners:
        return None

    def likelihood(term: Term, path: str, owner: Symbol) -> tuple[int, bool, bool, int]:
        is_named_for_it = words.contains(words.stems(path), term.own)
        return len(term.own), holds_models(path), is_named_for_it, len(codebase.uses.users(path, owner))

    _, path, owner = max(owners, key=lambda candidate: likelihood(*candidate))
    # The rest of the task says which way the field has to travel, such as to the API.
    near = set(list(rank(codebase, parse_query(task.subject.replace(task.thing, " "))).scores)[:_NEAR_FILES])
    about_owner = {
        *codebase.index.holding("identifiers", (owner.name,)),
        *codebase.index.holding("location", words.stems(owner.name)),
    }
    naming_owner = set(codebase.index.holding("body", words.stems(owner.name))) | about_owner
    has_migrations = bool(naming_owner.intersection(codebase.paths("migration")))
    best = (0.0, NewField(path, owner, None, []))
    fields = [
        symbol for symbol in codebase.facts(path).symbols if symbol.kind == "field" and symbol.parent == owner.name
    ]
    for field in fields:
        # A one-word name such as `status` is shared with other classes, and its mentions prove nothing.
        if len(stems := words.stems(field.name)) < 2 or field.name.isupper() or stems[-1] in _KEY_WORDS:
            continue
        # In a file with several models, a mention of a field that two of them have may mean either.
        twins = (symbol for symbol in codebase.facts(path).symbols if symbol.name == field.name)
        if any(owner.name not in twin.parent for twin in twins):
            continue
        holders = [holder for holder in codebase.index.holding("body", stems) if role_of(holder) not in _IGNORED_ROLES]
        if sum(role_of(holder) != "translation" for holder in holders) > _MAX_MENTIONS:
            continue
        declared = [
            (holder, owner.name in symbol.parent)
            for holder, symbol in definitions(codebase, field.name)
            if symbol.parent
        ]
        if rivals := {holder for holder, is_own in declared if not is_own and holds_models(holder)}:
            # Other models have a field of that name too, so a mention counts only in files about this class.
            holders = sorted(
                (about_owner - rivals | {holder for holder, is_own in declared if is_own}).intersection(holders)
            )
        # Where there are migrations, a field that none of them names is not stored, and travels another way.
        if has_migrations and not any(
            role_of(holder) == "migration" for holder in codebase.index.holding("body", stems)
        ):
            continue
        holders = [holder for holder in holders if role_of(holder) != "source" or holder in naming_owner]
        sites = _sites(codebase, holders, field.name, whole=True)
        sites.sort(key=lambda site: not words.contains(words.stems(site[0].path), words.stems(owner.name)))
        paths = {site.path for site, _ in sites if role_of(site.path) != "translation"}
        # The best guide goes where the task goes, through many layers, and to few other places.
        fit = len(near & paths) * len(set(map(role_of, paths))) / (len(paths) + 4) ** 0.5
        if any(role_of(other) == "source" and _TAKES_INPUT.intersection(words.stems(other)) for other in paths):
            fit *= 2
        if len(paths) > 1 and fit > best[0]:
            best = (fit, NewField(path, owner, field, sites))
    return best[1]


def _models_ending_in(codebase: Codebase, target: str) -> list[tuple[Term, str, Symbol]]:
    """People say "shelves" where the model is `Bookshelf`."""
    terms = [term for term in parse_query(target).terms if len(term.own) == 1 and len(term.own[0]) >= _SHORTEST_ENDING]
    return [
        (term, path, symbol)
        for term in terms[-1:]
        for path in filter(holds_models, codebase.paths("source"))
        for symbol in codebase.outline(path).symbols
        if symbol.kind == "class" and not symbol.parent and "".join(words.stems(symbol.name)).endswith(term.own[0])
    ]


def _spellings(term: Term) -> list[Phrase]:
    return [phrase for phrase, weight in term.phrases.items() if weight == term.weight]


def _paths_with(codebase: Codebase, term: Term) -> list[str]:
    found = {path for phrase in _spellings(term) for path in codebase.index.holding("location", phrase)}
    own = [
        path for path in found if role_of(path) not in (*_IGNORED_ROLES, "migration") and codebase.text(path).strip()
    ]
    # The file that defines a class by that name is the heart of the feature.
    hearts = {path for path in own for symbol in codebase.facts(path).symbols if words.stems(symbol.name) == term.own}
    return sorted(
        own, key=lambda path: (role_of(path) != "source", path not in hearts, -len(codebase.lines(path)), path)
    )


def _sites(codebase: Codebase, paths: list[str], name: str, *, whole: bool = False) -> list[tuple[Evidence, int]]:
    """Find a name in any case and with any separator, most mentions first.

    It may end a longer word, as in `addSlack`, unless it has to be `whole`. It never starts one.
    """
    start = "(?<![A-Za-z])" if whole else ""
    spelled = re.compile(start + "(?i:" + r"[\W_]?".join(map(re.escape, words.parts(name))) + ")s?(?![a-z])")
    sites: list[tuple[Evidence, int]] = []
    for path in paths:
        lines = [number for number, text in enumerate(codebase.lines(path), start=1) if spelled.search(text)]
        imports = {entry.line for entry in codebase.facts(path).imports}
        if lines:
            sites.append(
                (codebase.evidence(path, next((line for line in lines if line not in imports), lines[0])), len(lines))
            )
    return sorted(sites, key=lambda site: -site[1])


def _helpers(codebase: Codebase, own: list[str], term: Term) -> list[tuple[str, Symbol]]:
    """Functions in shared files that a feature calls and that bear its name, as `bookToPdf` does."""
    called = {
        use.last for path in own if role_of(path) == "source" for use in codebase.facts(path).uses if use.kind == "call"
    }
    named = sorted(
        name for name in called if len(stems := words.stems(name)) > len(term.own) and words.contains(stems, term.own)
    )
    unique = [found[0] for name in named if len(found := definitions(codebase, name)) == 1]
    return [(path, symbol) for path, symbol in unique if path not in own and symbol.kind in ("function", "method")]


def _typical_member(codebase: Codebase, subject: tuple[Term, ...]) -> list[Term]:
    """With no model named: from the folder that the task names, the members that are mentioned as often as most."""
    for term in sorted(subject, key=lambda term: -len(term.own)):
        members: dict[str, set[str]] = {}
        for path in codebase.paths("source"):
            parts = path.split("/")
            for depth, part in enumerate(parts[:-1]):
                if words.stems(part) == term.own:
                    members.setdefault("/".join(parts[: depth + 1]), set()).add(parts[depth + 1].partition(".")[0])
        names = max(members.values(), key=len, default=set[str]())
        counts = {name: codebase.index.count("body", words.stems(name)) for name in sorted(names) if name.isalpha()}
        if len(counts) >= _MIN_FAMILY:
            usual = Counter(counts.values()).most_common(1)[0][0]
            return [term for name in counts if counts[name] == usual for term in parse_query(name).terms[:1]]
    return []


def _renamed(path: str, old: str, new: str) -> str | None:
    """Put the new name where the old one stands, in the same case."""
    pieces = words.parts(new)

    def respell(match: re.Match[str]) -> str:
        if match[0][0].isupper():
            return new[0].upper() + new[1:]
        return next((mark for mark in "-_" if mark in match[0]), "").join(pieces)

    renamed = re.sub("[-_]?".join(map(re.escape, words.parts(old))), respell, path, flags=re.IGNORECASE)
    return renamed if renamed != path and posixpath.basename(renamed) else None
