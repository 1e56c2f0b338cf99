"""Which files a change will touch: those that search finds, and those that links and history tie to them."""

import math
import posixpath
from collections import defaultdict
from dataclasses import dataclass, field
from typing import get_args

from ...config.weights import load_weights
from ..files.roles import Role, is_foreign, role_of, tested_name
from .corpus import Corpus
from .graph import Graph, Link
from .history import History, Likeness
from .matches import explain
from .ranking import Ranking
from .signals import Signal, Signals
from .signals.scale import shares

_LEADERS, _LINKED_LEADERS, _LEAST_LEADER = 10, 6, 0.015
_PER_SIGNAL = 25
# A file's sixth latest commit counts half as much as its latest.
_HALVING = 6
_LAST_COMMITS = 36
# A poor likeness explains little, even when no commit is more alike.
_NO_SIMILAR_COMMIT = 0.3
_FROM_SEARCH = ("first line in text", "words in symbol names")


@dataclass
class Forecast:
    candidates: list[str] = field(default_factory=list[str])
    signals: Signals = field(default_factory=Signals)
    # By path: the links to and from search's leaders, the most telling first.
    links: dict[str, list[Link]] = field(default_factory=dict[str, list[Link]])

    def chances(self) -> dict[str, float]:
        """Each file's chance of being changed, best first."""
        return chances_of(self.candidates, self.signals, load_weights("plan"))


def chances_of(paths: list[str], signals: Signals, weights: dict[str, float]) -> dict[str, float]:
    """Best first. A change touches several files, so these do not add up to 1."""
    totals = {path: sum(weights[name] * signal.get(path, 0.0) for name, signal in signals.items()) for path in paths}
    order = sorted(totals, key=lambda path: (-round(totals[path], 4), path))
    return {path: 1 / (1 + math.exp(-totals[path])) for path in order}


def forecast(ranking: Ranking, graph: Graph, codebase: Corpus) -> Forecast:
    found, gathered = Forecast(), ranking.gathered
    # Search ranks tests and docs lower, since it looks for where to start. A change touches them, so undo that.
    totals = {
        path: sum(points for name, points in ranking.points(path).items() if not name.startswith("is "))
        + gathered.offsets.get(path, 0.0)
        for path in ranking.scores
    }
    chances = shares(totals)
    kinds = ({path: total for path, total in totals.items() if role_of(path) == role} for role in get_args(Role))
    signals: Signals = {
        "chance by search": _roots(chances),
        "faint chance by search": {path: chance**0.2 for path, chance in chances.items()},
        "best of its kind": {path: share for kind in kinds for path, share in shares(kind).items()},
        **_by_history(codebase.history, {path: chances[path] for path in _best(chances, _LEADERS)}),
        "changed by similar commits": _by_similar_commits(codebase.history, gathered.similar),
        **_by_links(ranking, graph, codebase, found),
    }
    found.candidates = sorted({path for signal in signals.values() for path in _best(signal, _PER_SIGNAL)})
    said = {stem for term in gathered.query.terms for stem in term.own}
    names = {path: name for path in found.candidates if (name := tested_name(path))}
    found.signals = signals | {
        **{name: gathered.signals[name] for name in _FROM_SEARCH},
        "named for the task": _roots(
            {path: sum(stem in said for stem in name) / len(name) for path, name in names.items()}
        ),
        "is any file": dict.fromkeys(found.candidates, 1.0),
        "is in a foreign language": dict.fromkeys(filter(is_foreign, found.candidates), 1.0),
        **{f"is {role}": {path: 1.0 for path in found.candidates if role_of(path) == role} for role in get_args(Role)},
    }
    return found


def _by_history(history: History, leaders: Signal) -> Signals:
    following: dict[str, float] = {}
    dependent: defaultdict[str, float] = defaultdict(float)
    for leader, chance in leaders.items():
        commits = {at: 1 / (1 + age / _HALVING) for age, at in enumerate(history.touching(leader))}
        for path, share in _changed_by(history, commits, doubt=1).items():
            if path != leader:
                following[path] = max(following.get(path, 0.0), math.sqrt(chance) * share)
        for path, count in history.together(leader).items():
            dependent[path] += chance * count / (len(history.touching(path)) + 2)
    latest = {at: (1 + at / 3) ** -2 for at in range(min(len(history), _LAST_COMMITS))}
    return {
        "follows a leader's changes": _roots(following),
        "seldom changes without a leader": _roots(dependent),
        "changed by the last commits": _changed_by(history, latest, doubt=0),
    }


def _by_similar_commits(history: History, similar: Likeness) -> Signal:
    commits = {at: (score / similar.ideal) ** 2 for at, score in similar.commits.items()}
    return _changed_by(history, commits, _NO_SIMILAR_COMMIT)


def _changed_by(history: History, commits: dict[int, float], doubt: float) -> dict[str, float]:
    """The share of some weighted commits that changed each file. `doubt` is the weight of one that changed none."""
    total = sum(commits.values()) + doubt
    changed: defaultdict[str, float] = defaultdict(float)
    for at, weight in commits.items():
        for path in history.changes(at):
            changed[path] += weight / total
    return changed


def _by_links(ranking: Ranking, graph: Graph, codebase: Corpus, found: Forecast) -> Signals:
    names = ("uses a leader's symbols", "used by a leader's symbols", "linked to a leader", "beside a leader")
    scores = {name: defaultdict[str, float](float) for name in names}
    leaders = [path for path in ranking.scores if ranking.scores[path] >= _LEAST_LEADER][:_LINKED_LEADERS]
    for leader in leaders:
        match, folder = explain(codebase, ranking, leader), posixpath.dirname(leader)
        spans = [*match.spans, *((symbol.line, symbol.end) for symbol in match.symbols if symbol.kind != "class")]
        users = graph.into(leader, match.symbols) if match.symbols else []
        used = [link for span in spans for link in graph.within(leader, *span)]
        links = [*graph.out(leader), *graph.into(leader)]
        groups = [(names[0], {link.source for link in users}), (names[1], {link.target for link in used})]
        for role in get_args(Role):
            groups.append(
                (names[2], {end for link in links for end in (link.source, link.target) if role_of(end) == role})
            )
        groups.append((names[3], {path for path in codebase.files if path.rpartition("/")[0] == folder}))
        for name, paths in groups:
            # One tie among many says less.
            for path in (others := paths - {leader}):
                scores[name][path] += ranking.scores[leader] / math.sqrt(len(others))
        users.sort(key=lambda link: link.kind == "uses")
        for link in (*users, *used, *(link for link in links if link.is_to_page or link.kind == "tests")):
            found.links.setdefault(link.target if link.source == leader else link.source, []).append(link)
    return {name: _roots(score) for name, score in scores.items()}


def _roots(signal: Signal) -> dict[str, float]:
    return {path: math.sqrt(value) for path, value in signal.items()}


def _best(signal: Signal, count: int) -> list[str]:
    return sorted(signal, key=lambda path: (-round(signal[path], 6), path))[:count]
