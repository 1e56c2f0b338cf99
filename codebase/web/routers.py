"""What one file's code says about routers: which routes each holds, where it is mounted, and what stands in front.

A *router* holds routes and *layers*, which are what a request passes on its way: middleware, dependencies, wrappers.
A *mount* hangs one router under another, perhaps with a prefix and more layers. So

    api = Router()
    api.use(requireLogin)
    api.get("/notes", listNotes)
    app.use("/v1", api)

gives the router `api`, with the layer `requireLogin`, one route, and a mount on `app` with the prefix `/v1`.
A router that is in another file is only noted by its name, in a *link*, and `linking.py` joins the files.
"""

import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

from ..syntax.lookup import grouped
from .endpoints import Endpoint
from .layers import Layer

# In place of a function's line: the top of the file.
TOP = 0
# The variables that hold what a module gives to an import that names nothing.
DEFAULT_EXPORTS = ("default", "module.exports")
OWN_FIELD = "this."
# The line of a mount that comes after all of its parent's middleware.
LATEST = 10**9


class Mount(NamedTuple):
    parent: "Router"
    path: str
    line: int
    prefix: str = ""
    layers: tuple[Layer, ...] = ()
    replaces_prefix: bool = False
    # Whether the prefix is a key in an object of procedures. For a single one it takes the place of its name.
    is_key: bool = False


# How a router is named: by a variable or a function, as a function that is given the parent, by its module or its
# file's path, as all the plugins of a folder, or as all the controllers of a folder or of the application.
LinkKind = Literal["name", "call", "module", "file", "plugins", "folder", "controllers"]


class Link(NamedTuple):
    """A mount whose router may be in another file."""

    kind: LinkKind
    name: str
    line: int
    mount: Mount
    # A route that is none if its handler turns out to be a router.
    instead_of: "Router | None" = None
    # Which of how many routers that a function is given the parent is.
    rank: tuple[int, int] = (0, 1)
    # The files whose layers hold for their whole folder.
    hooks: tuple[str, ...] = ()
    # Whether the names of subfolders are no part of the URLs.
    is_flat: bool = False


@dataclass(eq=False)
class Router:
    prefix: str = ""
    layers: list[Layer] = field(default_factory=list[Layer])
    mounts: list[Mount] = field(default_factory=list[Mount])
    # The pack that knows its type, if any does.
    pack: str = ""
    # Each registration has a router of its own, for what is chained to it. A group is complete after its body.
    role: Literal["router", "parameter", "list", "route", "complete"] = "router"
    # Its place among its function's parameters.
    position: int = 0
    # For routes that name no URL, no methods or no class of their own.
    url: str | None = None
    methods: list[str] = field(default_factory=list[str])
    controller: str = ""
    namespace: str = ""
    # The selectors of the routes that do not get its prefix.
    unprefixed: tuple[str, ...] = ()
    # That of a controller, which may be empty.
    version: str | None = None
    # The names of outer layers that do not hold in it.
    without: list[str] = field(default_factory=list[str])
    only: list[str] = field(default_factory=list[str])
    skips: list[str] = field(default_factory=list[str])

    def has_action(self, name: str) -> bool:
        return name in self.only if self.only else name not in self.skips

    def layers_at(self, pattern: str) -> list[Layer]:
        """Those that hold for a URL. It is for use once its file has been read."""
        if not self.layers:
            return []
        url = joined(pattern) + "/"
        prefixes = (url[: at + 1] for at, character in enumerate(url) if character == "/")
        return [self.layers[at] for at in sorted(at for prefix in prefixes for at in self._by_prefix.get(prefix, ()))]

    @cached_property
    def _by_prefix(self) -> dict[str, list[int]]:
        return grouped(range(len(self.layers)), lambda at: [joined(self.layers[at].under.rstrip("*"), "/")])


@dataclass
class Wiring:
    endpoints: dict[Endpoint, Router] = field(default_factory=dict[Endpoint, Router])
    # By the line of the function that holds them, and their name. The name "" is for routes without a receiver.
    routers: dict[int, dict[str, Router]] = field(default_factory=dict[int, dict[str, Router]])
    # The names of routers that the file uses and does not make, each with the line of its first use.
    borrowed: dict[str, int] = field(default_factory=dict[str, int])
    controllers: list[Router] = field(default_factory=list[Router])
    # What stands in front of all controllers, and their default version if versions are a part of URLs.
    before_controllers: list[Layer] = field(default_factory=list[Layer])
    version: str | None = None
    links: list[Link] = field(default_factory=list[Link])
    # Names that stand for several layers, and the settings that list some.
    bundles: dict[str, list[Layer]] = field(default_factory=dict[str, list[Layer]])
    settings: dict[str, list[Layer]] = field(default_factory=dict[str, list[Layer]])
    # By class, what its constructor puts in front of its actions.
    own: dict[str, list[Router]] = field(default_factory=dict[str, list[Router]])
    # Whether the file's place is its URL.
    is_placed: bool = False


def joined(*parts: str) -> str:
    """A URL's pattern from its prefixes. Regular expressions lose their anchors."""
    kept = [part for part in (piece.removeprefix("^").removesuffix("$") for piece in parts) if part]
    return re.sub("/{2,}", "/", "/" + "/".join(kept))
