"""Finding a file's regular expressions, with their flags, and reporting those that backtrack exponentially."""

import re
from collections.abc import Iterator

from ....codebase.syntax import ir, strings
from ....config.wording import code
from .. import rules
from .backtracking import Attack, attack_on
from .diagnostics import Diagnostic
from .expressions import last_name
from .file_index import FileIndex

_DELIMITED = re.compile(r"([/#~%@!])(.*)\1([a-zA-Z]*)", re.DOTALL)
_INLINE_FLAGS = re.compile(r"\s*\(\?([a-z]+)\)")
_FLAGS = {"I": "i", "IGNORECASE": "i", "S": "s", "DOTALL": "s", "X": "x", "VERBOSE": "x", "M": "m", "MULTILINE": "m"}


def check(file: FileIndex) -> Iterator[Diagnostic]:
    if not file.costs.regexes:
        return
    for constant in file.constants:
        if constant.text[:1] == "/" and (written := _DELIMITED.fullmatch(constant.text)):
            yield from _diagnose(attack_on(written[2], written[3]), constant.text, constant.line, constant.line)
    sites = [(engine, site) for engine in file.costs.regexes for site in file.matching(engine)]
    for engine, site in sites:
        call = site.node
        source = site.scope.value(call.positional[0]) if call.positional else call
        if (built := strings.build(source, {})) is None or built.values:
            continue
        options = [part for argument in call.arguments[1:] for part in ir.walk(argument)]
        pattern, flags = built.text, "".join(_FLAGS.get(last_name(option), "") for option in options)
        if engine.has_delimiters:
            if (written := _DELIMITED.fullmatch(pattern)) is None:
                continue
            pattern, flags = written[2], written[3]
        elif not engine.has_raw_strings and options:
            flags = ir.literal(options[0]) or ""
        if inline := _INLINE_FLAGS.match(pattern):
            pattern, flags = pattern[inline.end() :], flags + inline[1]
        if last_name(call.callee) == "fullmatch":
            pattern = f"(?:{pattern})$"
        # The IR does not say whether a string is raw, so both readings have to be slow.
        readings = {pattern.replace("\\\\", "\\")}
        if engine.has_raw_strings:
            readings.add(pattern)
        attacks = [attack_on(reading, flags, merges_choices=engine.merges_choices) for reading in sorted(readings)]
        yield from _diagnose(attacks[0] if all(attacks) else None, built.text, source.line, call.line)


def _diagnose(attack: Attack | None, pattern: str, written: int, used: int) -> Iterator[Diagnostic]:
    if attack:
        start, repeated, end = (code(repr(part)) for part in attack)
        text = f"{start}, then " if attack.start.replace(attack.repeated, "") else ""
        text += f"{repeated} a few dozen times" + (f", then {end}" if attack.end else "")
        short = " ".join(pattern.split())
        short = short if len(short) <= 60 else short[:59] + "…"
        message = f"{code(short)} can match the same text in many ways, and takes exponential time to reject {text}."
        yield Diagnostic(rules.REGEX.id, written, "", message, rules.SURE, (written, used))
