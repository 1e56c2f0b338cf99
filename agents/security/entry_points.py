"""The parameters that a caller fills, as far as only the table of entry points can tell.

A remote procedure, a resolver or an action looks like any other function in its own file.
"""

from collections import defaultdict
from collections.abc import Iterator

from pydantic import TypeAdapter

from ...cache.keys import key
from ...codebase.codebase import Codebase
from ...codebase.dataflow.signatures import type_name
from ...codebase.files.families import family_of
from ...codebase.syntax import ir
from ...codebase.web.application import Application, Applications
from ...codebase.web.routes import MountedRoute
from ...config.version import fingerprint
from .knowledge import Knowledge, knowledge
from .origins import Filled, is_request

_CALLED_BY_CLIENTS = ("procedure", "resolver", "event")
_STORED = TypeAdapter(dict[str, list[Filled]])


def filled_parameters(codebase: Codebase, families: set[str]) -> dict[str, list[Filled]]:
    """By file. A handler may be registered in any file of its language."""
    paths = [path for path in codebase.paths("source") if family_of(path) in families]
    name = key(
        "filled parameters",
        paths=paths,
        files=codebase.snapshot.digest,
        packs=codebase.packs.digest,
        version=fingerprint("agents", "codebase", "config"),
    )
    return codebase.caches.facts.get_or_compute(
        name if codebase.uses_cache else None,
        _STORED,
        lambda: _filled_parameters(codebase, paths),
        keep=lambda _: codebase.is_whole,
    )


def _filled_parameters(codebase: Codebase, paths: list[str]) -> dict[str, list[Filled]]:
    found = defaultdict[str, set[Filled]](set)
    for family, application in Applications(codebase, paths).items():
        known = knowledge(codebase.packs, family)
        for route in application.routes.entry_points:
            is_wanted = route.kind in _CALLED_BY_CLIENTS or (route.kind == "route" and known.url_parameters)
            if is_wanted and route.code:
                found[route.code[0]].update(_filled(known, application, route, route.code))
    return {path: sorted(filled) for path, filled in found.items() if filled}


def _filled(
    known: Knowledge, application: Application, route: MountedRoute, code: tuple[str, int, int]
) -> Iterator[Filled]:
    # A route's own decorator is seen without the table, and a method of a view may be given a part of the URL.
    if route.kind == "route" and not route.action:
        return
    function = application.trees.definition(*code)
    if not isinstance(function, ir.Function):
        return
    if route.kind == "route" and any(is_request(known, parameter) for parameter in function.parameters):
        return
    inputs = application.inputs(route)
    for parameter in function.parameters:
        if parameter.name in inputs and not _is_context(known, route, function, parameter):
            yield Filled(function.line, parameter.name, route.kind == "route")


def _is_context(known: Knowledge, route: MountedRoute, function: ir.Function, parameter: ir.Parameter) -> bool:
    """Whether the framework fills it with something of its own. An annotation says for itself what it binds."""
    if any(isinstance(extra, ir.Call) for extra in parameter.extras) or (parameter.keys and parameter.position > 1):
        return True
    # A resolver that is no method is first given the record whose field it works out.
    is_parent = route.kind == "resolver" and parameter.position == 0 and not function.receiver
    names = (*(parameter.keys[:1] or [parameter.name]), type_name(parameter.type))
    return is_parent or any(known.is_a("context", name) for name in names if name)
