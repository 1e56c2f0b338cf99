"""Java: servlets and Spring's parameters, into SQL and commands."""

from .. import rules
from ..arguments import at, command
from ..catalogue import Dialect, Sink
from . import common

JAVA = Dialect(
    request_names=r"^(request|req)$",
    request_types=r"^HttpServletRequest$",
    requests=r"^(this\.)?request$",
    inputs=r"^get(Parameter\w*|Header|QueryString|Cookies)$",
    bindings=r"^(RequestParam|PathVariable|RequestHeader|QueryParam|PathParam)\(\)$",
    sinks=(
        *common.SINKS,
        Sink(rules.COMMAND_INJECTION, r"getRuntime\(\)\.exec$", at(0)),
        Sink(rules.COMMAND_INJECTION, r"^ProcessBuilder$", command),
    ),
    sanitisers=common.SANITISERS,
    carriers=r"^String\.valueOf$",
    harmless=r"\.parse(Int|Long|Double|Boolean)$",
)
