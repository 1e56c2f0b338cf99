"""The answer to a request that only asks where something is. It needs no agent.

What the request spells is looked up first (`spelled`), and only then what it describes in words (`described`).
"""

from ....codebase.codebase import Codebase
from ..focus import Focus
from ..results import Answer
from . import described, spelled

_FINDERS = (
    spelled.quoted_text,
    spelled.option,
    spelled.route,
    spelled.name,
    spelled.file,
    spelled.dependency,
    described.unquoted_text,
    described.best_by_words,
)


def locate(focus: Focus, codebase: Codebase) -> Answer | None:
    answer = next(filter(None, (find(focus, codebase) for find in _FINDERS)), None)
    missing = focus.subject.missing_texts
    if answer is None or answer.certainty == "sure" or focus.subject.texts or not missing:
        return answer
    summary = f'No file has the text "{missing[0]}". {answer.summary.replace("Most likely", "Perhaps")}'
    return answer.model_copy(update={"summary": summary, "certainty": "guess"})
