"""The services that a repository's `.proto` files declare."""

import re
from collections import defaultdict
from typing import NamedTuple

from ..program import Program

_COMMENT = re.compile(r"//.*")
_DECLARATION = re.compile(r"\b(package|service|rpc)\s+([\w.]+)\s*[;{(]")


class RemoteService(NamedTuple):
    # With its package.
    name: str
    # Without case or underscores, in which generated code may differ.
    methods: set[str]

    def has(self, method: str) -> bool:
        return _plain(method) in self.methods


def remote_service(program: Program, name: str, methods: list[str]) -> RemoteService | None:
    """Several packages may declare a name. Then it is the service that has the most of some methods."""
    namesakes = program.remembered(RemoteService, lambda: _declared(program)).get(_plain(name), [])
    return max(namesakes, key=lambda service: sum(map(service.has, methods)), default=None)


def _declared(program: Program) -> dict[str, list[RemoteService]]:
    found = defaultdict[str, list[RemoteService]](list)
    for path in (path for path in program.files if path.endswith(".proto")):
        package, methods = "", set[str]()
        for keyword, name in _DECLARATION.findall(_COMMENT.sub("", program.text(path))):
            if keyword == "package":
                package = f"{name}."
            elif keyword == "service":
                methods = set[str]()
                found[_plain(name)].append(RemoteService(package + name, methods))
            else:
                methods.add(_plain(name))
    return found


def _plain(name: str) -> str:
    return name.replace("_", "").lower()
