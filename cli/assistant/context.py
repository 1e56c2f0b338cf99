"""What the hook tells the assistant about a prompt. It states facts, since orders from a hook are distrusted."""

from pathlib import Path

from ...agents.core import stored
from ...codebase.search.matches import File, Match, search
from ...components.advisor import history
from ...config.models import choose_model
from ...config.wording import code, listed
from ...reports.outline import printable
from ...reports.routes import lead_line, route_line
from ...routing.commands import extract_command
from ...routing.follow_ups import with_last_subject
from ...routing.kinds import likeliest, odds
from ...routing.orders import Order
from ...routing.overrides import Overrides
from ...routing.reading import Reading, read_request
from ...routing.router import Lookups, Route, decide, surroundings
from ...routing.specialists import conversation
from ...routing.speech import Utterance
from ...routing.workspace import Workspace
from . import SERVER_NAME
from .call import Call

# Claude Code takes no more.
MOST_CHARACTERS = 10_000
_FILES = 6
_LONGEST_LINE = 600


def gather(call: Call, root: Path) -> None:
    prompt, workspace = call.prompt, Workspace.open(root)
    codebase = workspace.codebase
    if workspace.settings.advisor_history:
        history.add(history.folder_of(workspace.home, root), prompt, call.session)
    # The assistant has commands of its own.
    if prompt.startswith("/") and extract_command(prompt):
        return
    call.is_cold = not codebase.is_indexed
    order = with_last_subject(Order(prompt, Overrides()), prompt, codebase)
    # With no index, only the prompt's own words can be read.
    reading = Reading(kind=likeliest(odds(Utterance(prompt)))) if call.is_cold else read_request(order.task, codebase)
    route = decide(order, workspace, Lookups(reading, surroundings(prompt, workspace)))
    conversation.remember(codebase, prompt, route.leaders, route.mentioned, route.topic)
    if route.path == "simple":
        return
    # This much is said even if the rest comes too late.
    call.context = _text(route, ["The index is being built, so there are no likely files yet."])
    if not call.is_cold:
        call.context = _text(
            route, _cached_brief(prompt, route, workspace) or _files(search(codebase, route.task, _FILES))
        )


def _cached_brief(prompt: str, route: Route, workspace: Workspace) -> list[str]:
    choices = dict.fromkeys([choose_model(workspace.settings, None), None])
    keys = (stored.answer_key(prompt, route, route.agents, workspace, choice) for choice in choices)
    key = next(filter(workspace.codebase.caches.results.has, keys), None)
    if key is None:
        return []
    # Most prompts are new, and need not wait for these.
    from ...reports.brief import brief_outline
    from ...reports.terminal import to_text

    brief = stored.read_brief(key, workspace)
    text = to_text(brief_outline(brief)).splitlines() if brief else []
    return ["This task was researched before, on these same files:", "", *text] if brief else []


def _files(matches: list[Match]) -> list[str]:
    def line(file: File) -> str:
        names = listed(code(symbol.name) for symbol in file.symbols)
        return f"- {code(file.evidence.place if file.evidence else file.path)} {names or file.reason}"

    return ["Likely files, best first:", *(line(match.file) for match in matches)] if matches else []


def _text(route: Route, details: list[str]) -> str:
    agents = listed((name.title() for name in route.agents), len(route.agents))
    optional = " At this score that is optional." if route.path == "moderate" else ""
    lines = [
        f"hybridflow scored this prompt against the repository. {route_line(route)}",
        *([lead_line(route)] if route.leaders else []),
        f"The MCP tool `mcp__{SERVER_NAME}__ask`, given the prompt as it is, returns the full research by {agents}, "
        f"with a line of code for each claim.{optional}",
        *details,
    ]
    text = "\n".join(printable(line[:_LONGEST_LINE]) for line in lines)
    return text if len(text) <= MOST_CHARACTERS else text[:MOST_CHARACTERS].rpartition("\n")[0]
