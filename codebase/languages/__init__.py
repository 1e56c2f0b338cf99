"""The languages that are parsed. Any other text file is searched as plain text."""

from functools import lru_cache

from ...config.limits import MAX_FILES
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
_BY_SUFFIX = {suffix: language for language in LANGUAGES for suffix in language.suffixes}
SUFFIXES = tuple(_BY_SUFFIX)
_TEMPLATES = (".blade.php",)


def language_of(path: str) -> Language | None:
    return None if path.endswith(_TEMPLATES) else _BY_SUFFIX.get(path[path.rfind(".") :].lower())


@lru_cache(maxsize=MAX_FILES)
def family_of(path: str) -> str:
    language = language_of(path)
    return language.family if language else ""
