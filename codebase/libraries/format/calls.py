"""The ways in which `[data]` and `[performance]` name calls, and how several packs' sections become one."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import Annotated, Any, TypeVar, cast

from pydantic import BeforeValidator, PlainValidator

from .chains import Chains, chain_set
from .entry import Entry
from .names import NameIndex, Patterns, fits, last_part, spellings

E = TypeVar("E", bound=Entry)

# As a part of a written chain: any name that begins with a capital.
_CLASS = "@Class"
_CAPITALISED = re.compile(r"(?<![^.])[A-Z]\w*(?![^.])")


class WordSet:
    """Plain names, such as those of methods. They may hold a `*`."""

    def __init__(self, words: Iterable[str] = ()) -> None:
        self._words = dict.fromkeys(words)
        self._wild = [word for word in self._words if "*" in word]
        self._fitting: dict[str, bool] = {}

    def __contains__(self, name: str) -> bool:
        if name in self._words or not self._wild:
            return name in self._words
        if (found := self._fitting.get(name)) is None:
            found = self._fitting[name] = any(fits(word, name) for word in self._wild)
        return found

    def __iter__(self) -> Iterator[str]:
        return iter(self._words)

    def __len__(self) -> int:
        return len(self._words)

    def __or__(self, other: "WordSet") -> "WordSet":
        return WordSet([*self, *other])

    @property
    def is_wild(self) -> bool:
        return bool(self._wild)

    def among(self, names: Iterable[str]) -> list[str]:
        return [name for name in names if name in self]


def _word_set(given: object) -> WordSet:
    listed = cast("list[object]", given) if isinstance(given, list) else [given]
    texts = [text for text in listed if isinstance(text, str)]
    if len(texts) < len(listed):
        raise ValueError("this should be a text of names, with spaces between them")
    words = (word for text in texts for word in text.split())
    return WordSet(spelling for word in words for spelling in (spellings(word) if "{" in word else [word]))


# Written as one text, with spaces between the names.
Words = Annotated[WordSet, PlainValidator(_word_set)]
NO_WORDS = WordSet()


class Spellings:
    """Patterns for chains as they are written."""

    def __init__(self, patterns: tuple[str, ...]) -> None:
        self._index, self._has_classes = chain_set(patterns), any(_CLASS in pattern for pattern in patterns)

    def match(self, chain: str) -> bool:
        return chain in self._index or (self._has_classes and _CAPITALISED.sub(_CLASS, chain) in self._index)


def owners(chain: str, through: WordSet) -> Iterator[str]:
    """What a method is called on, and then the same without each of the calls at its end that `through` has."""
    owner = chain.rpartition(".")[0]
    yield owner
    while "." in owner and owner.endswith("()") and owner.rpartition(".")[2].removesuffix("()") in through:
        yield (owner := owner.rpartition(".")[0])


class Calls(Entry):
    """Some functions, methods or classes."""

    calls: Patterns = ()
    # For code whose types are not known: how the chain is spelled.
    written: Chains = ()
    # The methods that may be called between the last name and the rest, as `where` is in `db.where().all()`.
    through: Words = NO_WORDS
    # Spellings that are something else.
    unless: Chains = ()

    @cached_property
    def last_names(self) -> WordSet:
        return WordSet(last_part(name) for pattern in (*self.calls, *self.written) for name in spellings(pattern))

    def match(self, written: str, qualified: Callable[[], str]) -> bool:
        """The qualified name is asked for only if it matters."""
        if self.is_written(written):
            return True
        return bool(self.calls) and any(map(self._index.find, self._shortened(qualified().replace("\\", "/"))))

    def is_written(self, chain: str) -> bool:
        chains = self._shortened(chain) if self.written else []
        return any(map(self._written.match, chains)) and not any(map(self._unless.match, chains))

    def _shortened(self, chain: str) -> list[str]:
        last = chain.rpartition(".")[2]
        return [f"{owner}.{last}" for owner in owners(chain, self.through)] if "." in chain else [chain]

    @cached_property
    def _index(self) -> NameIndex[bool]:
        return NameIndex([(self.calls, True)])

    @cached_property
    def _written(self) -> Spellings:
        return Spellings(self.written)

    @cached_property
    def _unless(self) -> Spellings:
        return Spellings(self.unless)


def _as_tables(given: object) -> object:
    listed = cast("list[object]", given) if isinstance(given, list) else [given]
    return [{"calls": entry} if isinstance(entry, str) else entry for entry in listed]


# A qualified name, a table with the keys of `Calls`, or a list of either.
AnyCalls = Annotated[tuple[Calls, ...], BeforeValidator(_as_tables)]


def merged(entries: list[E]) -> E:
    """Lists and words are joined. Of any other key, the first entry that has it decides."""
    values: dict[str, Any] = {}
    for name in {name for entry in entries for name in entry.model_fields_set}:
        values[name] = _joined([getattr(entry, name) for entry in entries if name in entry.model_fields_set])
    return type(entries[0]).model_construct(**values)


def _joined(values: list[Any]) -> object:
    first = values[0]
    if len(values) == 1:
        return first
    if isinstance(first, Entry):
        return merged(values)
    if isinstance(first, WordSet):
        return WordSet(word for words in values for word in words)
    if isinstance(first, tuple):
        return tuple(item for items in values for item in items)
    if isinstance(first, dict):
        keys = dict.fromkeys(key for table in values for key in table)
        return {key: _joined([table[key] for table in values if key in table]) for key in keys}
    return first
