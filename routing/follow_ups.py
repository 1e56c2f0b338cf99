"""A short prompt that points back, such as "and where would I add a timeout to that?", has the last one's subject."""

import re
from dataclasses import replace

from ..codebase.codebase import Codebase
from ..codebase.search.query import parse_query
from .orders import Order
from .specialists import conversation

_MOST_WORDS = 16
_MOST_TERMS = 3
# "This" and "that" point back only where no noun follows them, and "it" only where it is no empty subject.
_PRONOUN = re.compile(
    r"\b(?:that|this|those|these)\b(?= *(?:[?.!,]|$)| (?:work|happen|do|get|come|go|run|use|need|break|fail|is|be"
    r"|\w+ed|to|in|on|for|from|with|too|instead)\b)"
    r"|\b(?:it|them)\b(?!['\u2019]| (?:be|take|possible|feasible|safe|worth|ok|okay|hard|true)\b)",
    re.IGNORECASE,
)
_CONTINUING = re.compile(r"(?:ok(?:ay)?,? |so,? )?(?:and (?:what|how) about|and|(?:what|how) about) ", re.IGNORECASE)
_CLAUSE_END = re.compile(r"[,.;:?!]|\b(?:and|so|then|but|without|when|if)\b", re.IGNORECASE)


def with_last_subject(order: Order, prompt: str, codebase: Codebase) -> Order:
    task = order.task
    if not task or "\n" in task or len(task.split()) > _MOST_WORDS or len(_terms(task)) > _MOST_TERMS:
        return order
    topic = next((turn.topic for turn in reversed(conversation.earlier_turns(codebase, prompt)) if turn.topic), None)
    if topic is None:
        return order
    if pronoun := _PRONOUN.search(task):
        # In "the export is slow, fix it" the prompt has its own subject.
        *earlier_clauses, _ = _CLAUSE_END.split(task[: pronoun.start()])
        if not _terms(" ".join(earlier_clauses)):
            return replace(order, task=task[: pronoun.start()] + topic + task[pronoun.end() :], follows=topic)
    elif _CONTINUING.match(task) and not parse_query(task).names:
        asked = task.rstrip("?.! ")
        return replace(order, task=f"{asked} for {topic}{task[len(asked) :]}", follows=topic)
    return order


def _terms(text: str) -> list[str]:
    """A text of stop words alone is searched for as it is, but has no subject."""
    return [term.label for term in parse_query(f"the a of {text}").headline if " " not in term.label]
