"""A route and a search as outlines."""

from ..agents.wording import code, counted, listed
from ..codebase.search import File
from ..routing.router import Route
from .outline import Item, Outline, Section


def route_outline(route: Route) -> Outline:
    score = route.score
    points = [Item(f'{each.weight:+g}  {each.rule}: "{each.matched}"') for each in score.triggers]
    points += [Item(f"{each.value:+g}  {each.name}: {each.reason}") for each in score.signals]
    points += [Item(f"x{each.factor:g}  {each.name}") for each in score.multipliers]
    agents = [Item(f"{name.title()}: {code(template)}") for name, template in route.templates.items()]
    return Outline(
        headline=f"{route.path.title()} path, score {score.total:g}",
        lead=[Item(" ".join(route.reasons))],
        sections=[
            Section("Score", points or [Item("No rule matched.")]),
            Section("Agents, if you want them" if route.path == "moderate" else "Agents", agents),
        ],
    )


def route_line(route: Route) -> str:
    score = route.score
    points = [f'"{each.matched}" {each.weight:+g}' for each in score.triggers]
    points += [f"{each.reason} {each.value:+g}" for each in score.signals]
    points += [f"{each.name} x{each.factor:g}" for each in score.multipliers]
    line = f"{route.path.title()} path, score {score.total:g}" + (f": {', '.join(points)}." if points else ".")
    return " ".join([line, *(reason for reason in route.reasons if not reason.startswith("A score"))])


def file_item(file: File, *, with_reason: bool) -> Item:
    place = code(file.evidence.place if file.evidence else file.path)
    names = listed(symbol.name for symbol in file.symbols)
    if with_reason:
        return Item(f"{place}  {names}".strip(), [file.reason])
    return Item(f"{place}  {names or file.reason}")


def search_outline(files: list[File]) -> Outline:
    headline = (
        counted(len(files), "file") if files else "No file matches. Try the words that the code itself would use."
    )
    return Outline(
        headline, [], [Section("Best first", [file_item(file, with_reason=True) for file in files], numbered=True)]
    )
