"""Finding phrases in what a person is asking for, as opposed to what they quote, paste or rule out."""

import re
from functools import cache

# Stands where something was cut out, so that the words on either side do not become neighbours.
_GAP = " \u2063 "
# Pasted material can run to megabytes. What is asked stands before it or after it.
_EDGE_CHARACTERS = 20_000

_FENCED = re.compile(r"^[ \t]*(```|~~~).*?(?:^[ \t]*\1|\Z)", re.DOTALL | re.MULTILINE)
_PASTED_LINE = re.compile(
    r"""^(?:[ ]{4}|\t)(?![ \t]*(?:[-*]|\d+[.)])[ ]).*$     # indented, and not a list item
    |^[ \t]*(?:>|\$[ ]|Traceback[ ]\(|File[ ]"|at[ ][\w.$<>]+[ ]?\(|\[?\d{4}-\d\d-\d\d[T ]\d|\[?\d\d:\d\d:\d\d
        |\[?(?:TRACE|DEBUG|INFO|WARN|WARNING|ERROR|FATAL|CRITICAL)\b[\]:]|npm[ ](?:ERR|WARN)
        |[\w.]{1,80}(?:Error|Exception):).*$
    |^.*[{}][;,)]?[ \t]*$|^.*\);[ \t]*$""",
    re.MULTILINE | re.VERBOSE,
)
_QUOTED = re.compile(
    r"""`[^`\n]*`|"[^"\n]*"|\u201c[^\u201d\n]*\u201d"""
    r"""|(?<!\w)['\u2018](?:[^'\u2019\n]|(?<=\w)['\u2019](?=\w)){1,300}['\u2019](?!\w)"""
)
_WORD = re.compile(r"(?<!\S)\S*[^\s,.;:!?]")
# A word with a dot, slash or underscore inside it, or with brackets after it, is a name and not speech.
_NAME = re.compile(r"\w[.\\_]\w|://|^[.~]*/\w|\w/\w+/|\w/$|\w\(|^--?\w|^@\w|[a-z][A-Z][a-z]")
_NEGATED = re.compile(
    r"\b(?:do not|don'?t|dont|never|no need (?:to|for)|not going to|won't"
    r"|without|avoid|rather than|instead of|no|not a)\b"
    r"(?! (?:forget|know|understand|longer|idea|matter|one)\b)"
    r"(?:(?!\b(?:but|just|only|then|instead|and|so|because|when|while|by)\b)[^,.;:!?\n\u2013\u2014]){0,80}",
    re.IGNORECASE,
)
_SHORT_VERBS = ("add", "fix", "log", "run", "use")
_WILDCARD = r"(?:[\w'\u2063-]+\s+){1,4}"


def spoken(prompt: str) -> str:
    """Cut out code, logs, quotations, names of files, URLs and negated phrases."""
    if len(prompt) > 2 * _EDGE_CHARACTERS:
        head, tail = prompt[:_EDGE_CHARACTERS], prompt[-_EDGE_CHARACTERS:]
        inside_fence = prompt.count("```", 0, len(prompt) - _EDGE_CHARACTERS) % 2 != head.count("```") % 2
        prompt = head + ("\n```\n" if inside_fence else "\n") + tail.partition("\n")[2]
    text = _QUOTED.sub(_GAP, _PASTED_LINE.sub(_GAP, _FENCED.sub(_GAP, prompt.strip())))
    text = _WORD.sub(lambda word: _GAP if _NAME.search(word[0]) else word[0], text)
    return _NEGATED.sub(_GAP, text.replace("\u2019", "'"))


def find(text: str, phrases: tuple[str, ...], unless: tuple[str, ...] = ()) -> str | None:
    """Return the first of `phrases` that stands in spoken text, as it was written there."""
    if not phrases:
        return None
    excused = [match.span() for match in pattern(unless).finditer(text)] if unless else []
    for match in pattern(phrases).finditer(text):
        if not any(start <= match.start() and match.end() <= end for start, end in excused):
            return " ".join(match[0].replace("\u2063", "\u2026").split())
    return None


@cache
def pattern(phrases: tuple[str, ...]) -> re.Pattern[str]:
    """Match whole words with their inflections and British spellings. `*` stands for one to four words."""
    alternatives = (
        "".join(_WILDCARD if word == "*" else _inflected(word) + r"[\s-]+" for word in phrase.lower().split())
        for phrase in sorted(phrases, key=len, reverse=True)
    )
    body = "|".join(alternative.removesuffix(r"[\s-]+") for alternative in alternatives)
    return re.compile(rf"(?<!\w)(?:{body})(?!\w)", re.IGNORECASE)


def _inflected(word: str) -> str:
    # Most short words have no inflections, and would gain false ones: "all" and "allies", "can" and "canes".
    if not word.isalpha() or (len(word) <= 3 and word not in _SHORT_VERBS):
        return re.escape(word)
    if word.endswith("e"):
        root, endings = word[:-1], "e|es|ed|ing"
    elif re.search(r"[^aeiou]y$", word):
        root, endings = word[:-1], "y|ies|ied|ying"
    else:
        root, endings = word, f"|s|es|{word[-1]}?(?:ed|ing)"
    return re.sub(r"(?<=[iy])[sz](?=$|ation)", "[sz]", root) + f"(?:{endings})"
