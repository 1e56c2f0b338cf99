"""How code and prompts are cut into comparable words."""

import re
from functools import cache, lru_cache

import tantivy

IDENTIFIER = re.compile(r"[^\W\d]\w{2,}")
# It begins with the capital and then looks back, since a pattern that begins with a look-behind is tried everywhere.
_HUMP = re.compile(r"[A-Z](?:(?<=[a-z0-9].)|(?<=[A-Z].)(?=[a-z]{2}))")
_WORD = re.compile(r"[A-Z]+(?![a-z])\d*|[A-Z]?[a-z]+\d*")
_LONGEST_WORD = 40
# Han, kana and Hangul. These scripts set no space between words, or between a word and its particle.
_CJK = (
    "\u3005\u3041-\u3096\u30a1-\u30fa\u30fc\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7a3\uf900-\ufaff\uff66-\uff9f"
    "\U00020000-\U000323af"
)
_CJK_RUN = re.compile(f"[{_CJK}]+")
_LATIN = re.compile(r"\w", re.ASCII)
# Plurals that the stemmer misses. They lack their first letter, which may be a capital.
_PLURALS = {"helves": "helf", "hildren": "hild", "ndices": "ndex", "atrices": "atrix", "eople": "erson"}


@cache
def analyzer() -> tantivy.TextAnalyzer:
    builder = tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.simple())
    for step in (
        tantivy.Filter.remove_long(_LONGEST_WORD),
        tantivy.Filter.lowercase(),
        tantivy.Filter.stemmer("english"),
    ):
        builder = builder.filter(step)
    return builder.build()


def spaced(text: str) -> str:
    """Open up camelCase. The analyser already splits at underscores and punctuation."""
    return _HUMP.sub(_set_off, text)


def _set_off(capital: re.Match[str]) -> str:
    return " " + capital[0]


def searchable(text: str) -> str:
    """Text as the analyser should see it, in the index and in queries alike."""
    for plural, singular in _PLURALS.items():
        text = text.replace(plural, singular)
    return spaced(paired(text))


def has_cjk(text: str) -> bool:
    return not text.isascii() and _CJK_RUN.search(text) is not None


def paired(text: str) -> str:
    """Write Chinese, Japanese and Korean as overlapping pairs of characters, since their words cannot be told apart."""
    return text if text.isascii() else _CJK_RUN.sub(_pairs, text)


def _pairs(run: re.Match[str]) -> str:
    characters = run[0]
    return f" {' '.join(characters[at : at + 2] for at in range(max(1, len(characters) - 1)))} "


def unglued(text: str) -> str:
    """Put a space between a Latin name and the Chinese, Japanese or Korean text that touches it."""
    return text if text.isascii() else _CJK_RUN.sub(_set_apart, text)


def _set_apart(run: re.Match[str]) -> str:
    before = " " if run.start() and _LATIN.match(run.string, run.start() - 1) else ""
    after = " " if _LATIN.match(run.string, run.end()) else ""
    return before + run[0] + after


def parts(name: str) -> list[str]:
    """`rateLimit_v2` gives `rate`, `limit` and `v2`."""
    return re.findall(r"[^\W_]+", spaced(name).lower())


@lru_cache(maxsize=20_000)
def stems(text: str) -> tuple[str, ...]:
    return tuple(analyzer().analyze(searchable(text)))


def contains(haystack: tuple[str, ...], phrase: tuple[str, ...]) -> bool:
    """Whether the stems of a phrase stand together in a longer run of stems. A name such as `_` has none."""
    size = len(phrase)
    if not phrase or phrase[0] not in haystack:
        return False
    return any(haystack[at : at + size] == phrase for at, stem in enumerate(haystack) if stem == phrase[0])


def words_of(name: str) -> list[str]:
    """A name's words as they are written: `parseHTTPHeader` gives `parse`, `HTTP` and `Header`."""
    return _WORD.findall(name)


@lru_cache(maxsize=20_000)
def spoken(chain: str) -> str:
    """The last name of a chain as lower-case words: `auth.requireLogin()` gives `require login`."""
    return " ".join(words_of(chain.removesuffix("()").rpartition(".")[2])).lower()
