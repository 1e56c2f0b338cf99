"""MCP servers: those in the user's settings, and those of a repository, which the user has to approve."""

import hashlib
import json
import os
import re
import shlex
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock
from pydantic import BaseModel

from .credentials import VARIABLE, Section, hidden, hidden_arguments, hidden_values, shortened, without_echoes
from .documents import FORMAT_VERSION, read_table, table_at, validate
from .errors import InputError
from .home import Home, private_folder, write_atomically
from .settings import ServerDefinition, Settings

FILE = ".mcp.json"


@dataclass(frozen=True)
class ToolServer:
    name: str
    definition: ServerDefinition
    root: Path
    from_repository: bool

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.definition.model_dump_json(exclude_defaults=True).encode()).hexdigest()

    @property
    def described(self) -> str:
        """All that approving it allows, less credentials. Variables are unexpanded, to show which ones it is given."""
        given = self.definition
        if given.command:
            env = hidden_values(given.env, "env")
            settings = "".join(f"{name}={shlex.quote(shortened(value))} " for name, value in env.items())
            return f"runs {settings}{shlex.join(map(shortened, hidden_arguments([given.command, *given.args])))}"
        headers = {name: shortened(value) for name, value in hidden_values(given.headers, "headers").items()}
        sent = f" with the headers {json.dumps(headers)}" if headers else ""
        return f"connects to {shortened(hidden(given.url))}{sent}"

    def without_credentials(self, said: str) -> str:
        """For what the server, or the library that calls it, says of a failure. Either may repeat what it was given."""
        given = self.definition
        written = [given.url, given.command, *given.args, *given.env.values(), *given.headers.values()]
        words = list(map(self.expand, [given.url, given.command, *given.args]))
        pairs = list(zip(words, hidden_arguments(words), strict=True))
        variables = {found[1]: self.expand(found[0]) for text in written for found in VARIABLE.finditer(text)}
        tables: tuple[tuple[dict[str, str], Section], ...] = ((given.env, "env"), (given.headers, "headers"))
        for table, section in tables:
            pairs += [(value := self.expand(text), hidden(value, name, section)) for name, text in table.items()]
        pairs += [(value, hidden(value, name, "env")) for name, value in variables.items()]
        return without_echoes(said, pairs)

    def expand(self, text: str) -> str:
        variables = dict(os.environ) | {"CLAUDE_PROJECT_DIR": str(self.root), "HYBRIDFLOW_REPO": str(self.root)}

        def value(found: re.Match[str]) -> str:
            if found[2] is None and found[1] not in variables:
                raise InputError(f"The server {self.name!r} needs the variable {found[1]}. Set it.")
            return variables.get(found[1]) or found[2] or ""

        return VARIABLE.sub(value, text)


def server_names(settings: Settings, root: Path) -> list[str]:
    table = read_table(root / FILE) if (root / FILE).is_file() else {}
    if table and "mcpServers" not in table:
        raise InputError(f'{root / FILE} has no "mcpServers". Put the servers under that name.')
    return sorted({*settings.mcp_servers, *table_at(table, "mcpServers")})


def known_servers(settings: Settings, root: Path) -> tuple[list[str], str | None]:
    """For those who can do without a broken file: the names that could be read, and what is wrong with the rest."""
    try:
        return server_names(settings, root), None
    except InputError as error:
        return sorted(settings.mcp_servers), str(error)


def find_server(name: str, settings: Settings, root: Path) -> ToolServer:
    """`name` is one of `server_names`. A repository cannot take over a name of the user's."""
    if name in settings.mcp_servers:
        return ToolServer(name, settings.mcp_servers[name], root, from_repository=False)
    given = table_at(table_at(read_table(root / FILE), "mcpServers"), name)
    # The file is another program's, so a `schema` in it is not ours.
    given.pop("schema", None)
    return ToolServer(name, validate(ServerDefinition, given, f"{root / FILE}: {name}"), root, from_repository=True)


class _Approvals(BaseModel):
    # By repository and then by name: the digest of the definition that was approved.
    approved: dict[str, dict[str, str]] = {}


def is_approved(server: ToolServer, home: Home) -> bool:
    approved = _approvals(home).approved.get(str(server.root), {})
    return not server.from_repository or approved.get(server.name) == server.digest


def set_approval(home: Home, root: Path, name: str, digest: str | None) -> None:
    with FileLock(private_folder(home.data) / "approvals.lock"):
        stored = _approvals(home)
        others = {other: value for other, value in stored.approved.get(str(root), {}).items() if other != name}
        stored.approved[str(root)] = others | ({name: digest} if digest else {})
        write_atomically(_file(home), json.dumps({"schema": FORMAT_VERSION, **stored.model_dump()}, indent=2) + "\n")


def _file(home: Home) -> Path:
    return home.data / "approvals.json"


def _approvals(home: Home) -> _Approvals:
    return validate(_Approvals, read_table(_file(home)), _file(home)) if _file(home).is_file() else _Approvals()
