"""Ranked files as an outline."""

from ..codebase.search.matches import File
from ..config.wording import code, counted, listed
from .findings import said
from .outline import Item, Outline, Section


def file_item(file: File, *, with_reason: bool) -> Item:
    place = code(file.evidence.place if file.evidence else file.path)
    names = listed(symbol.name for symbol in file.symbols)
    if with_reason or file.model:
        return Item(f"{place}  {names}".strip(), [said(file.reason, file.model)])
    return Item(f"{place}  {names or file.reason}")


def reading_item(file: File) -> Item:
    """Its symbols, and never the ranking's reasons."""
    if file.symbols or file.model:
        return file_item(file, with_reason=False)
    return Item(code(file.evidence.place if file.evidence else file.path))


def search_outline(files: list[File]) -> Outline:
    headline = (
        counted(len(files), "file") if files else "No file matches. Try the words that the code itself would use."
    )
    return Outline(
        headline, [], [Section("Best first", [file_item(file, with_reason=True) for file in files], numbered=True)]
    )
