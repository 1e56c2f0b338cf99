"""What becomes of a run when one of its agents fails."""

from ..agents.core.results import AgentRun
from ..agents.runner import failed_run
from ..config.agents import AgentName
from ..config.errors import HybridflowError, InputError
from ..config.faults import log


def agent_failure(name: AgentName, error: Exception, seconds: float, budget: float) -> AgentRun:
    """The other agents still answer, unless the input is at fault."""
    if isinstance(error, InputError):
        raise error
    run = failed_run(name, error, seconds, budget)
    if isinstance(error, TimeoutError):
        return run
    cause = str(error) if isinstance(error, HybridflowError) else f"{(run.error or '').rstrip('.')}. {log(error)}"
    return run.model_copy(update={"error": cause})
