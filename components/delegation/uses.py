"""The places where an agent's body uses a tool."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from ...config.assistant import Definition
from . import shell, tools
from .passages import Passage, passages
from .tools import Grants, Kind

_LONGEST_LINE = 2000
_SHELLS = ("bash", "sh", "shell", "zsh", "console")
_TOOL = rf"\b(?:{'|'.join(sorted(tools.KNOWN))}|mcp__\w+)\b"
_MARK = r"[`*]{0,3}"
_SEVERAL = rf"{_MARK}{_TOOL}{_MARK}(?:(?:, (?:and |or )?|/| and | or ){_MARK}{_TOOL}{_MARK}){{0,9}}"
# As in "the Read tool" and "use Grep to". In "use Write Ahead Logging" and "Use Agent SDK" the name is a word.
_NAMED = re.compile(
    rf"{_SEVERAL} [Tt]ools?\b|\b(?i:use|using|call|invoke|via|with) (?:the )?{_SEVERAL}"
    r"(?= (?:to|for|on|only|when|if|with|and|then)\b|[.,:;)]| \(|$)"
)
_CALL = re.compile(rf"(?<![\w.])({_TOOL})\(")
_NEGATION = re.compile(
    r"\N{CROSS MARK}|\b(?:never|not|no|don't|doesn't|cannot|can't|without|avoid|instead of|rather than)\b",
    re.IGNORECASE,
)
_CLAUSES = re.compile(r"(?<=[\w`*)])[.;!] +|,? (?:and then|then|but) ")
_OPENING = re.compile(
    r"[\s>*+#\d.)\N{WHITE HEAVY CHECK MARK}-]*(?:[^:`\N{EM DASH}]{1,40}?(?:\*\*:|:\*\*|\*\* [\N{EM DASH}-]) +)?\**"
    r"(?:(?:always|first|then|next|finally|you must|you will|must),? )*",
    re.IGNORECASE,
)
_FILE = r"[\w.{}$<>*/-]*[\w}>*]\.(?:md|jsonl?|ya?ml|toml|txt|csv|log|xml|html|ini|cfg)\b|`[\w.{}$<>-]+/[^` ]*`"
_ON_A_FILE = re.compile(
    r"(?:(?P<Read>read|load|open)|(?P<Write>write|save|create|append|store|log)|(?P<Edit>edit|update|modify))\b"
    rf"[^`]{{0,50}}?[\s`](?P<file>{_FILE})",
    re.IGNORECASE,
)
_RUNS = re.compile(r"(?:run|execute|call)\b[^`]{0,30}`([^`]+)`", re.IGNORECASE)
_PROCESSES = re.compile(
    r"(?i:parse|transform|convert|aggregate|merge|filter|normali[sz]e|deduplicate)\b.{0,40}"
    r"\b(?:(?i:json|yaml|csv|xml)|the (?:data|records|rows))\b"
)
_REQUESTS = re.compile(r"(?:(?i:fetch|call|send|post|download|query)|GET)\b.{0,60}\bhttps?://")
_HANDS_OVER = re.compile(
    r"(?:invoke|call|launch|spawn|dispatch|delegate|use|run)\b(?: (?!(?:from|of|in|and) )[\w`*@:{}'-]+){0,6}? \**"
    r"(?:(?P<Skill>skills?\b|@skill-)|(?P<Agent>(?:sub-?)?agents?\b(?!\.md| [A-Za-z]+(?:ing|tion|s)\b)|@agent-))",
    re.IGNORECASE,
)
# "This agent runs via the Task tool" says how it is started, and is not a use of that tool.
_IS_STARTED = re.compile(r"\b(?:agents?|you|this \w+) (?:execute|run|(?:are|is) \w+ed)s? (?:via|by|through)\b", re.I)
_SLASH = re.compile(r"\s*/[a-z][\w-]*(?::[\w-]+)+(?:\s|$)")
_BY_OTHERS = re.compile(r"\bskills?\b|\b(?:sub-?)?agents?\b(?!\.md)|\bexample\b|\be\.g\.", re.IGNORECASE)
_OWN_STATE = re.compile(r"(?<![a-z])state\w*\.(?:json|ya?ml)|\bstate file|\bSTATE_FILE\b", re.IGNORECASE)
_CONFIGURATION = re.compile(r"(?<![a-z])(?:config(?:uration)?|settings)(?![a-z])", re.IGNORECASE)
_ERROR_LOG = re.compile(r"errors?\.log\b|\berror log|\blog (?:the |any |an )?(?:error|failure)s?\b", re.IGNORECASE)


@dataclass(frozen=True)
class Use:
    line: int
    # Empty for work that the model does by itself.
    tool: str
    # None for orchestration.
    kind: Kind | None
    # The program, where there is one, else the tool.
    operation: str
    passage: Passage
    # Whether the words only suggest the tool.
    is_implied: bool = False
    # Why an orchestrator may do this itself.
    allowed: str = ""


def uses_in(agent: Definition, grants: Grants) -> list[Use]:
    """Words that only suggest a tool count where the agent has it. Otherwise they describe what a skill does."""
    kept: dict[tuple[int, str, Kind | None], Use] = {}
    has_read_configuration = False
    for passage in passages(agent):
        uses = _in_prose(passage) if passage.language is None else _in_code(passage)
        for use in uses:
            # Without the tool, a slash command in the text is one that the user types.
            if use.is_implied and use.tool == "SlashCommand" and grants.declared is None:
                continue
            if use.is_implied and use.kind and passage.is_delegated:
                continue
            if use.is_implied and use.tool and not grants.allow(use.tool):
                others = ["Write", "Edit", "MultiEdit"] if use.tool in tools.WRITING else []
                if use.kind:
                    others.append("Bash")
                if (instead := next(filter(grants.allow, others), None)) is None:
                    continue
                use = replace(use, tool=instead)
            if tools.identity(use.tool) in grants.denied or (use.line, use.tool, use.kind) in kept:
                continue
            text = passage.lines[use.line - passage.line]
            if use.kind in ("file_operations", "data_processing") and _OWN_STATE.search(text):
                use = replace(use, allowed="its own state")
            elif use.kind == "file_operations" and _ERROR_LOG.search(text):
                use = replace(use, allowed="error logging")
            elif use.operation in ("Read", "cat", "jq") and _CONFIGURATION.search(text) and not has_read_configuration:
                use, has_read_configuration = replace(use, allowed="one read of the configuration"), True
            kept[use.line, use.tool, use.kind] = use
    return list(kept.values())


def _of_tool(tool: str, line: int, passage: Passage, *, is_implied: bool = False) -> Use:
    return Use(line, tool, tools.kind_of(tool) if tools.executes(tool) else None, tool, passage, is_implied)


def _of_program(program: str, line: int, passage: Passage, *, is_implied: bool) -> Use:
    return Use(line, "Bash", shell.kind_of(program), program, passage, is_implied)


def _in_code(passage: Passage) -> Iterator[Use]:
    is_shell = passage.language in _SHELLS
    if not is_shell and (passage.language not in ("", "text") or passage.is_shown):
        return
    lines = [line[:_LONGEST_LINE] for line in passage.lines]
    for at, line in enumerate(lines):
        if not line.lstrip().startswith("#") and not _NEGATION.search(line.partition("(")[0]):
            yield from (_of_tool(tool, passage.line + at, passage) for tool in _CALL.findall(line))
        if _SLASH.match(line):
            yield _of_tool("SlashCommand", passage.line + at, passage, is_implied=True)
    for at, program in shell.programs(lines):
        if is_shell or shell.is_known(program):
            yield _of_program(program, passage.line + at, passage, is_implied=not is_shell)


def _in_prose(passage: Passage) -> Iterator[Use]:
    carried = ""
    for number, line in enumerate(passage.lines, start=passage.line):
        clauses = _CLAUSES.split(line[:_LONGEST_LINE])
        for at, clause in enumerate(clauses):
            # A sentence may go on from the line above, and with it a "never".
            before = carried if at == 0 and line.lstrip()[:1].islower() else ""
            if _NEGATION.search(before) or _IS_STARTED.search(clause) or line.lstrip().startswith("|"):
                continue
            said = clause[: denial.start()] if (denial := _NEGATION.search(clause)) else clause
            named = [tool for found in _NAMED.finditer(said) for tool in re.findall(_TOOL, found[0])]
            yield from (_of_tool(tool, number, passage) for tool in named)
            if not before:
                order = said[len(opening[0]) :] if (opening := _OPENING.match(said)) else said
                orders = _ordered(order, number, passage)
                yield from (use for use in orders if not named or use.operation != use.tool)
        carried = "" if line.rstrip().endswith((".", ":")) else clauses[-1]


def _ordered(order: str, line: int, passage: Passage) -> Iterator[Use]:
    """What a sentence that begins with a verb has the agent do."""
    if found := _HANDS_OVER.match(order):
        yield _of_tool("Skill" if found["Skill"] else "Agent", line, passage, is_implied=True)
    elif _BY_OTHERS.search(re.sub(r"`[^`]*`", "", order)):
        return
    elif found := _RUNS.match(order):
        if _SLASH.match(found[1]):
            yield _of_tool("SlashCommand", line, passage, is_implied=True)
        known = (program for _, program in shell.programs([found[1]]) if shell.is_known(program))
        yield from (_of_program(program, line, passage, is_implied=True) for program in known)
    elif found := _ON_A_FILE.match(order):
        yield _of_tool(next(tool for tool in ("Read", "Write", "Edit") if found[tool]), line, passage, is_implied=True)
    elif _REQUESTS.match(order):
        yield _of_tool("WebFetch", line, passage, is_implied=True)
    elif _PROCESSES.match(order) and not re.search(r"\b(?:request|response|input|result)s?\b", order, re.IGNORECASE):
        yield Use(line, "", "data_processing", "", passage, is_implied=True)
