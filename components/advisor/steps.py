"""The steps that a session takes, without the looking around between them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from .events import HISTORY, Event, Session

# Each stage, by the programs, subcommands and scripts' names that do it.
_STAGES = {
    "lint": "lint linter linting eslint ruff flake8 pylint clippy golangci rubocop phpcs vet",
    "format": "format fmt prettier black gofmt",
    "typecheck": "typecheck tsc mypy pyright phpstan",
    "test": "test tests pytest jest vitest phpunit rspec tox unittest",
    "build": "build compile package",
    "migrate": "migrate migration migrations",
    "deploy": "deploy",
    "publish": "publish release",
    "commit": "commit",
    "install": "install",
}
_STAGE_OF = {word: stage for stage, names in _STAGES.items() for word in names.split()}
# Whole commands whose last word alone would mislead.
_PHRASES = dict.fromkeys(
    ("kubectl apply", "helm upgrade", "helm install", "terraform apply", "pulumi up"), "deploy"
) | {"npm ci": "install", "twine upload": "publish", "docker push": "publish"}
_LOOKING = frozenset(
    """ls cat cd pwd echo printf grep rg find fd head tail wc sed awk less tree which sleep mkdir rm cp mv touch
    diff export source true test chmod uniq xargs tr cut stat du kill ps lsof sort jq for if while do done then
    fi else set date env""".split()
)
_LOOKING_SUBCOMMANDS = frozenset(
    "status diff log show add branch blame stash get describe logs ps list view search".split()
)
_LAUNCHERS = frozenset("sudo time npx bunx uvx bash sh python python3 node -m run exec uv poetry pipenv".split())
# Subcommands that have subcommands of their own.
_GROUPS = frozenset("compose pr issue workflow worktree manage.py artisan rails".split())
_SUBCOMMAND = re.compile(r"[a-z][\w:-]*(?:\.(?!(?:py|js|ts|sh|json|ya?ml|md|txt|toml)$)[\w.]+)?")
_HOUSEKEEPING = frozenset(
    "clear compact help model cost init resume exit status config login context mcp memory".split()
)
_QUOTED = re.compile(r"""'[^']*'|"(?:[^"\\]|\\.)*\"""", re.DOTALL)
_COMMAND = re.compile(r"""(?:'[^']*'|"(?:[^"\\]|\\.)*"|\\\n|(?<!&)&(?!&)|[^;&\n])+""")
_HERE_DOCUMENT = re.compile(r"<<-?\s*['\"]?(\w+)['\"]?.*?(?:^\s*\1$|\Z)", re.DOTALL | re.MULTILINE)
# Where its output went, and a commit's message.
_INCIDENTAL = re.compile(r"\s*(?:2>&1|2>/dev/null|\|\s*(?:head|tail)\b.*|(?<=git commit) .*)", re.DOTALL)
_ASKED = re.compile(r"(?:(?:please|now|first|finally|then|and) )*(?:run |do )?(?:the |a |all )*(\w+)(?: \w+){0,3}")


class Step(NamedTuple):
    # Such as `lint`, `git tag` or `/review`.
    name: str
    # As it was run or asked for.
    text: str
    event: Event


def steps_of(session: Session) -> list[Step]:
    """A step that is taken again at once is one step."""
    found: list[Step] = []
    for event in session:
        for name, text in _named(event):
            if not found or found[-1].name != name:
                found.append(Step(name, text, event))
    return found


def _named(event: Event) -> Iterator[tuple[str, str]]:
    if event.kind == "skill":
        name = "".join(event.text.lstrip("/").split()[:1])
        if name and name not in _HOUSEKEEPING:
            yield f"/{name}", f"/{name}"
    elif event.kind == "shell":
        for command in _COMMAND.findall(_HERE_DOCUMENT.sub("", event.text)):
            if name := name_of(command):
                yield name, _INCIDENTAL.sub("", command).strip()
    elif event.kind == "prompt" and event.place.source == HISTORY:
        # The history has no tool calls, so there a step is asked for in words.
        clauses = [
            clause.strip(" .!") for clause in re.split(r",|;|\n|->|\N{RIGHTWARDS ARROW}| and | then ", event.text)
        ]
        asked = [(_ASKED.fullmatch(clause.lower()), clause) for clause in clauses if clause]
        yield from ((_STAGE_OF[found[1]], clause) for found, clause in asked if found and found[1] in _STAGE_OF)


def name_of(command: str) -> str | None:
    """Return None for a command that only looks around."""
    given = _QUOTED.sub("", command).partition("|")[0].split()
    if not given or given[0].startswith("#") or "--help" in given or "--version" in given:
        return None
    parts = [word for word in given if not re.match(r"\w+=|-(?!m$)", word) and word not in _LAUNCHERS]
    parts[:1] = [part.rpartition("/")[2] for part in parts[:1]]
    if not parts or parts[0] in _LOOKING or not re.fullmatch(r"[\w.:-]+", parts[0]) or {"-c", "-e"} & set(given[1:2]):
        return None
    head = parts[:1]
    # What follows a script, or a program that does one thing, is its argument.
    takes_one = parts[0] == "ruff" or not ("." in parts[0] or parts[0] in _STAGE_OF)
    for part in parts[1:3]:
        if not ((takes_one and len(head) == 1) or head[-1] in _GROUPS) or not (
            part in _GROUPS or _SUBCOMMAND.fullmatch(part)
        ):
            break
        head.append(part)
    if len(head) > 1 and head[-1] in _LOOKING_SUBCOMMANDS:
        return None
    said = (word for part in reversed(head) for word in re.findall(r"[a-z0-9]+", part.replace("type-check", "tsc")))
    return _PHRASES.get(" ".join(head)) or next((_STAGE_OF[word] for word in said if word in _STAGE_OF), " ".join(head))
