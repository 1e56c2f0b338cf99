"""Why search put a file where it did, in words that can be checked."""

from collections.abc import Iterator

from ..files import words
from ..syntax.facts import Symbol
from .corpus import Corpus
from .ranking import Ranking
from .signals import Gathered

_LABELS = 3
# A signal is worth a mention from this many points, which make a file about one and a half times as likely.
_TELLING_POINTS = 0.4
_SUBJECT_CHARACTERS = 60


def reason_for(codebase: Corpus, ranking: Ranking, path: str, symbols: tuple[Symbol, ...], text: str) -> str:
    """`symbols` and `text` are the parts of the file that match best."""
    found = ranking.gathered
    telling = {name for name, points in ranking.points(path).items() if points >= _TELLING_POINTS}
    in_path = _labels(found, path, [])
    in_names = _labels(found, " . ".join(symbol.name for symbol in symbols), in_path)
    in_text = _labels(found, text, in_path + in_names)
    places = (("path", in_path), ("symbol names", in_names), ("text", in_text))
    reasons = [
        *_mentions(codebase, found, path, telling),
        *(f"{', '.join(labels)} in its {where}" for where, labels in places if labels),
        *list(_ties(codebase, found, path, telling))[:2],
    ]
    is_worded = any(path in signal for signal in found.words.signals.values())
    return "; ".join(reasons) or f"its {'text shares' if is_worded else 'commits share'} words with the task"


def _mentions(codebase: Corpus, found: Gathered, path: str, telling: set[str]) -> Iterator[str]:
    if "named file" in telling or path in found.signals["named module"]:
        yield "named in the task"
    if path in found.mentions.frames:
        yield "in the stack trace"
    if name := found.mentions.defined.get(path):
        yield f"defines `{name}`"
    if run := found.words.quoted.get(path):
        lines = (n for n, line in enumerate(codebase.lines(path), 1) if words.contains(words.stems(line[:400]), run))
        line = next(lines, 0)
        yield "has the quoted message" + (f" on line {line}" if line else "")


def _ties(codebase: Corpus, found: Gathered, path: str, telling: set[str]) -> Iterator[str]:
    history = codebase.history
    if telling & {"first line in its commits", "changed by a similar commit"}:
        for commit in [history.commit(at) for at in found.similar.commits if path in history.changes(at)][:1]:
            subject = commit.short_subject(_SUBJECT_CHARACTERS)
            yield f'changed by {commit.id}, "{subject}"'
    for signal, wording in (("imported by a leader", "imported by"), ("changes with a leader", "often changes with")):
        if signal in telling and (leader := found.ties.get((signal, path))):
            yield f"{wording} `{leader}`"


def _labels(found: Gathered, text: str, said: list[str]) -> list[str]:
    """The rarest of the task's words that stand in a text, leaving out those that another label covers."""
    stems = words.stems(text)
    held = [term for term in found.words.terms_among(stems) if term.strength_in(stems)]
    covered = {stem for label in said for stem in words.stems(label)}
    labels: list[str] = []
    for term in sorted(held, key=lambda term: (-len(term.own), -found.words.rarities[term.label])):
        if not covered.issuperset(term.own):
            covered.update(term.own)
            labels.append(f'"{term.label}"')
    return labels[:_LABELS]
