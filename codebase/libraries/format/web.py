"""The ways into a program, and the checks in front of them. `docs/packs-web.md` has examples."""

from typing import Annotated, Literal, get_args

from pydantic import AfterValidator, BeforeValidator, model_validator

from ....config.errors import suggest
from .entry import Entry
from .names import Patterns, as_list

# Clients call the first three. A `resolver` works out one field of a result.
Kind = Literal["route", "procedure", "event", "resolver", "job", "consumer", "listener", "schedule", "command"]
HttpMethod = Literal["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"]
# Who is calling, or what they may do.
Check = Literal["identity", "rights"]

HTTP_METHODS: tuple[str, ...] = get_args(HttpMethod)
# Among slots: the positional arguments that no other key takes.
REST = "*"


def _as_slots(given: object) -> object:
    return [given] if isinstance(given, int | str) else given


def _checked_address(address: str) -> str:
    method, _, path = address.rpartition(" ")
    if method and method not in HTTP_METHODS:
        raise ValueError(f"{method!r} is no HTTP method. {suggest(method, HTTP_METHODS)}")
    if not path.startswith("/"):
        raise ValueError("this is no route, such as `GET /health` or `/docs/*`")
    return address


# Where a call is given something: positions, counted from 0 or back from -1, and keywords. The first one there wins.
Slots = Annotated[tuple[int | str, ...], BeforeValidator(_as_slots)]
Words = Annotated[tuple[str, ...], BeforeValidator(as_list)]
Checks = Annotated[tuple[Check, ...], BeforeValidator(as_list)]
# A path, perhaps with a method before it.
Address = Annotated[str, AfterValidator(_checked_address)]
Addresses = Annotated[tuple[Address, ...], BeforeValidator(as_list)]


class Named(Entry):
    # Qualified names. In a repository's own pack they may be those of its own code.
    names: Patterns = ()
    # The ends of chains as they are written, for what has no qualified name.
    written: Patterns = ()


class OnRouter(Named):
    """Either a function, which is named, or a method of routers."""

    members: Patterns = ()
    # Whether nothing but routers has such a method, so that its receiver need not be known as one.
    any_receiver: bool = False


class Router(Named):
    """It names the calls that make one."""

    types: Patterns = ()
    # Names that stand for whichever router is being filled, as a facade does.
    current: Patterns = ()
    # What variables that hold one are usually called, for where their type is unknown.
    variables: Patterns = ()
    # Members that stand for the router itself.
    same: Words = ()
    prefix: Slots = ()
    # What follows the prefix. `<word>` is the text that is given for that keyword.
    suffix: str = ""
    # Another router whose prefix comes before this one's.
    after: Slots = ()
    # The router that it puts itself on, and those that it is given to hold.
    on: Slots = ()
    holds: Slots = ()
    layers: Slots = ()


class ExtraActions(Named):
    """A decorator that gives a resource one more route. `<name>` is its path, or else the method's name."""

    path: Slots = ()
    methods: Slots = ()
    # The keyword that says whether it is about one record or about all.
    is_one: str = ""
    one: Address = "/{<id>}/<name>"
    all: Address = "/<name>"


class Resource(Entry):
    """One registration that stands for a route to each of several methods of a class."""

    # What follows the registered path. "/." is nothing.
    actions: dict[str, Addresses]
    # What `<id>` is, unless one of those fields of the class says. By default it is the singular of the path's end.
    id: str = ""
    id_fields: Words = ()
    extra: ExtraActions | None = None
    # The sign that nests one in another, so that `photos.tags` is `photos/{photo}/tags`.
    nesting: str = ""
    # Where it is given the actions that it is limited to, or that it leaves out.
    only: Slots = ()
    skips: Slots = ()


class Registration(OnRouter):
    """A call or a decorator that makes an entry point."""

    kind: Kind = "route"
    # The URL, or the name of the event, the queue or the command. Without it a route has that of its group.
    path: Slots = ()
    # Whether a URL may be left out, or begin without a slash.
    relative: bool = False
    # For other kinds than routes, where no path is given. It may hold `<receiver>`, `<service>` and `<method>`.
    address: str = "<method>"
    handler: Slots = (-1,)
    # Where the HTTP methods are given, and the method if they are not. One in the callee's name needs neither.
    methods: Slots = ()
    method: str = ""
    layers: Slots = ()
    # Whether the handler may be a router, and whether that sees the rest of the URL or all of it.
    mounts: Literal["", "under the path", "at the top"] = ""
    resource: Resource | None = None
    # Whether the handler is a map from paths to handlers.
    takes_map: bool = False
    # An object of options, perhaps in a variable or made by a call, in which the keywords are looked up too.
    options: Slots = ()
    # Whether it gives its router back, and not the route.
    chains: bool = False
    # An earlier call in its chain that is given the name, as `command` is in `command("add").action(add)`.
    named_by: Words = ()
    # Whether the handler is an object, of which each remote method is an entry point.
    is_service: bool = False
    # The router or the server that a service is put on.
    on: Slots = ()
    # For other kinds than routes, the methods that run when the handler is a class.
    runs: Patterns = ()
    # A decorator counts only in classes with such a name.
    within: Patterns = ()


class Group(OnRouter):
    """A method that gives a part of a router. Called on a route, or on a group that is complete, it changes that."""

    prefix: Slots = ()
    default_prefix: str = ""
    # Whether the call itself is a layer, as `.can("edit")` is.
    is_layer: bool = False
    # The URL of routes that are then registered without one.
    path: Slots = ()
    methods: Slots = ()
    layers: Slots = ()
    # Layers further out that do not hold here.
    without: Slots = ()
    # The class whose methods the routes name.
    controller: Slots = ()
    # What comes before the names of classes that they give in texts.
    namespace: Slots = ()
    # The actions of a resource or a controller that it is limited to, or that it leaves out.
    only: Slots = ()
    skips: Slots = ()
    # The function that fills it. With `takes_files` that may be a file's path.
    body: Slots = ()
    takes_files: bool = False
    # Whether it changes the router itself.
    in_place: bool = False


class Middleware(OnRouter):
    """A call that puts layers on a router."""

    layers: Slots = (REST,)
    # A prefix to which they are limited, which may be left out.
    under: Slots = ()
    holds_for: Literal["later routes", "all routes", "its class", "all controllers"] = "all routes"
    only: Slots = ()
    skips: Slots = ()
    # Whether routers may be among what it is given.
    mounts: bool = False
    # Whether it is a decorator, and the layer is the function below it.
    decorates: bool = False
    # Where it is given the paths and controllers that they hold for. The layers are then those of an earlier call in
    # its chain, `given_to`, and another, `spared_by`, may leave some routes out.
    selects: Slots = ()
    given_to: str = ""
    spared_by: str = ""


class Mount(OnRouter):
    """A call that puts a router on its receiver. A function gives a new router that holds the other."""

    router: Slots = ()
    prefix: Slots = ()
    # Whether a prefix that is given takes the place of the router's own.
    replaces_prefix: bool = False
    layers: Slots = ()
    # Whether a text is the name of a module with routes.
    takes_modules: bool = False
    # Where it is the receiver that is mounted: the router that it goes on.
    onto: Slots = ()
    # Whether it mounts all of the application's controllers.
    controllers: bool = False
    # The paths that do not get the prefix.
    excludes: Slots = ()
    # It puts the controllers' versions into their URLs, if an argument has this name. `version` gives the default.
    versions_if: str = ""
    version: Slots = ()
    # A folder of which it mounts every file, under the path of its subfolder, and the files in it, without their
    # suffix, whose layers hold for their whole folder.
    folder: Slots = ()
    hooks: Words = ()
    # A switch, on by default, for whether subfolders add to the path.
    names_folders: Slots = ()


class Controller(Named):
    """A decorator that gives a prefix to the routes in a class, or a base class that gives the fixed one `path`."""

    prefix: Slots = ()
    path: str = ""
    version: Slots = ()


class View(Named):
    """Base classes whose methods answer a route. One that names none is for any class with such a method."""

    # Each with its HTTP method. An empty text is any.
    methods: dict[str, HttpMethod | Literal[""]] = {}
    # Those methods, and actions of a resource, that the base has itself.
    provides: Words = ()
    # By HTTP method, the other methods that the base calls.
    helpers: dict[HttpMethod, Words] = {}
    # Whether its methods share so much that access is judged for the class as a whole.
    is_whole: bool = False
    # The fields or methods that list its layers, and the methods that run before every handler.
    layers: Words = ()
    before: Words = ()


class Service(Named):
    """A base class, an interface or a decorator that makes entry points of some methods of a class."""

    kind: Kind
    methods: Patterns
    within: Patterns = ()
    # `<service>` and `<method>` are what the `*` stood for, if there was one. There are also `<class>` and `<file>`.
    address: str = "<class>"
    # Whether only the methods count that a `.proto` file declares for `<service>`, or without one the exported ones.
    is_remote: bool = False
    # The name of a folder in which every class is one.
    folder: str = ""
    # A method of the class whose texts name the only methods that count.
    listed_by: str = ""
    # Fields whose text, up to its first space, takes the place of the address.
    address_fields: Words = ()


class Procedure(Entry):
    """`name: builder.use(layer).query(handler)`. The builder is a layer too."""

    builders: Patterns
    members: Words
    layers: Words = ()
    # The functions that are given an object of procedures and other routers. Its keys make up the addresses.
    routers: Words = ()


class Provider(Entry):
    """An object that puts a layer in front of all controllers, as `{ provide: APP_GUARD, useClass: Guard }` does."""

    key: str
    value: str
    layers: Words
    checks: Checks = ()


class MiddlewareFile(Entry):
    """A file beside a folder of routes, whose export runs before them."""

    files: Words
    exports: Patterns
    # The key that lists the paths to which it is limited.
    matcher: str = ""


class FileRoutes(Entry):
    """Entry points that are the exports of files in some place, or of files that begin with some text."""

    kind: Kind = "route"
    folder: str = ""
    # The file's name without its suffix. With "*", that name is the end of the URL.
    file: str = "*"
    directive: str = ""
    exports: Patterns
    prefix: str = ""
    # Names of folders and files that are no part of the URL.
    hidden: Words = ()
    middleware: MiddlewareFile | None = None


class RouteFile(Entry):
    """YAML files that map names to routes. Of each list of keys the first counts, and a dot leads into a map."""

    # The ends of their paths, in the order in which they are loaded.
    files: Words
    path: Words
    # A class, perhaps with `::` and its method.
    handler: Words
    methods: Words = ()
    # Another such file, or a folder of controllers, with the prefix that it is given.
    imports: Words = ()
    prefix: Words = ()
    # What is imported to have all controllers.
    all: Words = ()


class AccessFile(Entry):
    """YAML files with a list of rules under `key`. The first rule whose expression fits a URL decides."""

    files: Words
    key: str
    path: Words
    methods: Words = ()
    roles: Words
    # A rule with one of these keys is passed over, since it holds only for some callers.
    conditions: Words = ()
    # The roles that anyone has, and those that anyone has who is signed in.
    public: Words = ()
    signed_in: Words = ()


class Rows(Entry):
    """The keys, in lower case, of an object that pairs a path with a handler."""

    path: Patterns = ()
    handler: Patterns = ()
    layers: Patterns = ()


class MethodLimit(Named):
    """A decorator that limits a handler to the HTTP methods that it is given, or that its name has."""

    methods: Slots = ()
    method: str = ""


class Carrier(Named):
    """A call or a decorator that is no layer itself, and applies those that it is given."""

    layers: Slots = (0,)
    # The method of a class to which it applies them.
    action: Slots = ()
    # What they check unless their names say otherwise.
    checks: Checks = ()


class Guard(Named):
    """Middleware, a decorator, a base class or a call. With no checks, it is known to be no guard."""

    checks: Checks = ("identity",)
    # URLs that are behind it, although the code does not show that.
    routes: Addresses = ()
    # A keyword that turns it off.
    unless: str = ""
    lets_anyone_read: bool = False
    # As a base class it works only if it comes before the view.
    comes_first: bool = False

    @model_validator(mode="after")
    def _says_which(self) -> "Guard":
        if not (self.names or self.written or self.routes):
            raise ValueError("a guard needs `names`, `written` or `routes`.")
        return self


class Public(Named):
    """Anyone may call these URLs, these handlers, and the handlers that bear these marks."""

    routes: Addresses = ()


class Setting(Named):
    """A setting that lists guards for all routes, or for the views with a base or a decorator that is named."""

    key: str
    # The field of a view that takes its place.
    unless: str = ""


class Requests(Entry):
    """The parameters by which a handler is given a request. Types are spelled as they are written."""

    types: Patterns = ()
    parameters: Patterns = ()
    # These say so only of a function that is also paired with a path.
    likely_types: Patterns = ()
    likely_parameters: Patterns = ()
    # Parameters that bring no input.
    outputs: Words = ()


class Web(Entry):
    routers: tuple[Router, ...] = ()
    calls: tuple[Registration, ...] = ()
    decorators: tuple[Registration, ...] = ()
    groups: tuple[Group, ...] = ()
    middleware: tuple[Middleware, ...] = ()
    mounts: tuple[Mount, ...] = ()
    controllers: tuple[Controller, ...] = ()
    views: tuple[View, ...] = ()
    services: tuple[Service, ...] = ()
    procedures: tuple[Procedure, ...] = ()
    providers: tuple[Provider, ...] = ()
    files: tuple[FileRoutes, ...] = ()
    route_files: tuple[RouteFile, ...] = ()
    access_files: tuple[AccessFile, ...] = ()
    limits: tuple[MethodLimit, ...] = ()
    carriers: tuple[Carrier, ...] = ()
    guards: tuple[Guard, ...] = ()
    public: tuple[Public, ...] = ()
    settings: tuple[Setting, ...] = ()
    # HTTP clients and the like, whose members are given URLs and serve none.
    clients: tuple[Named, ...] = ()
    rows: Rows = Rows.model_construct()
    requests: Requests = Requests.model_construct()
    # The variables in which a module keeps its routes.
    lists: Words = ()
    # The keys under which an object holds a map of procedures.
    maps: Words = ()
    # Modules that lift a plugin's scope: in a file that imports one, its layers hold for the router that it goes on.
    unscoped: Words = ()
    # Methods of middleware that are given the paths which it spares.
    unless: Words = ()
    # The fields, and the calls as they are written, that give names to middleware.
    bundles: Words = ()
    # Methods that give a handler for their receiver.
    same_handler: Words = ()
    # The events of a connection itself, which no client sends.
    connection_events: Words = ()
    # Whether a decorator wraps the function, so that one above a route's is not in what was registered.
    decorators_wrap: bool = False
