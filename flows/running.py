"""Running a flow for a caller who waits, so that errors reach them as hybridflow's own and not as Prefect's states."""

from functools import wraps
from typing import Any

import httpx
from prefect import Flow, State
from prefect.context import TagsContext
from prefect.exceptions import Abort, ObjectNotFound
from prefect.states import Cancelled, Failed

from ..config.errors import EngineError, HybridflowError
from ..config.faults import unexpected
from ..reports.outline import printable
from ..tasks.showing import stop_holding_back
from .engine import clients, connection
from .engine.server import EngineSilent, ServerSilent


def run_flow(flow: Flow[..., State[Any]], **parameters: object) -> None:
    """`flow` is a copy, as `with_options` makes. An EngineError may come after the flow has done all its work."""
    api_url, body = connection.current_server().api_url, flow.fn
    errors: list[BaseException] = []

    @wraps(body)
    def guarded(*arguments: object, **named: object) -> State[Any]:
        try:
            # The tags are the run's. A task that had them would first ask the server whether one has a limit.
            with TagsContext(current_tags=set()):
                return body(*arguments, **named)
        except KeyboardInterrupt as interruption:
            errors.append(interruption)
            return Cancelled(message="It was interrupted.")
        except HybridflowError as error:
            errors.append(error)
            if isinstance(error, EngineSilent | ServerSilent):
                clients.give_up(api_url)
            return Failed(message=printable(str(error)))
        except Exception as error:
            errors.append(unexpected(error))
            # Prefect puts the traceback in the run's log.
            raise

    flow.fn = guarded
    try:
        flow(**parameters, return_state=True)
    except HybridflowError as error:
        errors.append(error)
    except httpx.HTTPError as error:
        errors.append(clients.explained(error, api_url))
    except (Abort, ObjectNotFound) as error:
        errors.append(EngineError(f"The server has ended or deleted the run ({str(error) or type(error).__name__})."))
    except Exception as error:
        errors.append(unexpected(error))
    finally:
        stop_holding_back()
    if errors:
        # The later ones come from Prefect's attempts to record the first.
        raise errors[0]


def not_recorded(error: EngineError) -> str:
    return f"This run was not recorded. {error}"
