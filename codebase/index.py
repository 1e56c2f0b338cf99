"""The full-text index: one document for each file, and one for each function-sized piece of code."""

import re
import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Literal, NamedTuple

import tantivy
from filelock import FileLock
from pydantic import BaseModel, ValidationError

from ..config.errors import StorageError
from ..config.home import private_folder, write_atomically
from . import words
from .analysis import is_minified
from .facts import Facts
from .roles import role_of

Field = Literal["location", "names", "body", "identifiers", "piece"]

_WRITER_BYTES = 64_000_000
_PIECE_LINES = 60
_UNKNOWN = ""
# Every file has these keywords, and they would drown tasks about importing data or about packages.
_DECLARING_WORD = re.compile(r"^(?:import|export|package)(?= )|(?<=\w) import(?= [\w(*])", re.MULTILINE)


class Entry(NamedTuple):
    """A file, ready to be indexed."""

    path: str
    hash: str
    fields: dict[str, str]
    # First line, last line and words.
    pieces: list[tuple[int, int, str]]


class Hit(NamedTuple):
    score: float
    path: str
    line: int
    end: int


class _Manifest(BaseModel):
    # Content hashes by path.
    files: dict[str, str] = {}
    # The size and time of each of tantivy's files, or None during an update. tantivy panics on a damaged one.
    seal: dict[str, tuple[int, int]] | None = None


def make_entry(path: str, digest: str, text: str, facts: Facts) -> Entry:
    role = role_of(path)
    if role == "generated" or is_minified(text):
        text = ""
    body = words.searchable(_DECLARING_WORD.sub("", text))
    names = [symbol.name for symbol in facts.symbols] + [route.pattern for route in facts.routes]
    identifiers = set(words.IDENTIFIER.findall(text))
    # With `pagerduty` beside `Pager Duty`, either spelling of a name finds the other.
    joined = {name.lower() for name in identifiers if not name.islower() and not name[1:].islower() and "_" not in name}
    fields = {
        "location": words.searchable(path.rpartition(".")[0] or path),
        "names": words.searchable(" ".join(names)),
        "body": body + "\n" + " ".join(sorted(name for name in joined if name.upper() not in identifiers)),
        "identifiers": " ".join(sorted(identifiers)),
    }
    lines = body.split("\n")
    spans = _spans(facts, len(lines)) if text and role != "translation" else ()
    return Entry(path, digest, fields, [(first, last, "\n".join(lines[first - 1 : last])) for first, last in spans])


def _spans(facts: Facts, length: int) -> Iterator[tuple[int, int]]:
    """Cut a file where functions, classes and routes begin, and cut long stretches again."""
    starts = {symbol.line for symbol in facts.symbols if symbol.kind not in ("field", "constant")}
    starts |= {route.line for route in facts.routes if route.end > route.line}
    edges = sorted(starts | {1, length + 1})
    for start, stop in pairwise(edges):
        for first in range(start, stop, _PIECE_LINES):
            yield first, min(first + _PIECE_LINES, stop) - 1


@dataclass(frozen=True)
class _Part:
    schema: tantivy.Schema
    searcher: tantivy.Searcher


class Index:
    """A fixed view of the index. Later updates by other processes do not change it."""

    def __init__(self, files: _Part, pieces: _Part) -> None:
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
            raise StorageError(f"Cannot write the index in {folder}: {error}. Check the disk's free space.") from error

    @classmethod
    def _update(cls, folder: Path, files: Mapping[str, str], read: Callable[[list[str]], Iterable[Entry]]) -> "Index":
        manifest = folder / "manifest.json"
        try:
            recorded = _Manifest.model_validate_json(manifest.read_bytes())
        except (OSError, ValidationError):
            recorded = _Manifest()
        indexed = recorded.files if recorded.seal in (None, _seal(folder)) else {}
        if not indexed:
            shutil.rmtree(folder.parent, ignore_errors=True)
        by_file, by_piece = _create(folder / "files", pieces=False), _create(folder / "pieces", pieces=True)
        stale = sorted(path for path in indexed.keys() | files.keys() if indexed.get(path) != files.get(path))
        if stale:
            # Marked first, so that an update that is killed half way is simply done again.
            write_atomically(manifest, _Manifest(files=indexed | dict.fromkeys(stale, _UNKNOWN)).model_dump_json())
            with by_file.writer(_WRITER_BYTES, 1) as file_writer, by_piece.writer(_WRITER_BYTES, 1) as piece_writer:
                for path in stale:
                    if indexed.pop(path, None) is not None:
                        file_writer.delete_documents_by_term("path", path)
                        piece_writer.delete_documents_by_term("path", path)
                for entry in read([path for path in stale if path in files]):
                    file_writer.add_document(tantivy.Document(path=entry.path, **entry.fields))
                    for first, last, text in entry.pieces:
                        piece_writer.add_document(tantivy.Document(path=entry.path, line=first, end=last, piece=text))
                    indexed[entry.path] = entry.hash
            write_atomically(manifest, _Manifest(files=indexed, seal=_seal(folder)).model_dump_json())
            by_file.reload()
            by_piece.reload()
        return cls(_Part(by_file.schema, by_file.searcher()), _Part(by_piece.schema, by_piece.searcher()))

    @property
    def size(self) -> int:
        return self._files.searcher.num_docs

    def count(self, field: Field, phrase: tuple[str, ...]) -> int:
        """How many documents hold a phrase."""
        part = self._part(field)
        result = part.searcher.search(_phrase(part, field, phrase), limit=1, count=True)
        return int(getattr(result, "count", 0))

    def find(self, field: Field, groups: Iterable[Mapping[tuple[str, ...], float]], limit: int) -> list[Hit]:
        """Rank by BM25. Each group holds weighted phrases that mean the same, and only its best one counts."""
        part = self._part(field)
        clauses = [
            (
                tantivy.Occur.Should,
                tantivy.Query.disjunction_max_query(
                    [
                        tantivy.Query.boost_query(_phrase(part, field, phrase), weight)
                        for phrase, weight in group.items()
                    ]
                ),
            )
            for group in groups
            if group
        ]
        if not clauses:
            return []
        hits: list[Hit] = []
        for score, address in part.searcher.search(tantivy.Query.boolean_query(clauses), limit, count=False).hits:
            document = part.searcher.doc(address)
            line, end = (int(document.get_first(name) or 0) for name in ("line", "end"))
            hits.append(Hit(float(score), str(document.get_first("path")), line, end))
        return hits

    def holding(self, field: Field, phrase: tuple[str, ...]) -> list[str]:
        """Return every file that holds a phrase. In `identifiers` that is one name, spelled exactly."""
        return sorted({hit.path for hit in self.find(field, [{phrase: 1.0}], max(1, self.count(field, phrase)))})

    def _part(self, field: Field) -> _Part:
        return self._pieces if field == "piece" else self._files


def _seal(folder: Path) -> dict[str, tuple[int, int]]:
    statuses = {f"{path.parent.name}/{path.name}": path.stat() for path in folder.glob("*/[!.]*")}
    return {name: (status.st_size, status.st_mtime_ns) for name, status in statuses.items()}


def _phrase(part: _Part, field: Field, phrase: tuple[str, ...]) -> tantivy.Query:
    if len(phrase) == 1:
        return tantivy.Query.term_query(part.schema, field, phrase[0], index_option="freq")
    return tantivy.Query.phrase_query(part.schema, field, list(phrase))


def _create(folder: Path, *, pieces: bool) -> tantivy.Index:
    builder = tantivy.SchemaBuilder()
    builder.add_text_field("path", stored=True, tokenizer_name="raw")
    for name in ("piece",) if pieces else ("location", "names", "body"):
        builder.add_text_field(name, tokenizer_name="words")
    if pieces:
        builder.add_integer_field("line", stored=True)
        builder.add_integer_field("end", stored=True)
    else:
        builder.add_text_field("identifiers", tokenizer_name="whitespace", index_option="freq")
    folder.mkdir(parents=True, exist_ok=True)
    index = tantivy.Index(builder.build(), str(folder))
    index.config_reader(reload_policy="manual")
    index.register_tokenizer("words", words.analyzer())
    return index
