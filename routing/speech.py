"""Finding phrases in what a person is asking for, as opposed to what they quote, paste or rule out."""

import re
from bisect import bisect
from collections.abc import Iterator
from functools import cache, cached_property
from itertools import chain
from typing import NamedTuple

# Stands where something was cut out, so that the words on either side do not become neighbours.
_GAP_SIGN = "\u2063"
_GAP = f" {_GAP_SIGN} "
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
# Lines that only a brief of ours has: the first and the last of them bound one that was pasted back.
_OWN_LINE = re.compile(
    r"^(?:Sure|Likely|A guess)[.:](?: |$)|\b(?:[Ss]imple|[Mm]oderate|[Cc]omplex|[Rr]esearch) path, score \d"
    r"|^(?:Explore|Plan|Pattern|Security|Performance)[\w, ]{0,60}, in \d rounds?\.",
    re.MULTILINE,
)
_QUOTED = re.compile(
    r"""`[^`\n]*`|"[^"\n]*"|\u201c[^\u201d\n]*\u201d"""
    r"""|(?<!\w)['\u2018](?:[^'\u2019\n]|(?<=\w)['\u2019](?=\w)){1,300}['\u2019](?!\w)"""
)
# A word with a sign in it.
_WORD = re.compile(r"(?<!\S)(?![A-Za-z]++[,.;:!?]*+(?!\S))\S*[^\s,.;:!?]")
# A word with a dot, slash or underscore inside it, or with brackets after it, is a name and not speech.
_NAME = re.compile(r"\w[.\\_]\w|://|^[.~]*/\w|\w/\w+/|\w/$|\w\(|^--?\w|^@\w")
_NEGATED = re.compile(
    r"\b(?:do not|don'?t|dont|never|no need (?:to|for)|not going to|won't"
    r"|without|avoid|rather than|instead of|(?<!has )(?<!have )(?<!are )(?<!is )no|not a)\b"
    r"(?! (?:forget|know|understand|longer|idea|matter|one)\b)"
    r"(?:(?!\b(?:but|just|only|then|instead|and|so|because|when|while|by)\b)[^,.;:!?\n\u2013\u2014]){0,80}",
    re.IGNORECASE,
)
_ERROR = re.compile(r"\b[A-Z]\w{0,60}(?:Error|Exception)(?=:)|\bTraceback(?= \()|\bpanic(?=:)")
_FRAMEWORK = re.compile(r"(?<![\w./-])(next|nuxt|vue|node|nest|react|express|angular)\.js\b", re.IGNORECASE)
# A hyphen parts words as a space does. Other signs are tokens, and so interrupt a phrase.
_TOKEN = re.compile(r"(\w+(?:'(?!s\b)\w+)*|[^\w\s'-]|(?<=\w)'s\b)")
_CLAUSE_ENDS = frozenset(". , ; : ! ? and with then plus also but".split())
_SHORT_VERBS = ("add", "fix", "log", "run", "use", "bug", "api")
_WILDCARD_WORDS = 4
# An exception begins at most this many tokens before the phrase that it excuses.
_LONGEST_PHRASE = 8

# Each word's spellings, or None for a wildcard.
_Phrase = tuple[frozenset[str] | None, ...]


class _Endings(NamedTuple):
    """The ways in which phrases go on after one first word."""

    may_stop: bool
    by_next: dict[str, list[_Phrase]]
    after_wildcard: list[_Phrase]


# No inflection changes this many letters at the start of a word.
_OPENING = 2


class Heard(NamedTuple):
    """A phrase as it was written, and the positions of its tokens."""

    text: str
    start: int
    end: int


class Speech:
    """Text, ready for many lists of phrases to be looked up in it."""

    def __init__(self, text: str) -> None:
        self.text = text
        # Every other piece is a token.
        self._pieces = _TOKEN.split(text)
        self._words = list(map(str.lower, self._pieces[1::2]))
        self._places: dict[str, list[int]] = {}
        for position, word in enumerate(self._words):
            self._places.setdefault(word, []).append(position)

    def find(self, phrases: tuple[str, ...], unless: tuple[str, ...] = ()) -> str | None:
        """Return the first of `phrases` that stands here, as it was written."""
        return next((heard.text for heard in self.find_all(phrases, unless)), None)

    def find_all(self, phrases: tuple[str, ...], unless: tuple[str, ...] = ()) -> Iterator[Heard]:
        """Match whole words with their inflections and British spellings. `*` stands for one to four words."""
        wanted = self._possible(phrases)
        excuses = self._possible(unless) if wanted else {}
        words, places = self._words, self._places
        for start in sorted(chain.from_iterable(places[word] for word in wanted.keys() & places.keys())):
            if not (end := self._longest(wanted[words[start]], start)):
                continue
            if excuses and any(
                words[before] in excuses and self._longest(excuses[words[before]], before) >= end
                for before in range(max(0, start - _LONGEST_PHRASE), start + 1)
            ):
                continue
            written = "".join(self._pieces[2 * start + 1 : 2 * end])
            yield Heard(" ".join(written.replace(_GAP_SIGN, "\u2026").split()), start, end)

    def clause(self, heard: Heard) -> int:
        """A number that phrases of one clause share."""
        return bisect(self._clause_ends, heard.start)

    def _possible(self, phrases: tuple[str, ...]) -> dict[str, _Endings]:
        """Spelling out inflections is slow, and only those of phrases that begin as one of these words are needed."""
        groups, found = _by_opening(phrases), dict[str, _Endings]()
        for opening in groups.keys() & self._openings:
            found |= _compiled(groups[opening])
        return found

    @cached_property
    def _openings(self) -> set[str]:
        return {word[:_OPENING] for word in self._places}

    @cached_property
    def _clause_ends(self) -> list[int]:
        return sorted(at for word in _CLAUSE_ENDS for at in self._places.get(word, ()))

    def _longest(self, endings: _Endings, start: int) -> int:
        """Where the longest of the phrases that begin with a token ends, or 0."""
        following = self._words[start + 1] if start + 1 < len(self._words) else ""
        end = start + 1 if endings.may_stop else 0
        for rest in endings.by_next.get(following, endings.after_wildcard):
            end = max(end, self._end(rest, start + 1))
        return end

    def _end(self, phrase: _Phrase, at: int) -> int:
        """Where a phrase that begins at a token ends, or 0 when it does not stand there."""
        for index, spellings in enumerate(phrase):
            if spellings is None:
                for after, word in enumerate(self._words[at : at + _WILDCARD_WORDS], at + 1):
                    if not (word[-1].isalnum() or word == _GAP_SIGN):
                        break
                    if end := self._end(phrase[index + 1 :], after):
                        return end
                return 0
            if at == len(self._words) or self._words[at] not in spellings:
                return 0
            at += 1
        return at


class Utterance:
    """A prompt, less its code, logs, quotations, names of files and URLs."""

    def __init__(self, prompt: str) -> None:
        if len(prompt) > 2 * _EDGE_CHARACTERS:
            head, tail = prompt[:_EDGE_CHARACTERS], prompt[-_EDGE_CHARACTERS:]
            inside_fence = prompt.count("```", 0, len(prompt) - _EDGE_CHARACTERS) % 2 != head.count("```") % 2
            prompt = head + ("\n```\n" if inside_fence else "\n") + tail.partition("\n")[2]
        self.text = _without_own_brief(prompt).strip()
        self.error = found[0] if (found := _ERROR.search(self.text)) else None
        # The person's own lines, with the names and quotations in them.
        self.prose = _PASTED_LINE.sub(_GAP, _FENCED.sub(_GAP, self.text))
        self.has_pasted_lines = self.prose != self.text
        text = _FRAMEWORK.sub(r"\1js", _QUOTED.sub(_GAP, self.prose))
        self._text = _WORD.sub(_unless_name, text).replace("\u2019", "'")
        # What they ask for: negated phrases are cut out too.
        self.asked = Speech(_NEGATED.sub(_GAP, self._text))

    @cached_property
    def said(self) -> Speech:
        """With what they rule out."""
        return self.asked if self.asked.text == self._text else Speech(self._text)


def _without_own_brief(prompt: str) -> str:
    """Cut out the paragraphs of a brief that was pasted back. It is full of the words that trigger rules."""
    paragraphs = prompt.split("\n\n")
    own = [position for position, paragraph in enumerate(paragraphs) if _OWN_LINE.search(paragraph)]
    if len(own) < 2:
        return prompt
    return "\n\n".join([*paragraphs[: own[0]], *paragraphs[own[-1] + 1 :]])


def _unless_name(word: re.Match[str]) -> str:
    return _GAP if _NAME.search(word[0]) else word[0]


def _tokens(phrase: str) -> list[str]:
    return _TOKEN.findall(phrase.lower().replace("\u2019", "'").lstrip("* ")) or [""]


@cache
def _by_opening(phrases: tuple[str, ...]) -> dict[str, tuple[str, ...]]:
    groups: dict[str, tuple[str, ...]] = {}
    for phrase in phrases:
        opening = _tokens(phrase)[0][:_OPENING]
        groups[opening] = (*groups.get(opening, ()), phrase)
    return groups


@cache
def _compiled(phrases: tuple[str, ...]) -> dict[str, _Endings]:
    """The rest of each phrase, by each spelling of its first word."""
    rests: dict[str, list[_Phrase]] = {}
    for phrase in phrases:
        first, *rest = _tokens(phrase)
        for spelling in _inflected(first):
            rests.setdefault(spelling, []).append(tuple(None if token == "*" else _inflected(token) for token in rest))
    return {spelling: _endings(tuple(own)) for spelling, own in rests.items()}


@cache
def _endings(rests: tuple[_Phrase, ...]) -> _Endings:
    after_wildcard = [rest for rest in rests if rest and rest[0] is None]
    by_next: dict[str, list[_Phrase]] = {}
    for rest in filter(None, rests):
        for word in rest[0] or ():
            by_next.setdefault(word, list(after_wildcard)).append(rest)
    return _Endings(() in rests, by_next, after_wildcard)


@cache
def _inflected(word: str) -> frozenset[str]:
    # Most short words have no inflections, and would gain false ones: "all" and "allies", "can" and "canes".
    if not word.isalpha() or (len(word) <= 3 and word not in _SHORT_VERBS):
        return frozenset({word})
    if word.endswith("e"):
        root, endings = word[:-1], ("e", "es", "ed", "ing")
    elif re.search(r"[^aeiou]y$", word):
        root, endings = word[:-1], ("y", "ies", "ied", "ying")
    else:
        root, endings = word, ("", "s", "es", "ed", "ing", f"{word[-1]}ed", f"{word[-1]}ing")
    roots = {root, *(re.sub(r"(?<=[iy])[sz](?=$|ation)", letter, root) for letter in "sz")}
    return frozenset(root + ending for root in roots for ending in endings)
