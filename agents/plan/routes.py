"""Steps for something that every route has to go through."""

from collections.abc import Iterator

from ...codebase.codebase import Codebase
from ...codebase.web.endpoints import Endpoint
from ...config.wording import code, counted, listed
from ..core.focus import Focus
from ..core.focus.guards import GuardPrecedent
from ..core.results import Step
from .options import each_route_or_once


def cover_routes(focus: Focus, codebase: Codebase) -> Iterator[Step]:
    thing = focus.task.thing or "the change"
    if focus.existing:
        mechanism = focus.existing[0]
        name, user = code(mechanism.symbol.qualified), mechanism.users[0]
        action = f"Build {thing} on {name}, which the repository already has."
        if beside := focus.registered_with(mechanism):
            user = beside
            action = (
                f"Change {name} if it falls short. It is registered with the model's check, so nothing needs adding."
            )
        evidence = [
            codebase.evidence(mechanism.path, mechanism.symbol.line),
            codebase.evidence(user.path, user.use.line),
        ]
        yield Step(action=action, paths=list(dict.fromkeys([mechanism.path, user.path])), evidence=evidence)
        if beside:
            return
    if focus.guards:
        guard = focus.guards[0]
        yield from each_route_or_once(focus, guard, codebase)
        verb = f"Write {thing}" if focus.task.thing else "Write it once,"
        evidence = [codebase.evidence(guard.path, mechanism.symbol.line) for mechanism in guard.mechanisms]
        if not guard.covers:
            evidence += [codebase.evidence(user.path, user.use.line) for user in guard.users[:1]]
        unused = "" if guard.covers else " That check stands only before routes outside this task."
        yield Step(
            action=f"{verb} beside {_names(guard)}, in the same form.{unused}", paths=[guard.path], evidence=evidence
        )
    for guard in focus.guards:
        if not guard.covers:
            continue
        places = sorted({(user.path, user.use.line) for user in guard.users})
        share = "all" if len(guard.covers) == len(focus.endpoints) else f"{len(guard.covers)} of the"
        reach = f"That covers {share} {counted(len(focus.endpoints), 'route')}."
        yield _at(
            f"Register it in the list that names {_names(guard)}."
            if guard.is_central
            else f"Apply it wherever the code applies {_names(guard)}. {reach}",
            places,
            codebase,
        )
    covered = {endpoint for guard in focus.guards for endpoint in guard.covers}
    others = [endpoint for endpoint in focus.endpoints if endpoint not in covered]
    groups = {"Apply it to the {}": others}
    if covered:
        groups = {
            "Apply it to the {} with another such check": [
                endpoint for endpoint in others if endpoint not in focus.unchecked
            ],
            "Decide for the {} where no such check was found": focus.unchecked,
        }
    for wording, rest in groups.items():
        if not rest:
            continue
        action = wording.format(counted(len(rest), "route"))
        places = [(endpoint.handler_path, (endpoint.handler or endpoint.route).line) for endpoint in rest]
        yield _at(f"{action}: {listed(map(_name, rest), 5)}.", places, codebase)


def _names(guard: GuardPrecedent) -> str:
    return listed(code(mechanism.symbol.name) for mechanism in guard.mechanisms)


def _name(endpoint: Endpoint) -> str:
    handler = endpoint.handler
    return code(handler.qualified if handler and not handler.name.isupper() else endpoint.label)


def _at(action: str, places: list[tuple[str, int]], codebase: Codebase) -> Step:
    evidence = list(dict.fromkeys(codebase.evidence(path, line) for path, line in places))
    return Step(action=action, paths=list(dict.fromkeys(path for path, _ in places)), evidence=evidence)
