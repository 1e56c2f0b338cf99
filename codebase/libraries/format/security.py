"""Where data comes from, what must not receive it, and what makes it safe.

`calls`, `values` and `types` hold qualified names. `written` holds chains as the code spells them (`written.py`), for
where nothing shows what a receiver is.
"""

from typing import Annotated, Literal, Self, cast

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from .entry import Entry
from .names import Patterns, as_list, spellings
from .stored import StoredRole

# The rules that a tainted value breaks by arriving somewhere.
FlowRule = Literal[
    "sql-injection",
    "command-injection",
    "code-injection",
    "template-injection",
    "ldap-injection",
    "xpath-injection",
    "cross-site-scripting",
    "path-traversal",
    "server-side-request-forgery",
    "open-redirect",
    "unsafe-deserialisation",
    "unsafe-xml",
    "input-as-trusted-state",
    "mass-assignment",
    "unverified-token",
    "reflected-origin",
    "weak-randomness",
    "secret-in-log",
]
# The rules that a call or a setting breaks by itself.
SettingRule = Literal[
    "weak-hash",
    "weak-cipher",
    "csrf-check-off",
    "insecure-cookie",
    "script-readable-cookie",
    "token-check-off",
    "tls-check-off",
    "open-cors",
    "debug-on",
]
Hazard = Literal[
    "all",
    "sql",
    "quoted sql",  # SQL, but only where the value stands between quotes
    "shell",
    "code",  # Code and a template's source
    "html",
    "html text",  # HTML, but not inside an attribute
    "path",
    "host",  # Forged requests, and a reflected origin
    "redirect",
    "ldap",
    "xpath",
    "objects",  # Deserialisation and XML entities
    "state",  # The session, and unverified tokens
    "fields",  # Mass assignment
    "disclosure",
    "guessing",
]
# What a call does with the data that it is given.
Effect = Literal[
    "passes",  # Its result holds all of its arguments.
    "cuts",  # Its result holds a part of them.
    "keeps",  # A method whose result is all of its receiver, in another form.
    "answers",  # A method whose result holds nothing of its receiver.
    "drops",  # Its result holds nothing of its arguments.
    "converts",  # It raises unless its argument is harmless.
    "inspects",  # It checks its argument in a way that cannot be seen.
    "replaces",
    "replaces_pattern",
    "joins_paths",  # It leaves `..` as it is.
    "resolves_paths",
    "cleans_path",  # It drops each `..` of a path that begins at the root.
    "common_folder",  # Its result is the folder that holds all the paths that it is given.
    "opens_archive",  # Whoever chooses its argument also chooses the names in its result.
    "fills",  # It decodes its receiver or its first argument into its last.
    "packs_variables",  # It makes a map of the variables that it names.
    "reads_request",  # It returns a caller's data when it is given the request.
    "validates",  # A method of the request that returns only the fields that it names, perhaps with rules for each.
    "wraps",  # Its result stands for the function that it is given.
    "compiles",  # Its result stands for the pattern that it is given.
    "configures",  # Its result holds its options.
    "scopes",  # It limits a query by the scopes that it names.
    "stops",  # It never returns.
    "makes_object",  # Its result is never null, as an error is not.
    "builds_schema",  # Its result validates data. Its name and those of the methods after it are the rules.
    "queues",  # It has a worker run its receiver, or the job that it is given.
    "maps",  # It calls the function that it is given for each item.
    "refuses_numbers",  # It answers yes unless its argument is a number.
    "sets_cookie",  # It is given a cookie's name and its value.
    "is_any",  # It tells whether any of some tests passed.
    "contains",  # It tests whether its first argument holds its second.
    "is_among",  # The same, the other way round.
    "begins",
    "receiver_contains",
    "receiver_finds",  # The same, under a name that also looks up records.
    "receiver_begins",
    "matches",  # A test with a regular expression, whose anchors say how much it covers.
    "matches_start",
    "matches_whole",
]
# What a member of tainted data holds.
Member = Literal[
    "nothing",  # The server decides it.
    "same",  # All of its owner's data.
    "same_on_object",  # The same, unless the owner is plain data.
    "own_address",  # A part of the request's URL, which the route and the server mostly fix.
    "query",  # The part of that URL which they do not.
    "chosen",  # Whatever the caller likes, though it is named like such a part.
    "host",
    "folder",
    "folders",  # All the folders that hold a path.
    "last_name",  # A file's name or extension, which has no slash.
    "referrer",
    "cookies",  # Another site cannot set them, unless the application does that for it.
    "body",  # What a link cannot send.
]
# What a name says about the thing that bears it.
Role = Literal[
    "binding",  # An annotation that fills a parameter from the request.
    "converter",  # In such an annotation, something that makes the value harmless.
    "injected",  # In a parameter's type or default: it is not filled from the request.
    "controller",  # A class whose methods may answer routes.
    "handler",  # A function that is a handler by its name.
    "response",  # A parameter that shows its function to be a handler.
    "request_key",  # An input that a handler may take out of its first parameter.
    "page_key",  # The same, for any function.
    "context",  # A parameter of a remote procedure or a resolver, its key or its type: the framework fills it.
    "validated_key",  # The key under which such a function gets what a schema has checked.
    "event",  # A call whose callback gets a client's data.
    "field",  # A call that declares a field of a form.
    "text_field",  # One of those that takes free text.
    "validator",  # A decorator that makes a method check the fields that it names.
    "validator_prefix",  # What stands before a field's name in that of a method which checks it.
    "pattern_option",  # An option that gives a field or a parameter a regular expression.
    "type_option",  # An option that names a function which converts the result.
    "strict_rule",  # A validation rule that allows only numbers or known values.
    "loose_rule",  # One that leaves free text as it is. Any rule that is neither puts the value in doubt.
    "schema",  # A variable that holds one.
    "schema_of_keys",  # A step of a schema that is given the schemas of some keys.
    "schema_of_items",  # One that makes it a list.
    "schema_parser",  # A schema's method that checks its argument and returns the data.
    "schema_outcome",  # One of those that returns it under `data`.
    "takes_schema",  # A step in the chain that defines a procedure, which is given the schema of its input.
    "rule_table",  # A method of a request's class that returns the rules for its fields.
    "form_data",  # What a valid form holds, as its own methods or its view's spell that.
    "form_attribute",  # The attribute of a view that names the class of its form.
    "form_submitted",  # A method after which a form's fields hold what the request has sent.
    "job_method",  # The method of a job's class that a worker runs.
    "packed_job",  # A way to queue a task that takes its arguments as a list and a map.
    "upload_field",  # A form's field that takes a file.
    "address_test",  # A word with which code asks whether an IP address is private.
    "address_filter",  # A package that keeps requests away from private addresses.
    "handle",  # An argument that may come before a statement or a command.
    "prepared",  # A call of a prepared statement, which is given only values.
    "content_type",  # An option or a header that holds a response's type.
    "html_route",  # A decorator, a name among its arguments, or an import, with which a returned text is a page.
    "raw_html",  # A target or a call that shows even a value of unknown origin as HTML.
    "escaping_filter",  # A template's filter or function whose result holds no markup.
    "csrf_exempt",  # A decorator that turns off the check against cross-site requests.
    "session_user",  # A sign that a handler acts for whoever is logged in.
    "settings_class",  # A base class whose fields are read from the environment.
    "service_key",  # The name of a secret that another service has issued.
    "shipped_file",  # A file whose keys are meant to be in the app.
    "test_file",  # A file that configures tests.
]


def _listed(given: object) -> object:
    return cast(object, given) if isinstance(given, list | tuple) else [given]


def _places(given: object) -> object:
    places = cast("list[object]", _listed(given))
    if not all(type(place) in (int, str) for place in places):
        raise ValueError("an argument is given by its position, which starts at 0, or by its name")
    return places


def _spelled_out(globs: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(text for glob in globs for text in spellings(glob.lower()))


# Positions, and the names of keywords or options. "*" is every argument, "**" those that are spread, and "self" the
# receiver.
Arguments = Annotated[tuple[int | str, ...], BeforeValidator(_places)]
Hazards = Annotated[tuple[Hazard, ...], BeforeValidator(as_list)]
# Texts in any case, where `*` stands for anything.
Globs = Annotated[tuple[str, ...], BeforeValidator(as_list), AfterValidator(_spelled_out)]
Confidence = Annotated[float, Field(gt=0, le=1)]
# What the fixed text of a value has to look like. "string" is also met by what is read straight from the request,
# "markup" by a tag in any argument, and "html response" by an option that gives that type.
Look = Literal["", "sql", "sql condition", "ldap filter", "xpath", "text", "string", "markup", "html response"]


class ValueTest(Entry):
    """A list meets a test when one of its items does."""

    equals: Annotated[tuple[bool | str, ...], BeforeValidator(_listed)] = Field((), alias="is")
    # Tried on its text, or else on its name.
    like: Globs = ()


class Condition(ValueTest):
    # Without `is` or `like`, it is enough that one of them is given.
    argument: Arguments = ()
    # How many positional arguments there are.
    count: int | None = None
    # The position of an argument that is a list or a map written out.
    literal: int | None = None
    # Which of the two is named like a class.
    capitalised: Literal["", "callee", "receiver"] = ""
    # The call among whose arguments it is written.
    within: Globs = ()
    # A name or a text in the same function.
    near: Globs = ()

    @model_validator(mode="after")
    def _names_its_argument(self) -> Self:
        if (self.equals or self.like) and not self.argument:
            raise ValueError("`is` and `like` need an `argument`")
        return self


Conditions = Annotated[tuple[Condition, ...], BeforeValidator(_listed)]


class Calls(Entry):
    calls: Patterns = ()
    written: Patterns = ()

    @property
    def patterns(self) -> tuple[str, ...]:
        return (*self.calls, *self.written)

    @model_validator(mode="after")
    def _names_something(self) -> Self:
        if not self.patterns:
            raise ValueError("this names nothing, so give it `calls` or `written`")
        return self


class Source(Calls):
    """The results of `calls`, and `values` that are read. In `written`, a call's result ends in `()`."""

    values: Patterns = ()
    kind: Literal["input", "random", "secret"] = "input"
    # The hazards that it cannot cause.
    safe: Hazards = ()
    confidence: Confidence = 0.9
    # For `written`: a name or a text that the same function has to hold.
    near: Globs = ()
    # What messages call it, in place of its spelling.
    called: str = ""

    @property
    def patterns(self) -> tuple[str, ...]:
        return (*self.calls, *self.values, *self.written)


class Request(Entry):
    """The object that holds what a caller has sent."""

    # A parameter is one by its type, or without a type by its name, or by the key under which it is unpacked.
    # Entries with `parameters` pool their members, since such a parameter may be any framework's.
    types: Patterns = ()
    written_types: Patterns = ()
    parameters: Patterns = ()
    keys: Patterns = ()
    # Anything else is one by its name.
    values: Patterns = ()
    written: Patterns = ()
    # Its members that hold a caller's data, less the `others`.
    inputs: Patterns = ()
    others: Patterns = ()
    # Those that the route mostly fixes, and those that are a request again.
    addresses: Patterns = ()
    relays: Patterns = ()
    # Those that give files whose names have no folders. A method ends in `()`.
    uploads: Patterns = ()
    # Those that all look in the same fields, which are then its properties too.
    same_fields: Patterns = ()


class Fault(Calls):
    # All of the first have to hold, and none of the second.
    when: Conditions = ()
    unless: Conditions = ()
    fix: str = ""


class Sink(Fault):
    rule: FlowRule
    # By default the first.
    arguments: Arguments = ()
    # "statement": the first argument after any handle, or an option that holds the text.
    # "command": a line for a shell, or of a list of words the program and what follows `sh -c`.
    # "page": the first of `arguments` that is given, unless it is data or is sent as another type than HTML.
    # "format": all after the first, apart from those that the second prints as numbers.
    # "whole": a collection as it came. "key": the name of a field.
    # "folder": a path for which even a name without a slash is dangerous, since it may be `..`.
    read_as: Literal["value", "folder", "statement", "command", "page", "format", "whole", "key"] = "value"
    looks_like: Look = ""
    confidence: Confidence = 1.0


class UnsafeCall(Fault):
    rule: SettingRule
    # For a cookie: the argument that would make it safe, and the position of an object that may hold it.
    flag: Arguments = ()
    options: int | None = None


class Store(Entry):
    """A variable, a field or an entry that must not be given a tainted value, or a function not to return one."""

    rule: FlowRule
    written: Patterns
    looks_like: Look = ""
    confidence: Confidence = 1.0
    fix: str = ""


class Setting(ValueTest):
    """A variable that is unsafe with some value. An option is written like `requests.get().verify`."""

    rule: SettingRule
    written: Patterns
    # What the list must not hold.
    lacks: Globs = ()
    # Another setting in the same file, without which this one does no harm.
    needs: str = ""
    confidence: Confidence = 1.0
    fix: str = ""

    @model_validator(mode="after")
    def _names_a_value(self) -> Self:
        if not (self.equals or self.like):
            raise ValueError("say with `is` or `like` which value is unsafe")
        return self


class Sanitiser(Calls):
    """Its result is its argument, less some hazards."""

    clears: Hazards


class Check(Calls):
    """When it answers yes, its receiver and its arguments are free of some hazards."""

    clears: Hazards
    # Whether it raises instead of answering no.
    raises: bool = False


class Render(Calls):
    # The argument that names the template. Maps and keywords are its variables.
    template: Arguments = (0,)


class Owner(Entry):
    """A model whose records each belong to a user."""

    model: str = Field(min_length=1)
    # The fields that lead from a record to that user, such as `account.owner`.
    through: str = Field(min_length=1)


class Records(Entry):
    """How a framework loads records for a request by itself. All are plain names."""

    # Whether a handler's parameter whose type is a model is loaded by the URL's parameter of that name.
    binds_parameters: bool = False
    # The calls among routes after which each such record is looked up within the one before it.
    binding_scopes: Patterns = ()
    # The calls, as they are written, and the methods of a model by which a project loads such a record itself.
    binders: Patterns = ()
    # Whether every member of a request is a field of its input.
    members_are_input: bool = False
    # The methods of a project's own class of requests that run before the handler.
    request_checks: Patterns = ()
    # A view's attributes that name the model which it loads by the URL's id, and the members that narrow that lookup.
    view_models: Patterns = ()
    view_filters: Patterns = ()
    # The methods by which a view's code gets that record.
    view_loaders: Patterns = ()
    # A view's attributes that name the form or serialiser which it saves.
    view_forms: Patterns = ()
    # The attributes of such a form, or of a class inside it, that name its model and list its fields.
    form_model: Patterns = ()
    form_fields: Patterns = ()
    form_leaves_out: Patterns = ()
    # The options of a declared field that give the records to choose from, and those that say it is not written.
    field_choices: Patterns = ()
    field_is_fixed: Patterns = ()


class Security(Entry):
    requests: tuple[Request, ...] = ()
    # Which plain parameters of a handler are filled from its request: those that take text, or all.
    url_parameters: Literal["", "text", "all"] = ""
    sources: tuple[Source, ...] = ()
    sinks: tuple[Sink, ...] = ()
    stores: tuple[Store, ...] = ()
    settings: tuple[Setting, ...] = ()
    unsafe_calls: tuple[UnsafeCall, ...] = ()
    sanitisers: tuple[Sanitiser, ...] = ()
    checks: tuple[Check, ...] = ()
    renders: tuple[Render, ...] = ()
    owners: tuple[Owner, ...] = ()
    records: Records = Field(default_factory=Records)
    effects: dict[Effect, Calls] = {}
    # Both of these hold chains as they are written.
    members: dict[Member, Patterns] = {}
    names: dict[Role, Patterns] = {}
    stored: dict[StoredRole, Patterns] = {}
    # The suffixes of files that hold both a script and its markup, each with the attribute that prints raw HTML.
    components: dict[str, str] = {}
    # By rule: the fix in this language's terms.
    fixes: dict[Literal[FlowRule, SettingRule], str] = {}
