"""What a library's names are for, as far as Pattern counts them and Plan points to them."""

from typing import Annotated, Literal

from pydantic import BeforeValidator

from ...syntax.facts import UseKind
from .chains import Chains
from .entry import Entry
from .names import Patterns, as_list
from .texts import Markers, Texts

# docs/packs-conventions.md has an example of each.
Meaning = Literal[
    # Output. `prints` writes to the console, besides what an approach to logging does.
    "prints",
    "console_streams",
    "command_output",
    "loggers",
    # In a function that calls one of these, what is printed is the response.
    "streams",
    # Errors. A built-in one is right in most places, but not where callers catch one type of the project's.
    "generic_errors",
    "builtin_errors",
    "makes_error",
    "seldom_fails",
    "exits",
    # Settings.
    "environment",
    "settings",
    # The request, however it is reached, and its parts. `request_globals` go behind the framework's back.
    "request",
    "request_globals",
    "body",
    "whole_body",
    "url_parameters",
    "path_parameters",
    # Validation. `cleaned` holds the fields after it, and `checks` are the methods that check a row.
    "validates",
    "cleaned",
    "checks",
    # Responses: one that is given its status, one written without a helper, and an encoder that is given a writer.
    "status_responses",
    "raw_responses",
    "encoders",
    "http_clients",
    # Runs SQL or connects in order to; opens a database that is not the application's.
    "raw_sql",
    "other_databases",
    # Takes the name of a type as a text.
    "takes_type_names",
    # Classes that nearly anything may extend, and classes whose functions have names such as `create`.
    "universal_bases",
    "everyday_classes",
    # Names of definitions that a library dictates, and the stems of files that wire a program together.
    "imposed_names",
    "wiring_files",
    # These served retired rules, and a repository's own pack may still have them.
    "responses",
    "containers",
    "imposed_files",
]
TopicName = Literal["validation", "error handling", "logging", "configuration", "tests"]


class Approach(Entry):
    """One way to handle a common concern, which briefs count."""

    topic: TopicName
    # `{chain}` stands for the name that is used.
    label: str
    kinds: Annotated[tuple[UseKind, ...], BeforeValidator(as_list)] = ("call",)
    names: Patterns = ()
    written: Chains = ()
    # Whether it is printing, and no logger.
    console: bool = False


class Conventions(Entry):
    names: dict[Meaning, Patterns] = {}
    # Where the qualified name often cannot be known.
    written: dict[Meaning, Chains] = {}
    approaches: tuple[Approach, ...] = ()
    # The lines at which it is given what runs before every request.
    middleware_lists: Markers = ()
    # On a line, these show that a text is converted to another type.
    conversions: Texts = ()
    # The functions that are given a route's name, besides those that are named for URLs, routes or redirects.
    route_links: Texts = ()
    # What a question calls it, by the sort of operation that is then meant.
    spoken: dict[Literal["procedure", "event"], Texts] = {}
