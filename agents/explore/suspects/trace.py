"""The clues of a stack trace: its frames, the call that its error names, and other writers of what failed."""

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from ....codebase.codebase import Codebase
from ....codebase.files.roles import role_of
from ....codebase.search.faults.errors import Error, is_race
from ....codebase.search.faults.state import writers
from ....codebase.search.lookup import definitions
from ....codebase.search.traces import FileFinder, Frame, frames_in
from ....codebase.web.hops.graph import HopGraph
from ....codebase.web.hops.units import Unit
from ....config.wording import code
from .clues import Clue, title

_MOST_FRAMES, _LINES_OF_A_RACE = 8, 20
_MOST_DEFINITIONS = 2


class OwnFrame(NamedTuple):
    unit: Unit
    line: int
    # False when the trace is of other code than this, so that only its function could be found.
    is_exact: bool
    # Whether nothing was called from it.
    is_innermost: bool


class Trace:
    """The first trace in a text that passes through the repository. Of a chain of errors, that is the cause."""

    def __init__(self, text: str, graph: HopGraph, codebase: Codebase) -> None:
        self._graph, self._codebase, self._finder = graph, codebase, FileFinder(codebase.files)
        self.written = sorted(frames_in(text), key=lambda frame: frame.trace)
        found: dict[Unit, OwnFrame] = {}
        for _, frames in groupby(self.written, lambda frame: frame.trace):
            for depth, frame in enumerate(dict.fromkeys(frames)):
                if len(found) < _MOST_FRAMES and (own := self._placed(frame, is_innermost=depth == 0)):
                    found.setdefault(own.unit, own)
            if found:
                break
        self.frames = list(found.values())

    def clues(self, errors: list[Error]) -> Iterator[Clue]:
        if not self.frames:
            return
        failing, *callers = self.frames
        how = "the error is raised" if failing.is_innermost else "the trace leaves this repository's code"
        how += " here" if failing.is_exact else " somewhere in it"
        yield Clue("failing line", failing.unit, failing.line if failing.is_exact else 0, how)
        for depth, (frame, called) in enumerate(zip(callers, self.frames, strict=False), start=1):
            reason = f"the trace passes through it to {title(called.unit._replace(owner=''))}"
            hops = [] if frame.is_exact else self._graph.out(frame.unit)
            calls = (hop.line for hop in hops if hop.target == called.unit)
            yield Clue("frame", frame.unit, frame.line if frame.is_exact else next(calls, 0), reason, depth**-0.5)
        yield from self._failing_calls(failing, errors)
        if failing.is_exact:
            yield from self._writers(failing, any(is_race(error.text) for error in errors))

    def _placed(self, frame: Frame, *, is_innermost: bool) -> OwnFrame | None:
        paths = self._finder.of_frame(frame)
        line = frame.line if paths else 0
        found = [
            placed
            for path in paths or self._finder.compiled_from(frame)
            if role_of(path) != "test" and (placed := self._in_file(frame._replace(line=line), path))
        ]
        return OwnFrame(*found[0], is_innermost) if len(found) == 1 else None

    def _in_file(self, frame: Frame, path: str) -> tuple[Unit, int, bool] | None:
        """Code moves between versions, so the quoted line and the function's name count for more than the number."""
        file = self._graph.units[path]
        named = [unit for unit in file.all[1:] if unit.name == frame.function]
        lines = enumerate(self._codebase.lines(path), start=1) if frame.source else ()
        quoted = [number for number, text in lines if text.strip() == frame.source]
        quoted = [number for number in quoted if not named or any(unit.line <= number <= unit.end for unit in named)]
        line = min(quoted, key=lambda number: abs(number - frame.line), default=frame.line)
        is_inside = not named or any(unit.line <= line <= unit.end for unit in named)
        if is_inside and file.text(line).strip() and (quoted or not frame.source):
            return file.at(line), line, True
        nearest = min(named, key=lambda unit: abs(unit.line - frame.line), default=None)
        return (nearest, nearest.line, False) if nearest else None

    def _failing_calls(self, failing: OwnFrame, errors: list[Error]) -> Iterator[Clue]:
        called = [hop.target for hop in self._graph.out(failing.unit) if hop.line == failing.line]
        for owner, name in dict.fromkeys(named for error in errors for named in error.names):
            found = [unit for unit in called if unit.name == name]
            if not found:
                defined = [own for own in definitions(self._codebase, name) if not owner or own.symbol.parent == owner]
                # A method that is missing is missing from its class.
                defined = defined or (definitions(self._codebase, owner) if owner else [])
                found = [unit for own in defined if (unit := self._graph.units.of(own))]
            for unit in found if len(found) <= _MOST_DEFINITIONS else []:
                if all(unit != frame.unit for frame in self.frames):
                    how = (
                        "the failing line calls it, and the error names it" if unit in called else "the error names it"
                    )
                    yield Clue("failing call", unit, unit.line, how)

    def _writers(self, failing: OwnFrame, is_racing: bool) -> Iterator[Clue]:
        # A race is noticed wherever the function happens to be.
        own = range(failing.unit.line, failing.unit.end + 1) if is_racing else [failing.line]
        lines = sorted(own, key=lambda line: abs(line - failing.line))[:_LINES_OF_A_RACE]
        for unit, line, name, is_locked in writers(failing.unit, lines, self._graph.units, self._codebase):
            state = f"{code(name)}, which {title(failing.unit) if is_racing else 'the failing line'} uses"
            if is_racing and not is_locked:
                reason = f"it changes {state}, and holds no lock of its own there"
                yield Clue("writes without a lock", unit, line, reason)
            else:
                yield Clue("writes the same state", unit, line, f"it sets {state}")
