"""A list that the code's structure gives, and the words that speak for it."""

import re
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from ....codebase.codebase import Codebase
from ....codebase.files.evidence import Evidence
from ....codebase.files.layers import layer_of
from ....codebase.files.roles import is_copied
from ....codebase.semantic.calls import Reference
from ....codebase.semantic.sources import Definition
from ...core.results import Observation

Source = Literal[
    "calls", "namesakes", "reads", "marks", "capability", "classes", "table", "folder", "operations", "text"
]
# The members of these lists are single lines, and those of the others are pieces of code with a name.
OF_LINES: tuple[Source, ...] = ("calls", "namesakes", "reads", "marks", "capability", "text")
WRAPPERS = "The wrappers"
# A script for the browser with more uses than this is a bundle.
_BUNDLE_USES = 2500
_LIBRARYS_LICENCE = re.compile(r"/libs?/[^/]+/LICEN[CS]E[^/]*$")


class Span(NamedTuple):
    path: str
    first: int
    last: int


class Member(NamedTuple):
    label: str
    path: str
    line: int
    # The code that belongs to it.
    spans: tuple[Span, ...]
    # What to say after its label, and a second place to give, such as the line that registers it.
    note: str = ""
    also: tuple[str, int] | None = None
    # The heading under which it is set apart from the list proper.
    aside: str = ""
    # Whether its line is what meets a condition, and so is worth showing.
    is_quoted: bool = False
    # The function by which it uses a capability.
    through: str = ""
    # Its line, where that has been read.
    text: str = ""


@dataclass
class Listing:
    source: Source
    # What a member is, in the singular and with no path in it: "call" and "of `Hub.send`".
    noun: str
    rule: str
    members: list[Member]
    # The name that defines the list, and the names and the prose around that.
    name: str
    owner: str = ""
    description: str = ""
    definition: Definition | None = None
    # What its members do that the others, the rest, do not. It completes "Those that ...".
    condition: str = ""
    rest: list[Member] = field(default_factory=list[Member])
    # The request's words that a condition or a capability accounts for, by label.
    explained: frozenset[str] = frozenset()
    # A sentence on how it was made, and one on why it may be wrong.
    remark: str = ""
    doubt: str = ""
    unfollowed: list[Observation] = field(default_factory=list[Observation])
    # By heading: places that are no members, and that its reader needs too.
    beside: dict[str, list[Member]] = field(default_factory=dict[str, list[Member]])
    # Whether its members hand over work for later.
    registers: bool = False
    # Whether no word had to be interpreted: the request spells what defines it, or the code declares its members.
    is_exact: bool = False

    @property
    def paths(self) -> list[str]:
        return list(dict.fromkeys(member.path for member in self.members))


def own_paths(codebase: Codebase) -> list[str]:
    """The source files, less those that were copied from elsewhere."""

    def gather() -> list[str]:
        licensed = tuple(path.rpartition("/")[0] + "/" for path in codebase.files if _LIBRARYS_LICENCE.search(path))
        paths = [path for path in codebase.paths("source") if not is_copied(path) and not path.startswith(licensed)]
        codebase.prepare_facts(paths)
        return [path for path in paths if layer_of(path) != "clients" or len(codebase.facts(path).uses) < _BUNDLE_USES]

    return codebase.remembered(own_paths, gather)


def site(reference: Reference, codebase: Codebase) -> Member:
    """A use, which goes by the name of the function that holds it."""
    path, use = reference
    facts = codebase.facts(path)
    holder = facts.holder(use)
    is_own = holder is not None and use.kind in ("decorator", "base")
    span = Span(path, use.line, holder.end if holder and is_own else use.line)
    return Member(holder.qualified if holder else "", path, use.line, (span,))


def defined(definition: Definition, codebase: Codebase) -> Member:
    """A class's code includes the methods that are written outside it."""
    path, symbol = definition
    outside = (inner for inner in codebase.outline(path).symbols if inner.parent == symbol.name != "")
    spans = [Span(path, inner.line, inner.end) for inner in outside if inner.line > symbol.end]
    return Member(symbol.qualified, path, symbol.line, (Span(path, symbol.line, symbol.end), *spans))


def as_wrapper(member: Member, wrapper: Definition) -> Member:
    """Set a member apart if it lies in a wrapper."""
    is_inside = member.path == wrapper.path and wrapper.symbol.line <= member.line <= wrapper.symbol.end
    return member._replace(aside=WRAPPERS) if is_inside else member


def evidence_of(members: list[Member], codebase: Codebase) -> list[Evidence]:
    places = [place for member in members for place in ((member.path, member.line), member.also) if place]
    found = (codebase.evidence(path, line) for path, line in dict.fromkeys(places))
    return [place for place in found if codebase.confirms(place)]


def comment_on(definition: Definition, codebase: Codebase, lines_read: int = 8) -> str:
    """The lines above a definition and its first ones, where its comment and its parameters stand."""
    lines, symbol = codebase.lines(definition.path), definition.symbol
    first = symbol.line - 1
    while first > max(0, symbol.line - 1 - lines_read) and lines[first - 1].strip() not in ("", "}"):
        first -= 1
    return "\n".join(lines[first : min(symbol.end, symbol.line + lines_read // 2)])
