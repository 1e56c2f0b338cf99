"""Steps for something that every route has to go through."""

from collections.abc import Iterator

from ...codebase.codebase import Codebase
from ...codebase.web.endpoints import Endpoint
from ...config.wording import code, counted, listed
from ..core.excerpts import excerpt
from ..core.focus import Focus
from ..core.focus.guards import GuardPrecedent
from ..core.results import Answer, Step
from .draft import Draft
from .options import each_route_or_once

_ONE_BY_ONE = 12


def cover_routes(focus: Focus, codebase: Codebase) -> Draft:
    routes = counted(len(focus.endpoints), "route")
    summary = f"Apply it to {routes}, starting in {code(focus.endpoints[0].handler_path)}."
    shown = [mechanism for guard in focus.guards[:1] for mechanism in guard.mechanisms[:1]]
    for mechanism in shown:
        reach = f"It stands before {len(focus.guards[0].covers)} of the {routes}."
        summary = f"Hook in as {code(mechanism.symbol.name)} does, in {code(mechanism.path)}. {reach}"
    for mechanism in focus.existing[:1]:
        name = f"{code(mechanism.symbol.qualified)} in {code(mechanism.path)}"
        if place := focus.registered_with(mechanism):
            summary = f"It is there already: {name} is registered in {code(f'{place.path}:{place.use.line}')}."
        else:
            summary += f" Build on {name}, which exists already."
    answer = Answer(
        summary=summary,
        certainty="likely" if shown else "guess",
        excerpts=[excerpt(mechanism.path, mechanism.symbol.line, codebase) for mechanism in shown],
    )
    return Draft(answer, list(_steps(focus, codebase)))


def _steps(focus: Focus, codebase: Codebase) -> Iterator[Step]:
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
        action = f"{verb} beside {_names(guard)}, in the same form.{unused}"
        yield Step(action=action, paths=[guard.path], evidence=evidence, copies=evidence[: len(guard.mechanisms)])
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
    if not focus.guards and len(focus.endpoints) <= _ONE_BY_ONE:
        for endpoint in focus.endpoints:
            line = (endpoint.handler or endpoint.route).line
            yield _at(f"Apply it in {_name(endpoint)}.", [(endpoint.handler_path, line)], codebase)
        return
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
