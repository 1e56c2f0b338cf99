"""An assistant's tools: what each is for, and which of them an agent's header grants."""

import re
from dataclasses import dataclass
from typing import Literal

from ...config.assistant import Definition, Entry

Kind = Literal["file_operations", "data_processing", "api_calls", "system_operations"]

ORCHESTRATING = frozenset({"Agent", "Skill", "SlashCommand", "AskUserQuestion", "Workflow"})
# These keep track of work, find tools, set the time and place of work, or report on it. They are on orchestration's
# side of the score, but a worker may have them too.
BOOKKEEPING = frozenset(
    """TodoWrite TodoRead TaskCreate TaskGet TaskList TaskUpdate TaskOutput TaskStop TeamCreate TeamDelete SendMessage
    EnterPlanMode ExitPlanMode BashOutput KillBash KillShell ToolSearch WaitForMcpServers ListMcpResourcesTool
    ListAgents CronCreate CronDelete CronList ScheduleWakeup RemoteTrigger EnterWorktree ExitWorktree PushNotification
    ReportFindings SendUserFile EndConversation""".split()
)
READING = frozenset({"Read", "NotebookRead", "Glob", "Grep", "LS", "LSP"})
WRITING = frozenset({"Write", "Edit", "MultiEdit", "NotebookEdit"})
_WEB = frozenset({"WebFetch", "WebSearch", "ReadMcpResourceTool"})
KNOWN = ORCHESTRATING | BOOKKEEPING | READING | WRITING | _WEB | {"Task", "Bash", "PowerShell"}

_BY_LOWER_CASE = {name.lower(): name for name in KNOWN}
_BRACKETS = re.compile(r"\((?:[^()]|\([^()]*\))*\)")
_NAME = re.compile(r"[A-Za-z][\w.*-]*|\*")


def identity(tool: str) -> str:
    """`Task` is the old name of `Agent`."""
    return "Agent" if tool == "Task" else tool


def executes(tool: str) -> bool:
    """An unknown tool counts as executing."""
    return identity(tool) not in ORCHESTRATING | BOOKKEEPING


def kind_of(tool: str) -> Kind:
    if tool in READING | WRITING:
        return "file_operations"
    return "api_calls" if tool in _WEB or tool.startswith("mcp__") else "system_operations"


@dataclass(frozen=True)
class Grants:
    # The line of each tool. None for an agent that inherits all.
    declared: dict[str, int] | None
    denied: frozenset[str]

    @classmethod
    def of(cls, agent: Definition) -> "Grants":
        # `Bash(rm:*)` takes away some commands and leaves the tool.
        denied = frozenset(map(identity, _names(agent.entries.get("disallowedTools"), whole_only=True)))
        entry = agent.entries.get("tools")
        names = _names(entry)
        if not (entry and (names or "[" in entry.text)) or names.keys() & {"*", "all", "All", "inherit", "null"}:
            return cls(None, denied)
        return cls({name: line for name, line in names.items() if identity(name) not in denied}, denied)

    def allow(self, tool: str) -> bool:
        is_declared = self.declared is None or identity(tool) in map(identity, self.declared)
        return is_declared and identity(tool) not in self.denied


def _names(entry: Entry | None, *, whole_only: bool = False) -> dict[str, int]:
    if entry is None:
        return {}
    text = _BRACKETS.sub(lambda found: "(" + "\n" * found[0].count("\n"), entry.text)
    names: dict[str, int] = {}
    for number, line in enumerate(text.split("\n"), start=entry.line):
        for found in _NAME.finditer(line.partition("#")[0]):
            is_part = line.startswith("(", found.end())
            is_off = re.match(r"\s*:\s*false", line[found.end() :])
            if found[0] not in ("true", "false") and not is_off and not (whole_only and is_part):
                names.setdefault(_BY_LOWER_CASE.get(found[0].lower(), found[0]), number)
    return names
