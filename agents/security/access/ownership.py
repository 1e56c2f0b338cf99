"""What a handler does with the ids that it is given: where it looks them up, and what it checks them against."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from ....codebase.dataflow.cross_file import View, shared_cross_file
from ....codebase.dataflow.frames import Frame, Hit
from ....codebase.dataflow.walker import Gap
from ....codebase.files.words import spoken
from ....codebase.syntax import ir
from ....codebase.web.application import Application
from ...core.conventions import CodeSite
from . import ids
from . import vocabulary as says
from .refusals import finds_no_caller, refuses, spelled

# The way of a check that is no guard by itself: a lookup that is given the caller with the id.
SCOPED = "scoped"


@dataclass
class ChosenId:
    """An id that the caller chooses."""

    load: CodeSite | None = None
    # What ties it to the caller.
    check: CodeSite | None = None
    # Other conditions that the record has to meet, by their words.
    gates: dict[str, CodeSite] = field(default_factory=dict[str, CodeSite])


@dataclass
class Ownership:
    """What one handler does about access, beyond the guards in front of it."""

    ids: dict[str, ChosenId] = field(default_factory=dict[str, ChosenId])
    # Branches that turn a caller away.
    refusals: list[CodeSite] = field(default_factory=list[CodeSite])
    # Whether it asks if anyone is logged in, and goes on either way.
    admits_strangers: bool = False
    # Whether it changes something through a function that is named as limited to the caller.
    changes_own: bool = False

    @property
    def is_tied(self) -> bool:
        return any(chosen.check for chosen in self.ids.values())


class OwnershipReader:
    """Reads the handlers of one language. They share an interpreter, so that a helper is summarised once."""

    def __init__(self, application: Application) -> None:
        program = application.program
        self._policy = ids.IdPolicy(View(shared_cross_file(program), ""), program.packs)

    @property
    def gaps(self) -> list[Gap]:
        return self._policy.walker.gaps

    def read(
        self, path: str, handler: ir.Definition, url_parameters: Mapping[str, str], *, is_event: bool
    ) -> Ownership | None:
        """`url_parameters` has the kind of record that the URL says each one picks.

        Return None, and add to `gaps`, when the handler could not be followed to its end.
        """
        walker, ownership = self._policy.walker, Ownership()

        def work() -> None:
            nodes = list(ir.walk(handler.body))
            may_take_id = _may_take_id(handler, nodes, url_parameters, is_event=is_event)
            events = list(self._policy.events(path, handler, url_parameters, is_event=is_event)) if may_take_id else []
            _add_ids(ownership, events)
            _add_refusals(ownership, path, nodes, events)

        known = len(walker.gaps)
        walker.bounded(Frame(path), handler.line, work)
        is_cut = any(at.path == path and handler.line <= at.line <= handler.end for at, _ in walker.gaps[known:])
        return None if is_cut else ownership


def _may_take_id(
    handler: ir.Definition, nodes: list[ir.Node], url_parameters: Mapping[str, str], *, is_event: bool
) -> bool:
    """The prefilter: it has a parameter that is named like an id, or it mentions both such a name and the request."""

    def is_id(name: str) -> bool:
        return name in url_parameters or bool(says.ID.search(spoken(name)))

    if any(is_id(parameter.name) for function in ids.entry_functions(handler) for parameter in function.parameters):
        return True
    names = {node.id for node in nodes if type(node) is ir.Name}
    names |= {node.name for node in nodes if type(node) is ir.Member}
    keys = {key for node in nodes if type(node) is ir.Text and (key := ir.literal(node)) and " " not in key}
    keys |= {node.key for node in nodes if type(node) is ir.Pair}
    mentions_input = any(says.INPUT.search(name) or says.READS_INPUT.search(spoken(name)) for name in names)
    return (is_event or mentions_input or {"request", "get"} <= names) and any(map(is_id, names | keys))


def _add_ids(ownership: Ownership, events: Iterable[tuple[ids.Event, Hit]]) -> None:
    ties: list[tuple[frozenset[str], CodeSite]] = []
    site = None
    for event, hit in events:
        # What happens in a helper is put down to the handler's call of it, which is the last event with a word.
        site = CodeSite(*hit.at, hit.called) if hit.called else site
        if site is None:
            continue
        known = [ownership.ids[name] for name in sorted(event.origins) if name in ownership.ids]
        match event:
            case ids.Taken(origins):
                for name in origins:
                    ownership.ids.setdefault(name, ChosenId())
            case ids.Load():
                for chosen in known:
                    chosen.load = chosen.load or site
            case ids.Tie(origins, is_scoped):
                ties.append((origins, site._replace(way=SCOPED) if is_scoped and hit.called else site))
            case ids.Gate(_, condition):
                for chosen in known:
                    chosen.gates.setdefault(condition.removeprefix("is "), site)
            case ids.ChangesOwn():
                ownership.changes_own = True
            case _:
                pass
    trusted = {ids.CALLER}
    # A record that belongs to one that was checked is checked too, even if that check comes later.
    for origins, site in ties * 2:
        if origins & trusted:
            for name in (origins - trusted) & ownership.ids.keys():
                ownership.ids[name].check = site
            trusted |= origins


def _add_refusals(ownership: Ownership, path: str, nodes: list[ir.Node], events: list[tuple[ids.Event, Hit]]) -> None:
    tested = {hit.at.line: event.origins for event, hit in events if isinstance(event, ids.Tested)}
    ownership.admits_strangers = any(map(finds_no_caller, nodes))
    for branch in nodes:
        if type(branch) is not ir.Branch or not ir.final_exit(branch.then):
            continue
        origins = tested.get(branch.line, frozenset())
        # A branch that asks about a record turns away some callers, and says nothing of who is logged in.
        is_about_caller = all(name == ids.CALLER or says.CREDENTIAL.search(spoken(name)) for name in origins)
        if finds_no_caller(branch.test) or (is_about_caller and refuses(branch)):
            ownership.refusals.append(CodeSite(path, branch.test.line, spelled(branch.test)))
