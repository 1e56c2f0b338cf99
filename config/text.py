"""The one place where bytes become text, for source files, settings and prompts alike."""

import codecs
import re

# UTF-32 comes first because its little-endian mark begins with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)
_SAMPLE_BYTES = 8192
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1a\x1c-\x1f]")


def decode(data: bytes) -> str | None:
    """Return the text with LF line ends, or None when the bytes are not text."""
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return _with_line_feeds(data.decode(encoding, errors="replace"))
    if b"\0" in data[:_SAMPLE_BYTES]:
        return _unmarked_utf16(data)
    try:
        return _with_line_feeds(data.decode("utf-8"))
    except UnicodeDecodeError:
        return _with_line_feeds(data.decode("cp1252", errors="replace"))


def _unmarked_utf16(data: bytes) -> str | None:
    """Mostly-ASCII UTF-16 has a zero in every other byte; binary data has them anywhere."""
    sample = data[:_SAMPLE_BYTES]
    for high_bytes, encoding in ((sample[1::2], "utf-16-le"), (sample[::2], "utf-16-be")):
        if high_bytes.count(0) > 0.9 * len(high_bytes):
            text = data.decode(encoding, errors="replace")
            return None if _CONTROL.search(text) else _with_line_feeds(text)
    return None


def _with_line_feeds(text: str) -> str:
    # A lone CR ends a line only in a file without LF, so that line numbers match git's.
    return text.replace("\r\n", "\n") if "\n" in text else text.replace("\r", "\n")
