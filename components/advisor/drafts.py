"""A pattern as a suggestion, with the first draft of its component."""

import json
import re

from ...codebase.files.secrets import MASK, masked
from .events import Place
from .patterns import Pattern
from .results import Occurrence, Suggestion

_PATHS = {
    "skill": ".claude/skills/{}/SKILL.md",
    "command": ".claude/commands/{}.md",
    "subagent": ".claude/agents/{}.md",
}
# From a score, the confidence out of 10.
_CONFIDENCE = ((8, 9), (6, 8), (4, 6), (0, 4))
_SHOWN_CHARACTERS, _MOST_OCCURRENCES = 200, 50
# An assistant runs "!`command`", and a block whose fence ends in "!", when it loads a component.
_ACTIVE = re.compile(r"(?<=!)(?=`)|(?<=```)(?=!)")


def suggestion(pattern: Pattern) -> Suggestion:
    signals = [signal.model_copy(update={"reason": _safe(signal.reason)}) for signal in pattern.signals]
    return Suggestion(
        type=pattern.type,
        name=pattern.name,
        score=pattern.score,
        confidence=next(confidence for least, confidence in _CONFIDENCE if pattern.score >= least),
        pattern=signals[0].reason,
        signals=signals,
        occurrences=[
            _occurrence(place, text) for place, text in list(dict.fromkeys(pattern.occurrences))[-_MOST_OCCURRENCES:]
        ],
        benefits=pattern.benefits,
        path=_PATHS[pattern.type].format(pattern.name),
        draft=_ACTIVE.sub(" ", _safe(_draft(pattern))),
    )


def _occurrence(place: Place, text: str) -> Occurrence:
    return Occurrence(**place._asdict(), text=" ".join(_safe(text).split())[:_SHOWN_CHARACTERS])


def _safe(text: str) -> str:
    return re.sub(f"{MASK}+", "<secret>", masked(text).text)


def _draft(pattern: Pattern) -> str:
    subject, opening = " ".join(pattern.subject.split()), ""
    match pattern.type:
        case "command":
            # A command may deploy or publish, so only the user starts it.
            header = {"description": _quoted(subject[:1].upper() + subject[1:]), "disable-model-invocation": "true"}
        case "skill":
            described = f"This project's practice for {subject}. Use it when a task involves {subject}."
            header = {"name": _quoted(pattern.name), "description": _quoted(described)}
        case "subagent":
            header = {"name": _quoted(pattern.name), "description": _quoted(f"Use for {subject}.")}
            if pattern.reasons.keys() != {"explicit_request"}:
                header["tools"] = "Read, Grep, Glob"
                opening = "Review what you are given, and change nothing. Give the file and line of each fault.\n\n"
    sections = "\n".join(f"## {title}\n\n{text.rstrip()}\n" for title, text in pattern.sections.items() if text)
    return "---\n" + "".join(f"{key}: {value}\n" for key, value in header.items()) + f"---\n\n{opening}{sections}"


def _quoted(text: str) -> str:
    return json.dumps("".join(filter(str.isprintable, text)), ensure_ascii=False)
