"""The commands in a block of shell, and the kind of work that each does."""

import re
from collections.abc import Iterator, Sequence

from .tools import Kind

_KINDS: dict[Kind, Sequence[str]] = {
    "api_calls": "curl wget http gh glab aws gcloud az ssh scp".split(),
    "data_processing": "jq yq xmllint csvcut sort uniq cut tr base64 sqlite3 psql".split(),
    "file_operations": "cat cp mv rm mkdir touch tee chmod ln ls head tail tar".split(),
    "system_operations": """grep rg awk sed find xargs git npm npx yarn pnpm pip uv python python3 node bash sh make
        docker kubectl helm terraform pytest cargo""".split(),
}
_KIND_OF: dict[str, Kind] = {name: kind for kind, names in _KINDS.items() for name in names}
_NO_WORK = frozenset(
    """echo printf exit return export local set cd pwd true false fi done esac for case in function continue break read
    shift sleep test date declare unset dirname basename then else do claude""".split()
)
_BEFORE = re.compile(r"\s*(?:(?:if|then|elif|else|do|while|until|sudo|time|!|\$)\s+|\w+=\S*\s+(?![-+*/=]))*")
_PROGRAM = re.compile(r"[a-z][\w.+-]*(?=\s|$)|[\w.${}~/-]+\.(?:sh|py|js)\b|\{\{\w+\}\}")
_QUOTED = re.compile(r"""'[^']*'|"(?:[^"\\]|\\.)*"|(?:^|\s)#.*""", re.DOTALL)
_CASE_LABEL = re.compile(r"^\s*[\w|*-]+\)")
_HERE_DOCUMENT = re.compile(r"(?<!<)<<-?\s*['\"]?(\w+)")


def is_known(program: str) -> bool:
    return program in _KIND_OF or program.endswith((".sh", ".py", ".js"))


def kind_of(program: str) -> Kind:
    return _KIND_OF.get(program, "system_operations")


def programs(lines: list[str]) -> Iterator[tuple[int, str]]:
    """Yield the position of each command's first line, with each program that the command runs."""
    start, command, until = 0, "", None
    for at, line in enumerate(lines):
        if until is not None:
            until = None if line.strip() == until else until
            continue
        if not command and (not line.strip() or line.lstrip().startswith(("#", "//"))):
            continue
        start, command = start if command else at, f"{command} {line.strip()}"
        bare = _QUOTED.sub(_unquoted, command)
        # An apostrophe in a sentence opens no string.
        is_open = '"' in bare or bool(re.search(r"(?<!\w)'", bare))
        if (command.endswith("\\") or is_open) and at + 1 < len(lines) and at - start < 30:
            command = command.removesuffix("\\")
            continue
        if here := _HERE_DOCUMENT.search(command):
            until = here[1]
        command = ""
        for part in re.split(r"\|\|?|&&|;|\$\((?!\()", _CASE_LABEL.sub("", bare)):
            rest = part[len(before[0]) :] if (before := _BEFORE.match(part)) else part
            found = _PROGRAM.match(rest.replace(")", " "))
            if found and found[0] not in _NO_WORK and not rest[found.end() :].lstrip().startswith("="):
                yield start, found[0].rpartition("/")[2]


def _unquoted(found: re.Match[str]) -> str:
    """Replace a string with a placeholder, keeping a script that it names and any `$(command)` in it."""
    if not found[0].startswith('"'):
        return "_" if found[0].startswith("'") else ""
    inner = found[0][1:-1]
    return inner if re.fullmatch(r"[\w.${}~/-]+\.sh", inner) else "_" + "".join(re.findall(r"\$\(\w+", inner)[:3])
