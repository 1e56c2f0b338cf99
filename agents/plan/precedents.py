"""Steps for adding something that the repository has done before: a feature, a field, or a check on every route."""

import posixpath
import re
from collections.abc import Iterator

from ...codebase import words
from ...codebase.codebase import Codebase
from ...codebase.evidence import Evidence
from ...codebase.languages import family_of
from ...codebase.references import Endpoint
from ...codebase.roles import Role, role_of
from ..explore import describe_route
from ..focus import Focus
from ..focus.precedent import Feature, NewField
from ..results import Step
from ..wording import code, counted, listed

_SITE_ACTIONS: dict[tuple[Role, ...], str] = {
    ("source",): "Wire it in wherever the code names {name}",
    ("template", "style"): "Add it to the templates that name {name}",
    ("config", "docs"): "Add it to the configuration and docs that name {name}",
}


def copy_feature(feature: Feature, codebase: Codebase) -> Iterator[Step]:
    for is_test in (False, True):
        own = [path for path in feature.copies if (role_of(path) == "test") == is_test]
        own.sort(key=lambda path: (role_of(path) != "source", -len(codebase.lines(path))))
        new = [copy for path in own if (copy := feature.copies[path]) and copy not in codebase.files]
        there = [copy for path in own if (copy := feature.copies[path]) and copy in codebase.files]
        what = f"{feature.name}'s {counted(len(own), 'test file' if is_test else 'file')}"
        if there and not is_test:
            yield Step(action=f"Read what {feature.new_name} already has, before adding to it.", paths=there)
        if own and not (there and not new):
            yield Step(action=f"Copy {what} for {feature.new_name or 'the new feature'}.", paths=own, new_paths=new)
        if not is_test:
            migrated = [site for site, _ in feature.sites if role_of(site.path) == "migration"]
            yield from (
                _migration(migrated[-1].path, feature.new_name, f"{feature.name} needed one", codebase, migrated[-1])
                if migrated
                else ()
            )
            yield from _sites(feature.sites, feature.name)


def add_field(focus: Focus, field: NewField, codebase: Codebase) -> Iterator[Step]:
    owner = code(field.owner.name)
    beside = f", beside {code(field.peer.name)}" if field.peer else ""
    place = codebase.evidence(field.path, (field.peer or field.owner).line)
    yield Step(action=f'Add "{focus.task.thing}" to {owner}{beside}.', paths=[field.path], evidence=[place])
    name = re.sub(r"(?i)\s+(field|column|attribute|property)$", "", focus.task.thing)
    yield from _migration(field.path, f"{field.owner.name} {name}", f"if {owner} is stored", codebase)
    if field.peer:
        yield from _sites(
            [each for each in field.sites if each[0].path != field.path or each[1] > 1], code(field.peer.name)
        )
    covered = {field.path, *(site.path for site, _ in field.sites)}
    rest = [match for match in focus.matches if match.path not in covered and match.file.evidence]
    if rest:
        yield Step(
            action=f"Carry it through the other code for {owner}.",
            paths=[match.path for match in rest],
            evidence=[match.file.evidence for match in rest if match.file.evidence],
        )


def cover_routes(focus: Focus, codebase: Codebase) -> Iterator[Step]:
    thing = focus.task.thing or "the change"
    applied_in = {user.path for each in focus.applied for user in each.users}
    in_place = [(each, user) for each in focus.existing for user in each.users if user.path in applied_in]
    # Registered in the same central list as the model, it covers the routes already.
    for mechanism, user in [pair for pair in in_place if pair[1].use.kind == "read"][:1]:
        yield Step(
            action=f"{code(mechanism.symbol.qualified)} is already registered beside {code(focus.applied[0].symbol.name)}. "
            f"Check whether it is the {thing} that you want, and change it there before adding another.",
            paths=[mechanism.path, user.path],
            evidence=[
                codebase.evidence(mechanism.path, mechanism.symbol.line),
                codebase.evidence(user.path, user.use.line),
            ],
        )
        return
    for mechanism in focus.existing[:1]:
        shown = [codebase.evidence(user.path, user.use.line) for user in mechanism.users[:1]]
        yield Step(
            action=f"Build {thing} on {code(mechanism.symbol.qualified)}, which the repository already has.",
            paths=[mechanism.path],
            evidence=[codebase.evidence(mechanism.path, mechanism.symbol.line), *shown],
        )
    remaining = focus.endpoints
    if focus.applied:
        names = listed(code(each.symbol.name) for each in focus.applied)
        home = focus.applied[0].path
        definitions = [codebase.evidence(home, each.symbol.line) for each in focus.applied]
        yield Step(
            action=f"Write the check for {thing} beside {names}, in the same form.", paths=[home], evidence=definitions
        )
        users = sorted({(user.path, user.use.line) for each in focus.applied for user in each.users})
        remaining = [each for each in focus.endpoints if not _passes_through(each, focus, codebase)]
        covers = f"{len(focus.endpoints) - len(remaining)} of the {counted(len(focus.endpoints), 'route')}"
        yield Step(
            action=f"Apply it in the {counted(len(users), 'place')} where {names} {'is' if len(focus.applied) == 1 else 'are'} applied, which covers {covers}.",
            paths=list(dict.fromkeys(path for path, _ in users)),
            evidence=[codebase.evidence(path, line) for path, line in users],
        )
    if remaining:
        shown_as = listed((code(each.handler.name if each.handler else describe_route(each)) for each in remaining), 5)
        which = (
            f"the other {counted(len(remaining), 'route')} separately"
            if focus.applied
            else counted(len(remaining), "route")
        )
        places = [(each.handler_path, (each.handler or each.route).line) for each in remaining]
        yield Step(
            action=f"Cover {which}: {shown_as}.",
            paths=list(dict.fromkeys(path for path, _ in places)),
            evidence=list(dict.fromkeys(codebase.evidence(path, line) for path, line in places)),
        )


def _passes_through(endpoint: Endpoint, focus: Focus, codebase: Codebase) -> bool:
    """Whether the model's check is on the handler, on a function that it hands over to, or around the whole router."""
    facts = codebase.facts(endpoint.handler_path)
    span = endpoint.handler or endpoint.route
    handed_to = {use.name for use in facts.uses if use.kind == "call" and span.line <= use.line <= span.end}
    routes = codebase.facts(endpoint.path).routes
    route_files = {path for each in focus.endpoints for path in (each.path, each.handler_path)}
    for path, use in (user for each in focus.applied for user in each.users):
        holder = codebase.facts(path).holder(use)
        if path == endpoint.handler_path and holder and (holder == endpoint.handler or holder.name in handed_to):
            return True
        if path == endpoint.path:
            on_route = [route for route in routes if route.line <= use.line <= route.end]
            has_routes = holder is None or any(holder.line <= route.line <= holder.end for route in routes)
            if endpoint.route in on_route or (not on_route and has_routes):
                return True
        if path not in route_files and use.kind == "read" and not codebase.facts(path).routes:
            return True
    return False


def _sites(sites: list[tuple[Evidence, int]], name: str) -> Iterator[Step]:
    for roles, action in _SITE_ACTIONS.items():
        places = [site for site, _ in sorted(sites, key=lambda each: -each[1]) if role_of(site.path) in roles]
        places = [
            site for site in places if "change" not in posixpath.basename(site.path).lower() or roles[0] == "source"
        ]
        if places:
            yield Step(action=action.format(name=name) + ".", paths=[site.path for site in places], evidence=places)
    translated = [site for site, _ in sites if role_of(site.path) == "translation"]
    english = [site for site in translated if "en" in words.parts(site.path)] or translated
    if english:
        others = (
            f" {counted(len(translated) - 1, 'other translation file')} name it too." if len(translated) > 1 else ""
        )
        yield Step(
            action=f"Add its strings beside those of {name}.{others}", paths=[english[0].path], evidence=english[:1]
        )


def _migration(near: str, name: str, why: str, codebase: Codebase, like: Evidence | None = None) -> Iterator[Step]:
    migrations = [
        p for p in codebase.paths("migration") if codebase.text(p).strip() and (family_of(p) or p.endswith(".sql"))
    ]
    if not migrations:
        return
    closest = max(len(posixpath.commonpath([near, path])) for path in migrations)
    nearby = [path for path in migrations if len(posixpath.commonpath([near, path])) == closest]
    numbered = [path for path in nearby if posixpath.basename(path)[0].isdigit()]
    latest = max(numbered or nearby, key=lambda path: posixpath.basename(path) if numbered else path)
    counter = re.match(r"(\d{3,4})_(?!\d\d_).*(\.\w+)$", posixpath.basename(latest))
    if counter:
        number = str(int(counter[1]) + 1).zfill(len(counter[1]))
        new = [posixpath.join(posixpath.dirname(latest), f"{number}_{'_'.join(words.parts(name))}{counter[2]}")]
    else:
        new = []
    where = "at the end of the list" if len(nearby) == 1 and not numbered else "after the latest"
    yield Step(
        action=f"Add a migration {where} ({why}).",
        paths=[latest],
        new_paths=new,
        evidence=[like] if like and like.path == latest else [],
    )
