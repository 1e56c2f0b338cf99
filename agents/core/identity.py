"""Giving findings ids that outlast edits, and honouring the comments that silence them."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from ...cache.keys import content_hash
from ...codebase.codebase import Codebase
from ...codebase.files.roles import role_of
from ...codebase.syntax.extract import extract
from ...codebase.syntax.facts import Symbol
from ...codebase.syntax.lookup import Lookup, lookup
from ...codebase.syntax.reparsing import statements_of, tree_of
from ...codebase.syntax.statements import Comment, Statement
from ...config.wording import code
from .results import Finding

_IGNORE = re.compile(r"\bhybridflow:\s*ignore\b(?:\s*\[([^\]]*)\])?", re.IGNORECASE)
_NOSEC = re.compile(r"(?:#|//|/\*)\s*#?nosec\b(.*)", re.IGNORECASE)
_NOSEC_CODE = re.compile(r"\b[BG]\d{3}\b|\b[a-z]+(?:_[a-z]+)+\b")
# By CWE: what Bandit and gosec call the same fault.
_THEIR_NAMES = {
    89: re.compile(r"B6(08|10|11)|G20[12]|G701|hardcoded_sql_expressions|django_(extra|rawsql)_used"),
    78: re.compile(r"B60[1-79]|G204|G702|\w*(shell|subprocess|start_process)\w*"),
    95: re.compile(r"B102|B307|exec_used"),
    22: re.compile(r"G30[45]|G703"),
    79: re.compile(r"B308|B70[134]|G203|G705|django_mark_safe"),
    295: re.compile(r"B323|B501|G402|request_with_no_cert_validation"),
    327: re.compile(r"B30[45]|G405"),
    328: re.compile(r"B303|B324|G40[16]"),
    330: re.compile(r"B311|G404"),
    489: re.compile(r"B201|flask_debug_true"),
    502: re.compile(r"B30[12]|B506|yaml_load"),
    611: re.compile(r"B31[3-9]|B320"),
    798: re.compile(r"B10[5-7]|G101|hardcoded_password_\w+"),
    918: re.compile(r"B310|G107|G704"),
}
_ID_CHARACTERS = 12


class Identified(NamedTuple):
    reported: list[Finding]
    silenced: list[Finding]
    # Comments that were meant to silence a finding and do not.
    notes: list[str]


def fingerprint_of(rule: str, essence: str) -> str:
    return content_hash(f"{rule}\0{essence}".encode())


def identified(findings: Iterable[Finding], codebase: Codebase) -> Identified:
    """A fingerprint is made of the rule and the statement, and an id of that and the function's name.

    A finding about a definition, an import or a file comes with a fingerprint made of its name, and keeps that.
    Baselines hold fingerprints, so nothing that a better analysis would change, such as the trace, may go into one.
    """
    result = Identified([], [], [])
    copies: Counter[str] = Counter()
    for finding, statement, around in _placed(findings, codebase):
        fingerprint = finding.fingerprint or fingerprint_of(finding.rule, statement.essence)
        symbol = around.qualified if around else ""
        name = content_hash(f"{fingerprint}\0{symbol}".encode())[:_ID_CHARACTERS]
        copies[name] += 1
        name += f"-{copies[name]}" if copies[name] > 1 else ""
        named = finding.model_copy(update={"id": name, "fingerprint": fingerprint, "symbol": symbol, "called": ""})
        if any(_silences(comment, finding) for comment in statement.comments):
            result.silenced.append(named)
            continue
        result.reported.append(named)
        result.notes.extend(
            f"The comment at {code(f'{finding.path}:{comment.line}')} does not silence the finding there. "
            f"Write {code(f'hybridflow: ignore[{finding.rule}]')}."
            for comment in statement.comments
            if _IGNORE.search(comment.text)
        )
    return result


def _placed(findings: Iterable[Finding], codebase: Codebase) -> Iterator[tuple[Finding, Statement, Symbol | None]]:
    """In order, each with its statement, where that matters, and the function or class around it."""
    for path, group in groupby(sorted(findings, key=attrgetter("path", "line", "rule")), attrgetter("path")):
        own, may_ignore = list(group), _IGNORE.search(codebase.text(path))
        # An audit has no facts of tests at hand, and may have been told to store nothing.
        file = Lookup(extract(tree_of(codebase, path))) if role_of(path) == "test" else lookup(codebase, path)
        calls = [(finding.line, finding.called) for finding in own if may_ignore or not finding.fingerprint]
        statements = iter(statements_of(codebase, path, calls) if calls else [])
        for finding in own:
            statement = next(statements) if may_ignore or not finding.fingerprint else Statement("", [])
            yield finding, statement, file.symbol_at(finding.line)


def _silences(comment: Comment, finding: Finding) -> bool:
    named = {rule for match in _IGNORE.findall(comment.text) for rule in re.split(r"[\s,]+", match.lower())}
    nosec = _NOSEC.search(comment.text)
    their_names = _THEIR_NAMES.get(finding.cwe or 0)
    if finding.rule in named:
        return True
    if nosec is None or not (their_names or finding.agent == "security"):
        return False
    # A reason may follow `nosec`, so a word limits it only when it is a code or the name of a test that we know.
    codes = [
        word
        for word in _NOSEC_CODE.findall(nosec[1])
        if word[0].isupper() or any(names.fullmatch(word) for names in _THEIR_NAMES.values())
    ]
    return not codes or any(their_names and their_names.fullmatch(word) for word in codes)
