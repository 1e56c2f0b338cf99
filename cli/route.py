"""`route`. It imports no agent, so that it starts quickly."""

from ..config.prompts import clean_prompt
from ..reports.routes import route_outline
from ..routing.overrides import Overrides
from ..routing.router import choose_route
from ..routing.workspace import Workspace
from .options import Format, Prompt, Repo, Risks
from .terminal import Activity, complain, print_json, print_outline, read_prompt


def route(prompt: Prompt, /, *, repo: Repo = None, format: Format = "text", risk: Risks = None) -> None:
    """Explain which path and agents a task would get. Nothing runs."""
    text = clean_prompt(read_prompt(prompt))
    with Activity() as activity:
        workspace = Workspace.open(repo, activity, processes=True)
        chosen = choose_route(text, workspace, Overrides(risks=tuple(risk or ())))
    for note in workspace.settings.notes:
        complain(note)
    if format == "json":
        print_json(chosen)
    else:
        print_outline(route_outline(chosen))
