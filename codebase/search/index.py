"""The full-text index: one document for each file, and one for each function-sized piece of code."""

import shutil
import zlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal, NamedTuple, cast

import tantivy
from filelock import FileLock
from pydantic import BaseModel, ValidationError

from ...config.errors import StorageError
from ...config.home import private_folder, remedy, write_atomically
from ..files import words
from .entries import Entry

# The first five hold stemmed words, and the others names as they are spelled.
Field = Literal["location", "names", "body", "title", "piece", "identifiers", "defined", "imported", "role"]
Phrases = Mapping[tuple[str, ...], float]

_WRITER_BYTES = 128_000_000
_COLUMNS = ("number", "line", "end")
_UNKNOWN = ""
_MANIFEST = "manifest.json"


class Hit(NamedTuple):
    """A piece of a file, or all of it."""

    score: float
    path: str
    line: int
    end: int


class _Manifest(BaseModel):
    # Content hashes by path.
    files: dict[str, str] = {}
    # The size and time of each of tantivy's files, or None during an update. tantivy panics on a damaged one.
    seal: dict[str, tuple[int, int]] | None = None


@dataclass(frozen=True)
class _Part:
    schema: tantivy.Schema
    searcher: tantivy.Searcher


class Index:
    """A fixed view of the index. Later updates by other processes do not change it."""

    def __init__(self, files: _Part, pieces: _Part, indexed: Iterable[str]) -> None:
        self._indexed = indexed
        self._counts: dict[tuple[Field, tuple[str, ...]], int] = {}
        self._files = files
        self._pieces = pieces

    @classmethod
    def open(
        cls, folder: Path, version: str, files: Mapping[str, str], read: Callable[[list[str]], Iterable[Entry]]
    ) -> "Index":
        """Bring the index up to date with `files` (hashes by path), calling `read` for the paths that changed."""
        private_folder(folder.parent)
        try:
            with FileLock(folder.with_suffix(".lock")):
                try:
                    return cls._update(folder / version, files, read)
                except (ValueError, FileNotFoundError):
                    # Damage that the seal could not show, because an update was under way.
                    shutil.rmtree(folder, ignore_errors=True)
                    return cls._update(folder / version, files, read)
        except (OSError, ValueError) as error:
            raise StorageError(f"Cannot write the index in {folder}: {error}. {remedy(error)}") from error

    @staticmethod
    def stale_files(folder: Path, version: str, files: Mapping[str, str]) -> int | None:
        """How many files an update would read. None when there is no index, or an update is under way."""
        recorded = _read_manifest(folder / version)
        return None if recorded.seal is None else len(files.items() - recorded.files.items())

    @classmethod
    def _update(cls, folder: Path, files: Mapping[str, str], read: Callable[[list[str]], Iterable[Entry]]) -> "Index":
        manifest = folder / _MANIFEST
        recorded = _read_manifest(folder)
        indexed = recorded.files if recorded.seal in (None, _seal(folder)) else {}
        if not indexed:
            shutil.rmtree(folder.parent, ignore_errors=True)
        by_file, by_piece = _create(folder / "files", pieces=False), _create(folder / "pieces", pieces=True)
        stale = sorted(path for path in indexed.keys() | files.keys() if indexed.get(path) != files.get(path))
        if stale:
            # Marked first, so that an update that is killed half way is simply done again.
            marked = _Manifest(files=indexed | dict.fromkeys(stale, _UNKNOWN))
            write_atomically(manifest, marked.model_dump_json(), is_precious=False)
            with by_file.writer(_WRITER_BYTES, 1) as file_writer, by_piece.writer(_WRITER_BYTES, 1) as piece_writer:
                for path in stale:
                    if indexed.pop(path, None) is not None:
                        file_writer.delete_documents_by_term("path", path)
                        piece_writer.delete_documents_by_term("path", path)
                for entry in read([path for path in stale if path in files]):
                    whole, pieces = _documents(entry)
                    file_writer.add_document(whole)
                    for piece in pieces:
                        piece_writer.add_document(piece)
                    indexed[entry.path] = entry.hash
                with ThreadPoolExecutor() as pool:
                    list(pool.map(tantivy.IndexWriter.commit, (file_writer, piece_writer)))
            write_atomically(
                manifest, _Manifest(files=indexed, seal=_seal(folder)).model_dump_json(), is_precious=False
            )
            by_file.reload()
            by_piece.reload()
        return cls(_Part(by_file.schema, by_file.searcher()), _Part(by_piece.schema, by_piece.searcher()), indexed)

    @property
    def size(self) -> int:
        return self._files.searcher.num_docs

    def count(self, field: Field, phrase: tuple[str, ...]) -> int:
        """How many documents hold a phrase."""
        if (field, phrase) not in self._counts:
            part = self._part(field)
            result = part.searcher.search(_phrase(part, field, phrase), limit=1, count=True)
            self._counts[field, phrase] = int(getattr(result, "count", 0))
        return self._counts[field, phrase]

    def find(
        self, field: Field, groups: Iterable[Phrases], limit: int, roles: Sequence[str] = (), path: str = ""
    ) -> list[Hit]:
        """Rank by BM25. Each group holds weighted phrases that mean the same, and only its best one counts."""
        part = self._part(field)
        clauses = [(tantivy.Occur.Should, _best_of(part, field, group)) for group in groups if group]
        if not clauses:
            return []
        query = tantivy.Query.boolean_query(clauses)
        for name, values in (("role", roles), ("path", [path] if path else [])):
            if values:
                among = tantivy.Query.term_set_query(part.schema, name, values)
                query = query.and_must_match(tantivy.Query.const_score_query(among, 0.0))
        hits = part.searcher.search(query, limit, count=False).hits
        addresses = [address for _, address in hits]
        columns = (cast(list[int], part.searcher.fast_field_values(name, addresses)) for name in _COLUMNS)
        return [
            Hit(float(score), self._paths[number], line, end)
            for (score, _), number, line, end in zip(hits, *columns, strict=True)
        ]

    def holding(self, field: Field, phrase: tuple[str, ...]) -> list[str]:
        """Return every file that holds a phrase."""
        count = self.count(field, phrase)
        return sorted({hit.path for hit in self.find(field, [{phrase: 1.0}], count)}) if count else []

    @cached_property
    def _paths(self) -> dict[int, str]:
        return {_number(path): path for path in self._indexed}

    def _part(self, field: Field) -> _Part:
        return self._pieces if field in ("title", "piece") else self._files


def _read_manifest(folder: Path) -> _Manifest:
    try:
        return _Manifest.model_validate_json((folder / _MANIFEST).read_bytes())
    except (OSError, ValidationError):
        return _Manifest()


def _number(path: str) -> int:
    """A hit names its file by this, because a number is read from its column far faster than a stored path."""
    name = path.encode()
    return zlib.crc32(name) << 31 ^ zlib.crc32(name[::-1])


def _documents(entry: Entry) -> tuple[tantivy.Document, list[tantivy.Document]]:
    common = {"path": entry.path, "number": _number(entry.path)}
    return tantivy.Document(**common, line=1, end=entry.lines, **entry.fields), [
        tantivy.Document(**common, line=line, end=end, role=entry.fields["role"], title=title, piece=text)
        for line, end, title, text in entry.pieces
    ]


def _best_of(part: _Part, field: Field, group: Phrases) -> tantivy.Query:
    ways = [tantivy.Query.boost_query(_phrase(part, field, phrase), weight) for phrase, weight in group.items()]
    return ways[0] if len(ways) == 1 else tantivy.Query.disjunction_max_query(ways)


def _seal(folder: Path) -> dict[str, tuple[int, int]]:
    statuses = {f"{path.parent.name}/{path.name}": path.stat() for path in folder.glob("*/[!.]*")}
    return {name: (status.st_size, status.st_mtime_ns) for name, status in statuses.items()}


def _phrase(part: _Part, field: Field, phrase: tuple[str, ...]) -> tantivy.Query:
    if len(phrase) == 1:
        return tantivy.Query.term_query(part.schema, field, phrase[0], index_option="freq")
    return tantivy.Query.phrase_query(part.schema, field, list(phrase))


def _create(folder: Path, *, pieces: bool) -> tantivy.Index:
    builder = tantivy.SchemaBuilder()
    for name in ("path", "role"):
        builder.add_text_field(name, tokenizer_name="raw", index_option="basic")
    for name in _COLUMNS:
        builder.add_integer_field(name, fast=True)
    for name in ("title", "piece") if pieces else ("location", "names", "body"):
        builder.add_text_field(name, tokenizer_name="words")
    for name in () if pieces else ("identifiers", "defined", "imported"):
        builder.add_text_field(name, tokenizer_name="whitespace", index_option="freq")
    folder.mkdir(parents=True, exist_ok=True)
    index = tantivy.Index(builder.build(), str(folder))
    index.config_reader(reload_policy="manual")
    index.register_tokenizer("words", words.analyzer())
    return index
