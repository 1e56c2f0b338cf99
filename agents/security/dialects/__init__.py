"""Sources, sinks, sanitisers and unsafe settings, by language family."""

from ..catalogue import Dialect
from . import go, java, javascript, php, python

DIALECTS: dict[str, Dialect] = {
    "python": python.PYTHON,
    "javascript": javascript.JAVASCRIPT,
    "go": go.GO,
    "php": php.PHP,
    "java": java.JAVA,
}
