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
from ...codebase.libraries.scanner_codes import CODES_BY_CWE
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
    their_names = CODES_BY_CWE.get(finding.cwe or 0)
    if finding.rule in named:
        return True
    if nosec is None or not (their_names or finding.agent == "security"):
        return False
    # A reason may follow `nosec`, so a word limits it only when it is a code or the name of a test that we know.
    codes = [
        word
        for word in _NOSEC_CODE.findall(nosec[1])
        if word[0].isupper() or any(names.fullmatch(word) for names in CODES_BY_CWE.values())
    ]
    return not codes or any(their_names and their_names.fullmatch(word) for word in codes)
