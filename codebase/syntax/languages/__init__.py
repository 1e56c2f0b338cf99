"""The languages that are parsed. Any other text file is searched as plain text."""

from ...files.families import family_of, suffix_of
from . import dart, go, java, javascript, php, python, rust
from .base import Language

LANGUAGES: tuple[Language, ...] = (
    python.PYTHON,
    javascript.JAVASCRIPT,
    javascript.TYPESCRIPT,
    javascript.TSX,
    javascript.VUE,
    go.GO,
    php.PHP,
    dart.DART,
    java.JAVA,
    rust.RUST,
)
SCOPING = {language.family: language.scoping for language in LANGUAGES}
_BY_SUFFIX = {suffix: language for language in LANGUAGES for suffix in language.suffixes}


def language_of(path: str) -> Language | None:
    return _BY_SUFFIX[suffix_of(path)] if family_of(path) else None
