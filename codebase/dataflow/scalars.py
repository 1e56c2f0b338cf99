"""Working out constants, so that a branch which cannot be taken is not."""

import operator
import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from .values import UNKNOWN, Scalar, Value, constant

_WORDS: dict[str, Scalar] = {"true": True, "false": False, "null": None, "none": None, "nil": None, "undefined": None}
_ESCAPE = re.compile(r"""\\(['"`\\nrt])""")
_CONTROLS = {"n": "\n", "r": "\r", "t": "\t"}
_ARITHMETIC: dict[str, Callable[[Any, Any], Scalar]] = {"+": operator.add, "-": operator.sub, "*": operator.mul}
_ORDER: dict[str, Callable[[Any, Any], Scalar]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_LARGEST = 2**53


@lru_cache(maxsize=4096)
def written(text: str) -> Value:
    """A regular expression's literal keeps its text."""
    if text.lower() in _WORDS:
        return constant(_WORDS[text.lower()])
    if text.isdecimal() and len(text) < len(str(_LARGEST)):
        return constant(int(text))
    return Value(text=text) if text.startswith("/") else UNKNOWN


def unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda match: _CONTROLS.get(match[1], match[1]), text) if "\\" in text else text


def folded(sign: str, operands: list[Value]) -> Value | None:
    """Languages differ on division and on mixed types, so only whole numbers are added, multiplied and compared."""
    numbers = [
        operand.constant for operand in operands if type(operand.constant) is int and abs(operand.constant) < _LARGEST
    ]
    if not numbers or len(numbers) < len(operands):
        return None
    if len(numbers) == 1:
        return constant(-numbers[0]) if sign == "-" else None
    work = _ARITHMETIC.get(sign) or (_ORDER.get(sign) if len(numbers) == 2 else None)
    if work is None:
        return None
    result: Scalar = numbers[0]
    for number in numbers[1:]:
        result = work(result, number)
    return constant(result)


def are_equal(one: Value, other: Value) -> bool | None:
    if one.constant is ... or type(one.constant) is not type(other.constant):
        return None
    return one.constant == other.constant
