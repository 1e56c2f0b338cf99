"""Choosing the sibling whose way a new thing will travel. `way.py` defines the terms.

Every member of the files nearest the task is a candidate. It gets points for the request's words in its name and in its
owner's, most for those of the request's model, and for each file of its way that search finds too.
"""

import math
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from ....codebase.codebase import Codebase
from ....codebase.files import words
from ....codebase.files.layers import layer_of
from ....codebase.files.roles import holds_models, role_of
from ....codebase.search.lookup import definitions
from ....codebase.search.members import (
    SETTINGS_TABLES,
    Member,
    holds_commands,
    holds_settings,
    is_field,
    is_option,
    members_of,
    names_variable,
    owner_words,
    peers_of,
    settings_of,
)
from ....codebase.search.query import parse_query
from ....codebase.search.ranking import Ranking
from ....codebase.search.spellings import holders
from ....routing.subject import Subject
from .new_things import as_one_more, class_to_extend, named_feature, new_name_in, typical_member
from .phrasing import Sort, head_of_field
from .task import Task
from .wanted import likeness, wanted_words
from .way import MOST_SITES, Way, about_owner, is_distinct, own_files, spread, trace

_NEAR_FILES, _FILES_READ, _FILES_OF_A_SORT = 40, 12, 5
# Among how many of search's best files a doubtful sibling has to be declared.
_CLOSE, _NOT_FAR = 6, 12
# A longer comparison is not about any one of its words.
_SHORT_MODEL = 5
_LOOKED_UP, _TRACED = 250, 12
# A file this many places down search's list counts half as much as the first.
_HALVING = 3
# Points for a candidate that the model names, and for one that it names as the model of a new name.
_NAMED, _NAMED_FOR_A_NEW_NAME = 2.0, 5.0
# Points for each layer of the way, and for being as plain as its sort: a stored field, a setting with an example.
_FOR_A_LAYER, _PLAIN = 0.35, 1.0
# What the words of a field's class or an option's command count, and those of another owner.
_OWNER_OF_FIELD, _OWNER = 2.5, 0.5
# With this likeness a sibling is more than any of its sort.
_ALIKE = 0.6
# What a file counts that only uses a candidate.
_ONLY_USED = 0.4
# A way of more files than this gains nothing by its length.
_USUAL_SITES = 7
# Identifiers, counts and the times of changes are set by the program, and travel another way than what people enter.
_SET_BY_THE_PROGRAM = frozenset(words.stems("id uuid at created updated deleted count"))
_ARTICLES = frozenset(words.stems("a an the its their"))
_TAKE_INPUT = frozenset(words.stems("form serializer request validator dto edit"))


class _Candidate(NamedTuple):
    member: Member
    sort: Sort | None
    # For its words and its owner's.
    likeness: float
    is_named: bool


def nearness(ranking: Ranking, codebase: Codebase) -> dict[str, float]:
    """The product's files by their place in search's list, from 1 down."""
    paths = [
        path for path in ranking.scores if role_of(path) in ("source", "template") and not codebase.is_migration(path)
    ]
    return {path: 1 / (1 + at / _HALVING) for at, path in enumerate(paths[:_NEAR_FILES])}


def find_way(task: Task, subject: Subject, ranking: Ranking, codebase: Codebase) -> Way | None:
    """None unless the request names a model, a new name, or a sort of thing that comes in lists."""
    new_name = new_name_in(task, subject, codebase)
    # A request that only speaks of options that are there asks for no new one.
    if task.sorts == ("option",) and subject.options and all(option.places for option in subject.options):
        task = task if task.model or task.intent == "add" else replace(task, sorts=())
    if not (task.model or task.sorts or new_name) or words.stems(task.thing)[:1] == ("test",):
        return None
    is_new = bool(new_name) and not own_files(new_name, "", codebase)
    task = as_one_more(task, new_name, codebase) if is_new else task
    near = nearness(ranking, codebase)
    way = _Choice(task, subject, near, new_name, codebase).best()
    if way and not _is_credible(way, task, subject, list(near), codebase):
        way = None
    if way and way.is_named:
        return way
    named = named_feature(task, new_name, codebase) if new_name and not (way and way.is_alike and way.sort) else None
    if named and _is_credible(named, task, subject, list(near), codebase):
        return named
    return (typical_member(task, new_name, codebase) if is_new else None) or way or class_to_extend(task, codebase)


def _is_credible(way: Way, task: Task, subject: Subject, near: list[str], codebase: Codebase) -> bool:
    """Some list always has a word of the request, and some setting is always there. Neither makes a sibling."""
    if way.sort is None and len(words.parts(way.name)) == 1:
        # Quotes or a capital show that the word is meant as a name.
        spellings = re.findall(rf"""(?i)(?<=.)["'`]?\b{re.escape(way.name)}\b""", subject.prose)
        if any(not spelling[0].islower() for spelling in spellings):
            return True
        if way.is_named and len(task.model.split()) > _SHORT_MODEL:
            return False
        return bool(way.own) or (is_distinct(way.name, codebase) and way.path in near[:_CLOSE])
    if way.is_named or way.own or len(task.sorts) < 2:
        return True
    # "An option" or "a toggle" may be anything, so the request's words have to lead there too.
    if "option" in task.sorts and not way.is_alike and near[:1] and near[0] not in way.paths:
        return False
    return way.path in near[:_NOT_FAR]


def _bare(stems: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(stem for stem in stems if stem not in _ARTICLES)


class _Choice:
    def __init__(self, task: Task, subject: Subject, near: dict[str, float], new_name: str, codebase: Codebase) -> None:
        self._task, self._subject, self._near, self._new_name, self._codebase = task, subject, near, new_name, codebase
        self._model = words.stems(task.model)
        self._wanted = wanted_words(task, codebase)
        self._own = words.stems(task.subject)
        self._head = words.stems(head_of_field(task.subject))[-1:]
        self._is_new = bool(new_name) and not own_files(new_name, "", codebase)

    def best(self) -> Way | None:
        by_name: dict[tuple[str, ...], _Candidate] = {}
        for candidate in sorted(self._candidates(), key=lambda found: -self._home(found)):
            by_name.setdefault(words.stems(candidate.member.name), candidate)
        rough: dict[_Candidate, float] = {}
        for found in list(by_name.values())[:_LOOKED_UP]:
            paths = holders(found.member.name, self._codebase)
            # Until it is traced, the files that use a setting cannot be told from those that list it.
            examples = [path for path in paths if role_of(path) not in ("source", "template")]
            rough[found] = self._points(found, paths, examples if found.sort == "setting" else paths)
        traced = [self._traced(found) for found in sorted(rough, key=lambda found: -rough[found])[:_TRACED]]
        return max(filter(None, traced), key=lambda pair: pair[0], default=(0.0, None))[1]

    def _traced(self, candidate: _Candidate) -> tuple[float, Way] | None:
        member, codebase = candidate.member, self._codebase
        may_have_files = candidate.is_named or (self._is_new and is_distinct(member.name, codebase))
        own = self._own_files(member.name) if may_have_files and not candidate.sort else {}
        sites = [
            site
            for site in trace(member, candidate.sort, list(self._near), list(own), codebase)
            if site.path not in own
        ]
        if candidate.sort == "field":
            sites = about_owner(sites, member, list(self._near), codebase)
        listing = [*own, *(site.path for site in sites if site.is_listing)]
        if spread(listing, self._codebase) < 2 and not (candidate.is_named or candidate.sort):
            return None
        new_name = self._new_name if candidate.sort is None and (self._is_new or any(own.values())) else ""
        is_alike = candidate.likeness > _ALIKE
        way = Way(
            member.name, member.path, member.line, sites, own, candidate.sort, candidate.is_named, is_alike, new_name
        )
        return self._points(candidate, way.paths, way.paths if candidate.is_named else listing), way

    def _own_files(self, name: str) -> dict[str, str | None]:
        """A name that has files already is the new thing's only if they are counterparts of the sibling's."""
        codebase = self._codebase
        own = (
            own_files(name, self._new_name, codebase) if spread(holders(name, codebase), codebase) <= MOST_SITES else {}
        )
        if self._is_new or any(path in codebase.files for path in own.values()):
            return own
        return dict.fromkeys(own) if is_distinct(name, codebase) else {}

    def _candidates(self) -> Iterator[_Candidate]:
        for member in (member for path in self._files() for member in members_of(path, self._codebase)):
            stems, is_named = words.stems(member.name), self._is_model(member)
            # What the request itself spells is the thing, and no sibling of it.
            if stems and (is_named or not words.contains(self._own, stems)):
                sort = self._sort(member)
                if (weight := self._weighed(member, sort, is_named)) is not None:
                    yield _Candidate(member, sort, weight, is_named)

    def _weighed(self, member: Member, sort: Sort | None, is_named: bool) -> float | None:
        """A member's likeness to the request. None when it cannot be the sibling."""
        stems, wanted = words.stems(member.name), self._wanted
        if sort == "option":
            # Its owner is the command, for which its file or folder is named.
            place = "/".join(member.path.split("/")[-2:]).rpartition(".")[0].removesuffix("__init__")
            return likeness(stems, wanted.anywhere) + _OWNER_OF_FIELD * self._as_owner(words.stems(place))
        is_kin = self._is_new and len(stems) == 1 and self._new_name not in self._task.target
        is_part_of_model = sum(stem in wanted.in_model for stem in set(stems)) > 1
        if not (is_named or sort or is_kin or is_part_of_model):
            return None
        # A request for a setting may have any word in its model, and some list has that word.
        if self._task.sorts and not (sort or self._new_name) and len(stems) == 1:
            return None
        owner = owner_words(member, self._codebase)
        if sort == "field":
            of_owner = self._as_owner(owner)
            apart = tuple(stem for stem in stems if stem not in (*owner, *words.stems(self._task.target)))
            is_possible = is_named or (of_owner and _SET_BY_THE_PROGRAM.isdisjoint(stems))
            return likeness(apart, wanted.anywhere) + _OWNER_OF_FIELD * of_owner if is_possible else None
        of_owner = likeness(owner, wanted.anywhere)
        if is_named or sort or is_part_of_model or (of_owner and is_distinct(member.name, self._codebase)):
            return likeness(stems, wanted.anywhere) + _OWNER * of_owner
        return None

    def _as_owner(self, owner: tuple[str, ...]) -> float:
        """A field for websites belongs to `Website`, and not to `WebsiteEvent`."""
        is_target = bool(owner) and words.stems(self._task.target)[-len(owner) :] == owner
        return likeness(owner, self._wanted.in_owner) + _PLAIN * is_target

    def _files(self) -> list[str]:
        codebase, sorts = self._codebase, self._task.sorts
        found = list(self._near)[:_FILES_READ]
        said = [term.phrases for term in parse_query(f"{self._task.subject} {self._task.model}").headline]
        if self._task.model:
            model = [term.phrases for term in parse_query(self._task.model).terms]
            found += [hit.path for hit in codebase.index.find("body", model, _FILES_OF_A_SORT, ("source",))]
        hits = codebase.index.find("body", said, len(codebase.files), ("source", "config")) if sorts else []
        order = [*self._near, *(hit.path for hit in hits)]
        if "setting" in sorts:
            settings = list(filter(holds_settings, dict.fromkeys([*order, *codebase.paths("source")])))
            found += settings[:_FILES_OF_A_SORT]
            tables = (path for name in SETTINGS_TABLES for path, _ in definitions(codebase, name))
            found += [path for path in tables if role_of(path) == "source"][:_FILES_OF_A_SORT]
            found += sorted(settings[:_NEAR_FILES], key=lambda path: -sum(map(names_variable, codebase.lines(path))))[
                :2
            ]
        if "field" in sorts:
            stored = [path for path in dict.fromkeys(order) if layer_of(path) == "storage"]
            found += [*stored[:_FILES_OF_A_SORT], *list(filter(holds_models, stored))[:_FILES_OF_A_SORT]]
        if "option" in sorts:
            found += [place.path for option in self._subject.options for place in option.places]
            named = [hit.path for hit in codebase.index.find("location", said, _NEAR_FILES, ("source",))]
            for paths in (named, order):
                found += list(filter(holds_commands, dict.fromkeys(paths)))[:_FILES_OF_A_SORT]
        return [
            path for path in dict.fromkeys(found) if not (codebase.is_migration(path) or codebase.facts(path).generated)
        ]

    def _sort(self, member: Member) -> Sort | None:
        sorts = self._task.sorts
        if "option" in sorts and is_option(member, self._codebase):
            return "option"
        if "setting" in sorts and member in settings_of(member.path, self._codebase):
            return "setting"
        return "field" if "field" in sorts and is_field(member, self._codebase) else None

    def _is_model(self, member: Member) -> bool:
        """Whether the model has its very name. "The other media settings" are a group, and name none."""
        stems = words.stems(member.name)
        telling = [stem for stem in stems if stem in self._wanted.in_model]
        # In "filter by place as we filter by links", the filter is what both have.
        is_shared = words.contains(self._own, stems) and not self._wanted.in_model.keys() <= set(self._own)
        if not telling or is_shared or "other" in self._model:
            return False
        # "The one for showing the email in the footer" is `showEmailInFooter`.
        is_said = words.contains(self._model, stems) or words.contains(_bare(self._model), _bare(stems))
        return is_said or (len(stems) > 1 and self._has_twin(member, telling[0]))

    def _has_twin(self, member: Member, word: str) -> bool:
        """ "As for links or code" names `hasLink`, since `hasCode` stands beside it."""
        stems = words.stems(member.name)
        others = set(self._model) - {*stems, *self._own}
        twins = {tuple(other if stem == word else stem for stem in stems) for other in others}
        return bool(twins) and not twins.isdisjoint(map(words.stems, peers_of(member, self._codebase)))

    def _home(self, candidate: _Candidate) -> float:
        """Of the places that list one name, the best is where its way begins."""
        member = candidate.member
        is_declared = (member.key is None) + (candidate.sort is not None) + (layer_of(member.path) == "storage") / 2
        return candidate.likeness + _NAMED * candidate.is_named + self._near.get(member.path, 0.0) + is_declared / 2

    def _points(self, candidate: _Candidate, paths: list[str], edited: list[str]) -> float:
        """`edited` are those of a way's `paths` that the new thing would need too."""
        member, stems = candidate.member, words.stems(candidate.member.name)
        found = sum(self._near.get(path, 0.0) * (1 if path in edited else _ONLY_USED) for path in paths)
        layers = {layer_of(path) for path in edited if role_of(path) != "test"}
        points = (
            candidate.likeness
            + found / math.sqrt(max(1, spread(paths, self._codebase) / _USUAL_SITES))
            + _FOR_A_LAYER * len(layers)
        )
        if candidate.is_named:
            return points + (_NAMED_FOR_A_NEW_NAME if self._is_new else _NAMED * min(2, len(stems)) / 2)
        if candidate.sort == "field":
            is_entered = any(_TAKE_INPUT.intersection(words.stems(path)) for path in paths if role_of(path) != "test")
            points += _PLAIN * (any(map(self._codebase.is_migration, paths)) + is_entered + 2 * (len(stems) > 1) - 3)
            # A new token is most like another token.
            points += _PLAIN * (stems[-1:] == self._head)
        if candidate.sort == "setting":
            line = self._codebase.lines(member.path)[member.line - 1]
            points += _PLAIN * (names_variable(line) + any(role_of(path) in ("config", "docs") for path in edited))
            points -= 2 * _PLAIN * (layer_of(member.path) == "clients")
        if candidate.sort is None:
            # Where a word has no peers it means something else.
            points -= _ONLY_USED * spread([path for path in paths if path not in edited], self._codebase)
        return points - _PLAIN * max(0, math.log(max(1, spread(paths, self._codebase)) / _USUAL_SITES))
