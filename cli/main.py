"""All commands, and where the errors that are expected become a line and an exit status."""

from importlib import import_module
from pathlib import Path

from cyclopts import App, CycloptsError, Parameter, UnusedCliTokensError

from ..config.errors import HybridflowError, suggest
from ..config.home import Home, remedy
from ..config.version import VERSION
from .examples import epilogue
from .terminal import complain

BAD_INPUT, INCOMPLETE = 2, 3
# Each command's module, since running one command should not cost the imports of all.
_MODULES = {
    "ask": "research",
    "route": "route",
    "search": "search",
    "audit": "audit",
    "rules": "rules",
    "schedule": "schedule",
    "runs": "history",
    "tools": "tools",
    "check-agents": "delegation",
    "advise": "advise",
    "init": "assistant.commands",
    "mcp": "assistant.commands",
    "hook": "assistant.hook",
    "ui": "upkeep",
    "engine": "upkeep",
    "cache": "upkeep",
    "completion": "completion",
}


def whole_app() -> App:
    return _app([])


def _app(arguments: list[str]) -> App:
    app = App(
        name="hybridflow",
        help="The right amount of research before you change a repository.",
        help_epilogue=epilogue(""),
        version=VERSION,
        default_parameter=Parameter(negative=()),
        result_action="return_value",
    )
    for name in [name for name in arguments[:1] if name in _MODULES] or _MODULES:
        app.command(getattr(import_module(f".{_MODULES[name]}", __package__), name.replace("-", "_")))
        app[name].help_epilogue = epilogue(name)
    return app


def run(arguments: list[str]) -> int:
    app = _app(arguments)
    try:
        status: object = app(arguments, exit_on_error=False, print_error=False)
    except CycloptsError as error:
        complain(_misuse(app, error, arguments))
        return BAD_INPUT
    except HybridflowError as error:
        complain(str(error))
        return error.exit_status
    except OSError as error:
        if error.errno is None:
            # It is a library's own, such as a timeout, and not the system's word about a file.
            raise
        complain(_unusable(error))
        return INCOMPLETE
    return status if isinstance(status, int) else 0


def _unusable(error: OSError) -> str:
    home, name = Home.locate(), str(error.filename or "")
    is_home = any(Path(name).is_relative_to(path) for path in (home.config, home.cache, home.data))
    return f"{name or 'A file'} could not be used: {error.strerror or error}. {remedy(error, is_home=is_home)}"


def _misuse(app: App, error: CycloptsError, arguments: list[str]) -> str:
    if isinstance(error, UnusedCliTokensError) and arguments[0] in ("ask", "route", "search"):
        # A prompt may begin with a hyphen, so a mistyped flag is taken for one, and the real prompt is left over.
        flags = app[arguments[0]].assemble_argument_collection()
        known = {name for flag in flags for name in flag.names if name.startswith("--")}
        for argument in arguments:
            given = argument.partition("=")[0]
            if given.startswith("--") and given not in known:
                return f"Unknown option: {given}. {suggest(given, known)}"
        return "The prompt has to be one argument. Put it in quotes."
    return f"{' '.join(str(error).split())} See --help."
