"""Tests that point the other way: they turn away those who are signed in, and let strangers go on."""

import re
from typing import NamedTuple

from ..files.words import spoken
from ..syntax import ir

_SIGNED_IN = re.compile(r"^((user )?is |user )?(authenticated|logged in|signed in)$")
_STRANGER = re.compile(r"^(is )?(anonymous|guest)$")
_REDIRECTS = re.compile(r"\bredirect\b")
_REFUSES = re.compile(r"\b(abort|forbidden|denied|unauthori[sz]ed|(send )?status|bad request)\b")
# All else that a branch may do on its way out.
_TELLS = re.compile(r"^(url for|reverse( lazy)?|url|route|get|flash|info|warning|error|json|send|end|gettext|)$")


class GuestBranch(NamedTuple):
    line: int
    end: int
    # Whether it sends them elsewhere, as a page for guests does, and does not refuse them.
    redirects: bool


def asks_if_signed_in(name: str) -> bool:
    return bool(_SIGNED_IN.search(spoken(name)) or _STRANGER.search(spoken(name)))


def guest_branches(root: ir.Node) -> list[GuestBranch]:
    found: list[GuestBranch] = []
    for branch in ir.everything(root):
        if type(branch) is ir.Branch and _holds_for(branch.test, signed_in=True):
            nodes = ir.everything(branch.then)
            calls = [spoken(ir.dotted(node.callee)) for node in nodes if type(node) is ir.Call]
            away = [words for words in calls if _REDIRECTS.search(words) or _REFUSES.search(words)]
            leaves = ir.final_exit(branch.then)
            is_turned = "abort" in away or (leaves and (leaves.kind == "raise" or any(map(_REDIRECTS.search, away))))
            is_turned = is_turned or (leaves and any(_is_refusal(node) for node in nodes))
            if is_turned and all(words in away or _TELLS.search(words) for words in calls):
                end = max(node.line for node in nodes)
                found.append(GuestBranch(branch.line, end, any(map(_REDIRECTS.search, away))))
    return found


def admits_only_strangers(test: ir.Node) -> bool:
    """Whether it is a function such as `lambda user: user.is_anonymous`."""
    return type(test) is ir.Function and test.is_expression and _holds_for(test.body, signed_in=False)


def _is_refusal(node: ir.Node) -> bool:
    return (type(node) is ir.Constant and node.text in ("400", "403")) or "Forbidden" in ir.dotted(node)


def _holds_for(test: ir.Node, *, signed_in: bool) -> bool:
    """Whether a test is true for all who are signed in, or for all the others."""
    while type(test) is ir.Group and len(test.items) == 1:
        test = test.items[0]
    if type(test) is ir.Operation and test.operator == "or" and signed_in:
        return any(_holds_for(operand, signed_in=True) for operand in test.operands)
    if type(test) is ir.Operation:
        is_plain = test.operator == "not" and not any(type(node) is ir.Operation for node in ir.walk(test.operands[0]))
        return is_plain and _holds_for(test.operands[0], signed_in=not signed_in)
    return (_SIGNED_IN if signed_in else _STRANGER).search(spoken(ir.dotted(test))) is not None
