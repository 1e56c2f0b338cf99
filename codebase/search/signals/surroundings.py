"""Signals from a file's past, from its ties to the files that lead so far, and from its kind."""

import math
import re
from collections import defaultdict

from ...files import words
from ...files.roles import is_foreign, role_of
from ..corpus import Corpus
from ..history import History, Likeness
from ..query import Query
from .scale import Signal, Signals, relative, saturated

# By signal and path: the leader that the file owes the signal to.
Ties = dict[tuple[str, str], str]

_OFTEN = 3
_PACKAGE_FILE = re.compile(r"(^|/)(__init__\.py|index\.[jt]s|mod\.rs)$")
_SHOWCASE = re.compile(
    r"(^|/)(examples?|\w*bench(marks?)?|demos?|tutorials?|galler(y|ies)|samples?|scripts?|tools|bin)/"
)
_KINDS = ("test", "template", "style", "docs", "config", "migration", "translation", "generated", "other")


def by_history(history: History, headline: Likeness, whole: Likeness) -> Signals:
    best = max(whole.commits.values(), default=1.0)
    changed: dict[str, float] = {}
    for position, score in whole.commits.items():
        for path in history.changes(position):
            changed[path] = max(changed.get(path, 0.0), score / best * history.share(position))
    return {
        "first line in its commits": relative(headline.files),
        "words in its commits": relative(whole.files),
        "changed by a similar commit": changed,
    }


def by_leaders(codebase: Corpus, candidates: list[str], leaders: Signal, tests: Signal) -> tuple[Signals, Ties]:
    """A fault often lies one step from the likeliest files so far, which are `leaders` and `tests`, with chances."""
    history, ties = codebase.history, Ties()
    imported: defaultdict[str, float] = defaultdict(float)
    together: defaultdict[str, float] = defaultdict(float)
    with_tests: defaultdict[str, float] = defaultdict(float)
    for leader, chance in leaders.items():
        for path in (paths := codebase.imports.imported_by(leader)):
            imported[path] += chance / len(paths) ** 0.25
            ties.setdefault(("imported by a leader", path), leader)
        for path, count in history.together(leader).items():
            together[path] += chance * count / math.sqrt(_changes(history, leader) * _changes(history, path))
            if count >= _OFTEN:
                ties.setdefault(("changes with a leader", path), leader)
    for test, chance in tests.items():
        for path, count in history.together(test).items():
            with_tests[path] += chance * count / _changes(history, test)
    past = {path: history.touching(path) for path in candidates if history.touching(path)}
    return {
        "imported by a leader": imported,
        "changes with a leader": saturated(together, 0.1),
        "changes with a matching test": {path: math.sqrt(share) for path, share in with_tests.items()},
        "changed often": {
            path: math.log1p(len(commits)) / math.log(2 + len(history)) for path, commits in past.items()
        },
        "changed lately": {path: 1 / (1 + commits[0] / 5) for path, commits in past.items()},
    }, ties


def by_kind(query: Query, candidates: list[str]) -> Signals:
    said = {stem for term in query.terms for stem in term.own}
    places = {
        path: words.stems(_PACKAGE_FILE.sub(".", path).rpartition(".")[0].partition("/")[2]) for path in candidates
    }
    unasked = [path for path in candidates if role_of(path) not in query.roles]
    return {
        "path made of the words": {
            p: sum(s in said for s in stems) / len(stems) for p, stems in places.items() if stems
        },
        "kind asked for": {path: 1.0 for path in candidates if role_of(path) in query.roles},
        "kind hinted at": {path: 1.0 for path in unasked if role_of(path) in query.hints},
        **{f"is {kind}": {path: 1.0 for path in unasked if role_of(path) == kind} for kind in _KINDS},
        "is in a foreign language": dict.fromkeys(filter(is_foreign, candidates), 1.0),
        "is a package's front": dict.fromkeys(filter(_PACKAGE_FILE.search, candidates), 1.0),
        "is an example or a script": dict.fromkeys(filter(_SHOWCASE.search, unasked), 1.0),
    }


def _changes(history: History, path: str) -> int:
    """A few more than there were, so that one commit in common is no habit."""
    return len(history.touching(path)) + 3
