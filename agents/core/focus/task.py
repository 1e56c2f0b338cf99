"""Reading a prompt as a task: what is to be done, to what, and on which model."""

import re
from dataclasses import dataclass

from .phrasing import Intent, Sort, asking_clause, first_intent, model_clauses, sorts_in

_ROUTES = re.compile(
    r"\b(?:all|every|each|across)\s+(?:(?:all|of|the|our)\s+)*((?:[\w-]+\s+){0,2})(?:endpoint|route|view|controller)s?\b",
    re.IGNORECASE,
)
_WHOLE = re.compile(
    r"\b(?:whole|entire|all(?: of)?(?: the| our)?)\s+(?:code(?:base)?|repo(?:sitory)?|project|app)\b", re.I
)
# What follows a verb: the thing, and then what it belongs to.
_OBJECT = re.compile(
    r"\s*(?:(?:a|an|the|our|all|some|new|optional|support for)\s+)*"
    r"(?P<thing>.{1,60}?)"
    r"(?:\s+(?:to|on|for|in|from|per)\s+(?:(?:the|each|every|all|our|an?)\s+)*(?P<target>[\w` -]{1,40}?))?"
    r"(?=\s+(?:and|across|that|which|when|so|with|as|using|throughout|everywhere|entirely|completely|since|because)\b"
    r"|\s*[,;:?!(]|\.(?:\s|$)|\s*$)",
    re.IGNORECASE,
)
# What "it" means in "Nobody uses the RSS importer any more. Remove it."
_SPOKEN_OF = re.compile(r"(?i)\b(?:the|our) ([\w `-]{1,40}?)(?= (?:any ?more|is|are|was|has|have|no longer)\b|[.,;])")
# In a review these say what to look for, not where to look.
_REVIEW_WORDS = re.compile(
    r"\b(?:check (?:if|whether|that|for)|run|audit|review|(?:in)?secure|security|safe|vulnerab\w+|performance|slow\w*"
    r"|bottlenecks?|speed up|optimi[sz]e|(?:sql|command|shell) injection|n\+1(?: quer\w+)?)\b",
    re.IGNORECASE,
)
_CHARACTERS_READ = 1500


@dataclass(frozen=True)
class Task:
    intent: Intent
    # The prompt without its model and its scope.
    subject: str
    # What it should resemble: "the auth checks".
    model: str
    # What is added or removed, and where: "expiry date" and "API keys".
    thing: str
    target: str
    # What the thing may be, going by the words for it. An "option" may be any of the three.
    sorts: tuple[Sort, ...]
    # None unless the task is about all routes. Then the words that narrow them down, such as "API".
    routes: str | None
    whole_repository: bool


def read_task(prompt: str, is_change: bool = False) -> Task:
    """A request for a change may say so in any sentence. Of other prompts only the first line is read."""
    opening = prompt[:_CHARACTERS_READ] if is_change else prompt[:_CHARACTERS_READ].partition("\n")[0]
    routes = _ROUTES.search(opening)
    clauses = model_clauses(opening) if is_change or routes else []
    own = opening
    for clause in reversed(clauses):
        own = f"{own[: clause.start]} {own[clause.end :]}"
    own = re.sub(r"\b(?:to|on|for|across)\s*(?=[,;?!.]|$)", "", _ROUTES.sub(" ", own, count=1)) if routes else own
    verb = (asking_clause(own) if is_change else None) or first_intent(own, is_change)
    intent = verb.intent if verb else "change"
    found = _OBJECT.match(own[verb.end :].partition("\n")[0]) if verb and verb.takes_object else None
    thing, target = (found["thing"].strip(), (found["target"] or "").strip()) if found else ("", "")
    if verb and intent in ("remove", "rename") and thing.lower().split()[:1] in (["it"], ["them"]):
        # What is renamed is spelled as code, and is the first such name.
        thing, target = "".join(_SPOKEN_OF.findall(own[: verb.start])[:1] if intent == "remove" else ()), ""
    return Task(
        intent=intent,
        subject=(own if is_change or intent == "add" else _REVIEW_WORDS.sub(" ", own)) + prompt[len(opening) :],
        model="; ".join(clause.model for clause in clauses),
        thing=thing,
        target=target,
        sorts=sorts_in(own, opening) if is_change else (),
        routes=routes[1].strip() if routes else None,
        whole_repository=_WHOLE.search(opening) is not None,
    )
