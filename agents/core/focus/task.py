"""Reading a prompt as a task: what is to be done, to what, and on which model."""

import re
from dataclasses import dataclass
from typing import Literal, cast

Intent = Literal["add", "change", "fix", "rename", "remove", "review"]

# The keyword that comes first in the prompt decides.
_INTENTS: dict[Intent, str] = {
    "add": r"add(?:s|ed)?|create|implement|build|introduce|support|allow|integrate|expose",
    "change": r"refactor|restructure|reorgani[sz]e|rewrite|migrate|change|update|move|replace|split|extract|make",
    "fix": r"fix(?:e[sd])?|debug|bug|crash(?:es)?|fails?|broken",
    "rename": r"rename",
    "remove": r"remove|delete|drop",
    "review": r"why|where|audit|review|investigate|explain|check (?:if|whether|that|for)"
    r"|how (?:does|do|is|are)|^is|^are",
}
_INTENT = re.compile("|".join(rf"\b(?P<{name}>{keywords})\b" for name, keywords in _INTENTS.items()), re.IGNORECASE)
_MODEL = re.compile(
    r"(?<!'d )(?<!would )(?<!looks )(?<!seems )(?<!\bI )"
    r"\b(?:similar(?:ly)? to|(?:just |much )?like|(?:in )?the same way as|same as|modell?ed (?:on|after)|based on"
    r"|following|mirroring|as we (?:do|did|have) (?:for|in|with))\s+"
    r"((?:(?!\s(?:and|but|so)\s)[^,;?!\n])+?)(?:\.(?:\s|$)|(?=[,;?!\n]|\s(?:and|but|so)\s|$))",
    re.IGNORECASE,
)
_ROUTES = re.compile(
    r"\b(?:all|every|each|across)\s+(?:(?:all|of|the|our)\s+)*((?:[\w-]+\s+){0,2})(?:endpoint|route|view|controller)s?\b",
    re.IGNORECASE,
)
_WHOLE = re.compile(
    r"\b(?:whole|entire|all(?: of)?(?: the| our)?)\s+(?:code(?:base)?|repo(?:sitory)?|project|app)\b", re.I
)
_ADDITION = re.compile(
    r"\b(?:add(?:s|ed)?|create|implement|build|introduce|support)\s+(?:(?:a|an|the|some|new|support for)\s+)*"
    r"(?P<thing>.{1,60}?)(?:\s+(?:to|on|for|in)\s+(?:(?:the|each|every|all|our|an?)\s+)*(?P<target>[\w` -]{1,40}?))?"
    r"(?=\s+(?:and|across|that|which|when|so|with|as|using|throughout)\b|\s*[,;:?!]|\.(?:\s|$)|\s*$)",
    re.IGNORECASE,
)
# In a review these say what to look for, not where to look.
_REVIEW_WORDS = re.compile(
    r"\b(?:check (?:if|whether|that|for)|run|audit|review|(?:in)?secure|security|safe|vulnerab\w+|performance|slow\w*"
    r"|bottlenecks?|speed up|optimi[sz]e|(?:sql|command|shell) injection|n\+1(?: quer\w+)?)\b",
    re.IGNORECASE,
)
_HEADLINE_CHARACTERS = 600


@dataclass(frozen=True)
class Task:
    intent: Intent
    # The prompt without its model and its scope.
    subject: str
    # What it should resemble: "the auth checks".
    model: str
    # What is being added, and to what: "an expiry date" and "API keys".
    thing: str
    target: str
    # None unless the task is about all routes. Then the words that narrow them down, such as "API".
    routes: str | None
    whole_repository: bool


def read_task(prompt: str) -> Task:
    headline = prompt[:_HEADLINE_CHARACTERS].partition("\n")[0]
    rest = prompt[len(headline) :]
    keyword = _INTENT.search(headline)
    intent = cast(Intent, keyword.lastgroup) if keyword else "change"
    model, routes = _MODEL.search(headline), _ROUTES.search(headline)
    subject = _ROUTES.sub(" ", _MODEL.sub(" ", headline, count=1), count=1)
    subject = _INTENT.sub("", subject, count=1).strip() if intent == "rename" else subject
    addition = (
        _ADDITION.search(re.sub(r"\b(?:to|on|for|across)\s*(?=[,;?!.]|$)", "", subject)) if intent == "add" else None
    )
    return Task(
        intent=intent,
        subject=_REVIEW_WORDS.sub(" ", subject) + rest if intent != "add" else subject + rest,
        model=model[1].strip() if model else "",
        thing=addition["thing"].strip() if addition else "",
        target=(addition["target"] or "").strip() if addition else "",
        routes=routes[1].strip() if routes else None,
        whole_repository=_WHOLE.search(headline) is not None,
    )
