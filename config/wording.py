"""Small pieces of English that several agents need."""

from collections.abc import Iterable


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"


def tokens_in(text: str) -> int:
    """An estimate, at four characters to a token."""
    return (len(text) + 3) // 4


def listed(items: Iterable[str], most: int = 4) -> str:
    """Join distinct items as `a, b and c`, or as `a, b and 5 more`."""
    distinct = list(dict.fromkeys(items))
    if len(distinct) > most + 1:
        distinct[most:] = [f"{len(distinct) - most} more"]
    return " and ".join(filter(None, (", ".join(distinct[:-1]), *distinct[-1:])))


def code(text: str) -> str:
    """A backtick inside a name would end it, so it is spelled out as control characters are."""
    return "`" + text.replace("`", r"\x60") + "`"
