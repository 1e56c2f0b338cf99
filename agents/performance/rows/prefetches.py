"""Inner queries that leave out the key by which their rows are matched to their parents.

The ORM then loads that key for each row by itself, whether or not any code reads the relation.
"""

from ....codebase.dataflow.frames import Frame
from ....codebase.dataflow.policy import CallSite
from ....codebase.libraries.format.data import EagerCall
from ....codebase.syntax import ir
from ....codebase.web.models import Model
from .marks import ROWS, InnerQuery, marks
from .tracker import RowTracker


def wrapped(tracker: RowTracker, entry: EagerCall, site: CallSite) -> None:
    """A call pairs a path with a query. Mostly the path's last name and the query's model say which relation it is."""
    path = site.argument(0).constant
    if not isinstance(path, str):
        return
    steps = tuple(path.split(entry.separator or "."))
    undecided = tracker.inner_queries[id(site.node)] = []
    for mark in marks(site.keywords.get(entry.query_option) or site.argument(1), ROWS):
        if not mark.rows.deferred:
            continue
        inner = InnerQuery(mark, steps, site.node.line)
        parents = [model for model in tracker.models.all if model.targets.get(steps[-1]) is mark.rows.model]
        if len({parent.relations[steps[-1]].joined_by for parent in parents}) == 1:
            _check(tracker, inner, parents[0], site.frame)
        else:
            undecided.append(inner)


def given_to(tracker: RowTracker, model: Model, site: CallSite) -> None:
    """Judge the others, now that the model at which their paths begin is known."""
    if not any(tracker.inner_queries.values()):
        return
    for node in (node for argument in site.node.arguments for node in ir.walk(argument)):
        for inner in tracker.inner_queries.pop(id(node), ()):
            parent: Model | None = model
            for step in inner.path[:-1]:
                parent = parent and parent.targets.get(step)
            if parent and inner.path[-1] in parent.relations:
                _check(tracker, inner, parent, site.frame)


def _check(tracker: RowTracker, inner: InnerQuery, parent: Model, frame: Frame) -> None:
    mark, name = inner.mark, inner.path[-1]
    if lost := [key for key in parent.relations[name].joined_by if key in mark.rows.deferred]:
        rows = mark.rows._replace(root=parent, path=(name,), loop=frame.at(inner.line), read=None)
        tracker.note("keyless", mark.became(ROWS, rows), frame, inner.line, " ".join(lost))
