"""The one place where bytes become text, for source files, settings and prompts alike."""

import re
from contextlib import suppress

# As far as git looks for a zero byte. UTF-16 and binary data have one, and may still be valid UTF-8.
_START_BYTES = 8000
# With more to choose from, a lone pound sign reads as Thai.
_ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"),
    *("cp1252", "iso8859-1", "iso8859-15", "cp1250", "cp1251", "koi8-r"),
    *("shift_jis", "cp932", "euc-jp", "gb18030", "big5", "euc-kr", "cp949"),
)
# Code is mostly ASCII lines, and among them chardet takes a few comments in GBK for Windows-1252.
_LINE_THAT_SAYS_NOTHING = re.compile(rb"(?m)^(?!.*(?:coding|charset))[\x01-\x09\x0b-\x7f]*$\n?")


def decode(data: bytes) -> str | None:
    """Return the text with LF line ends, or None when the bytes are not text."""
    has_zero = b"\0" in data[:_START_BYTES]
    if not has_zero:
        with suppress(UnicodeDecodeError):
            return _with_line_feeds(data.decode("utf-8-sig"))
    # Most runs meet only UTF-8, and need not wait for this import.
    import chardet

    sample = data if has_zero else _LINE_THAT_SAYS_NOTHING.sub(b"", data)
    encoding = chardet.detect(sample, include_encodings=_ENCODINGS, prefer_superset=True)["encoding"]
    return _with_line_feeds(data.decode(encoding, errors="replace")) if encoding else None


def _with_line_feeds(text: str) -> str:
    # A lone CR ends a line only in a file without LF, so that line numbers match git's.
    return text.replace("\r\n", "\n") if "\n" in text else text.replace("\r", "\n")
