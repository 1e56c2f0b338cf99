"""A route as an outline."""

import json

from ..config.wording import code, listed
from ..routing.router import Route
from .outline import Item, Outline, Section

_CONFIDENCE = {"high": 0.75, "medium": 0.5, "low": 0.0}


def route_outline(route: Route) -> Outline:
    if route.command and not route.task:
        given = [
            Item(f"{name}: {json.dumps(value, ensure_ascii=False)}") for name, value in route.command.parameters.items()
        ]
        return Outline(" ".join(route.reasons), [], [Section("Parameters", given)])
    score = route.score
    points = [Item(f'{trigger.weight:+g}  {trigger.rule}: "{trigger.matched}"') for trigger in score.triggers]
    points += [Item(f"{signal.value:+g}  {signal.name}: {signal.reason}") for signal in score.signals]
    points += [Item(f"x{multiplier.factor:g}  {multiplier.name}") for multiplier in score.multipliers]
    agents = [Item(f"{name.title()}: {code(template)}") for name, template in route.templates.items()]
    return Outline(
        headline=f"{route.path.title()} path, score {score.total:g}",
        lead=[Item(" ".join([f"Read as: {route.request}.", *route.reasons]))],
        sections=[
            Section("Score", points or [Item("No rule matched.")]),
            Section("Agents, if you want them" if route.path == "moderate" else "Agents", agents),
            Section("Specialists", _specialists(route)),
        ],
        footer=[Item(f"Always active: {listed(route.always_active)}.", tone="quiet")] if route.always_active else [],
    )


def lead_line(route: Route) -> str:
    if route.clarification:
        return f"No lead. {route.clarification.question} Likeliest: {listed(route.clarification.options)}."
    helpers = listed(specialist.name for specialist in route.specialists if specialist.role == "secondary")
    return f"Lead: {listed(route.leaders)}{f', with {helpers}' if helpers else ''}."


def _specialists(route: Route) -> list[Item]:
    items = [
        Item(f"{code(specialist.name)}  {specialist.score}, {specialist.role}", list(specialist.reasons))
        for specialist in route.specialists
    ]
    items += [Item(f"{name} is skipped: {reason}.", tone="quiet") for name, reason in route.skipped.items()]
    band = next(name for name, least in _CONFIDENCE.items() if route.confidence >= least)
    return [*items, Item(lead_line(route) if route.clarification else f"Confidence: {band} ({route.confidence:.0%}).")]


def route_line(route: Route) -> str:
    score = route.score
    points = [f'"{trigger.matched}" {trigger.weight:+g}' for trigger in score.triggers]
    points += [f"{signal.reason} {signal.value:+g}" for signal in score.signals]
    points += [f"{multiplier.name} x{multiplier.factor:g}" for multiplier in score.multipliers]
    line = f"{route.path.title()} path, score {score.total:g}" + (f": {', '.join(points)}." if points else ".")
    return " ".join([line, *(reason for reason in route.reasons if not reason.startswith("A score"))])


def short_route_line(route: Route) -> str:
    return f"Read as: {route.request}. {route.path.title()} path, score {route.score.total:g}."
