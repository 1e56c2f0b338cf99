"""What is known about a query and the rows that come from it."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from msgspec.structs import replace

from ....codebase.dataflow.values import Step, Taint, Value
from ....codebase.web.models import Model

# A query or a collection; one row; and a row's relation, as a query that has not run.
ROWS, ROW, RELATED = "rows", "row", "related"
# So few rows that a query for each is no waste.
FEW = 5

# What code does with a row inside a loop. When one reading of a relation does several of these, the last counts.
#   served    reads a relation that was loaded eagerly
#   lazy      reads one that was not
#   count     counts a relation's rows with a query
#   requery   builds another query on a relation, as `post.tags.filter(...)`
#   defeat    does that although the relation was loaded eagerly
#   write     changes a relation
#   deferred  reads a column that the query left out
#   explicit  starts a new query that is given the row, in a function that the loop calls
#   call      gives the row or its key to a call that is not followed, in such a function. It may lead to a query.
# And what the ORM does by itself, with or without a loop:
#   keyless   reads the key that joins a prefetched row to its parent, which the inner query left out
AccessKind = Literal["call", "served", "lazy", "count", "requery", "defeat", "write", "deferred", "explicit", "keyless"]


class Form(NamedTuple):
    """How a query is written, which decides what can be added to it."""

    # The method that ran it, and those of its methods after which some ways of loading do not work.
    run_by: str = ""
    after: tuple[str, ...] = ()
    can_join: bool = True
    # The columns that it picks, and those that it leaves out.
    only: tuple[str, ...] = ()
    defers: tuple[str, ...] = ()
    # For the rows of one row's relation: that row's model, the relation, and whether no code could add to the query.
    parent: str = ""
    relation: str = ""
    is_unwritten: bool = False
    # For a query that a class only declares: the method in which to write it.
    hook: str = ""
    # The relations that it loads, each with the line that names it.
    named: tuple[tuple[str, Step], ...] = ()
    # The most rows that it gives, or 0 if it does not say.
    limit: int = 0


class Rows(NamedTuple):
    model: Model
    # Where the query starts, where it was last built on, and in which function that is.
    origin: Step
    query: Step
    function: int
    # The model that the query asks for, and the relations that lead from there to these rows.
    root: Model
    path: tuple[str, ...] = ()
    # Where each of those was read.
    reads: tuple[Step, ...] = ()
    # The paths of the relations that are loaded with them.
    eager: frozenset[str] = frozenset()
    # The loop that hands out the query's rows one by one.
    loop: Step | None = None
    # Where a relation of one of those was read, and whether it had been loaded.
    read: Step | None = None
    is_served: bool = False
    # Whether the query has run.
    is_loaded: bool = False
    is_few: bool = False
    # The columns that are left out.
    deferred: frozenset[str] = frozenset()
    form: Form = Form()


class RowMark(NamedTuple):
    """A taint of this analysis, and its state."""

    taint: Taint
    rows: Rows

    @property
    def kind(self) -> str:
        return self.taint.kind

    def became(self, kind: str, rows: Rows, *steps: Step) -> "RowMark":
        return RowMark(replace(self.taint, kind=kind, state=rows).through(*steps), rows)


class InnerQuery(NamedTuple):
    """The query with which the last relation of a path is loaded, and the line that says so."""

    mark: RowMark
    path: tuple[str, ...]
    line: int


def started(kind: str, model: Model, at: Step, function: int, eager: frozenset[str] = frozenset()) -> RowMark:
    rows = Rows(model, at, at, function, model, eager=eager | model.always)
    return RowMark(Taint(kind, (f"{at.path}:{at.line}",), "", (at,), state=rows), rows)


def marks(value: Value, *kinds: str) -> Iterator[RowMark]:
    """The marks on a value, or those of some kinds."""
    for taint in value.taints:
        if isinstance(taint.state, Rows) and (not kinds or taint.kind in kinds):
            yield RowMark(taint, taint.state)


def marked(*found: RowMark) -> Value:
    return Value(taints=tuple(mark.taint for mark in found))
