"""The names by which languages and libraries hand work on, start it, and store data.

What a request can also ask for a list of, such as mail, processes and listeners, is named in `capabilities.toml`.
"""

import re
from functools import lru_cache
from typing import Literal

from ...libraries.capabilities import decorator_names
from .units import HopKind

EffectKind = Literal["database", "http", "mail", "process", "file", "storage"]


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


CONSTRUCTORS = ("__init__", "__construct", "constructor")
# What a queue, a server or a command line calls on an object that it is given.
RUN_METHODS = tuple(
    "handle __invoke __call__ run Run perform execute process call doWork ServeHTTP canActivate intercept".split()
)
# By the end of a base class's name: the methods that its library calls.
HOOKS = {
    "Serializer": re.compile(r"create|update|save|to_representation|to_internal_value|validate\w*|get_\w+"),
    "Form": re.compile(r"clean\w*|save"),
    "Notification": re.compile(r"to[A-Z]\w+"),
    "Mailable": re.compile(r"build|content"),
    "Resource": re.compile(r"toArray"),
    "Widget": re.compile(r"build|createState"),
}
# By HTTP method: what a view that is a class calls its handler.
VIEW_METHODS = {
    "GET": _names("get list retrieve index show get_queryset get_context_data"),
    "POST": _names("post create store perform_create form_valid"),
    "PUT": _names("put update perform_update"),
    "PATCH": _names("patch partial_update update perform_update"),
    "DELETE": _names("delete destroy perform_destroy"),
}

# Called on a task or on a job's class, these have a worker run it.
QUEUES_ITSELF = _names(
    "delay apply_async s si signature delay_on_commit send send_with_options enqueue defer defer_async schedule kiq "
    "dispatch dispatchSync dispatchIf dispatchAfterResponse"
)
# Called on a class that has them from a library, these make an object and run it at once.
RUNS_ITSELF = (*RUN_METHODS, "runIf", "runUnless")
# What becomes of a function that is given to a call, by the words in that call's line. The first that matches wins.
HANDED_TO: tuple[tuple[HopKind, re.Pattern[str]], ...] = (
    ("schedule", re.compile(r"(?i)cron|schedul|setInterval|add_?job|periodic|\.every\w*\(")),
    (
        "listener",
        re.compile(r"(\.|->|::)(connect|on|once|subscribe|listen|add\w*Listener|add_\w*handler|[rR]egister\w*)\("),
    ),
    ("task", re.compile(r"(?i)enqueue|(add|async)_task|\.delay\(")),
    ("background", re.compile(r"Thread\(|Process\(|\.submit\(|run_in_executor|to_thread|spawn\w*\(|\.Go\(")),
)
# A line that ties a function to a URL in a way that the table of routes does not know.
SERVES_URL = re.compile(r"""\b(?:Handle\w*|Path\w*|Route|Mount|route|use)\(\s*["'](/[^"']*)["']""")
STARTS_GOROUTINE = re.compile(r"\s*go\s")

# Calls that send a message under a key, and calls and decorators that listen for one.
SENDS = _names(
    "emit $emit emitAsync dispatch dispatchEvent publish Publish publishEvent trigger fire event broadcast Broadcast "
    "send Send send_robust asend send_task enqueue Enqueue do_action postMessage invoke"
)
# A component's word to its parent, and the body of a response.
NO_MESSAGE = re.compile(r"^(this\.)?\$emit$|^emits?$|^(res|response|reply)\b.*\.send$")
# These send only when they are called on something that is named as a queue.
ADDS = _names("add addBulk addJob push createJob")
LISTENS = decorator_names("listener", "worker") | _names(
    "on $on once subscribe Subscribe listen addListener addEventListener add_action process work handle consume Worker "
    "MessagePattern SubscribeMessage CommandHandler RegisterHandler registerHandler"
)
# Those of both lists that belong to queues of jobs. An event and a job of one name have nothing to do with each other.
OF_QUEUES = decorator_names("worker") | _names("send_task enqueue Enqueue process work consume Worker")
# Libraries' own events, which say nothing of who sends them.
COMMON_KEYS = _names("error close end data change click message open connect disconnect input update load exit finish")
# Of a typed listener, the parameter's class is the key.
TYPED_LISTENER = re.compile(r"handle\w*|on[A-Z_]\w*|__invoke")
SAVES_MODEL = re.compile(r"(\w+?)(?:_?[Rr]epo(?:sitory)?)?\.(?:objects\.(?:\w+_or_)?create|a?save)$")
# A class that is named for a model with one of these endings has methods that an ORM calls when that is saved.
OBSERVERS = ("Observer", "Subscriber")
OBSERVES_SAVE = re.compile(r"(?:before|after)(?:Insert|Update)|(?:creat|updat|sav)(?:ed|ing)")
SAVE_SIGNALS = ["post_save", "pre_save"]
ON_SAVE = re.compile(r"(post_save|pre_save)\b.*?\bsender\s*=\s*(?:\w+\.)*(\w+)")
# An attribute by which a page calls a script's function.
EVENT_ATTRIBUTE = re.compile(r"""(?<![\w-])((?:on|@|x-on:)[a-z]+)[\w.]*=["'](?:return )?(\w+)\(""")
# Queues within one process.
PUTS, TAKES = _names("put put_nowait offer"), _names("get get_nowait take poll")

# The families of languages that clients are written in, and their calls that take a URL.
CLIENTS = ("javascript", "dart")
HTTP_METHOD = re.compile(r"(?i)^(?:use|\$|api|http)?(get|post|put|patch|del(?:ete)?)(?-i:$|[A-Z])")
REQUESTS = re.compile(r"(?i)fetch|request|ajax|axios|^api|^useSWR|^EventSource$|^WebSocket$|^sendBeacon$")
CALLS_PROCEDURE = _names("useMutation useQuery useInfiniteQuery mutate query mutationOptions queryOptions")

# Decorators that make an entry, and what that is called.
ENTRY_DECORATORS = (
    (decorator_names("schedule"), "on a schedule"),
    (decorator_names("command"), "a command"),
    (decorator_names("worker"), "a background task"),
    (_names("action api_view"), "an API action"),
    (_names("Query Mutation mutation ResolveField"), "a GraphQL resolver"),
)
COMMAND_BASE = re.compile(r"Command(Runner)?$")

# The effects that are capabilities of the same name.
CAPABILITIES: tuple[EffectKind, ...] = ("mail", "process", "http", "file")
# For the other effects, only calls with such a word are looked up.
MAY_HAVE_EFFECT = re.compile(r"(?i)put|upload|create|update|insert|upsert|delete|save|store|trash|commit")
# Matched against a library's qualified name, and against the chain as it is written.
EFFECTS: tuple[tuple[EffectKind, re.Pattern[str]], ...] = (
    ("storage", re.compile(r"(?i)(put_?object|upload_file(obj)?)(Command)?$")),
    (
        "database",
        re.compile(
            r"\.objects\..*(create|update|delete)$|\.(insertInto|updateTable|deleteFrom)$|^R\.(store|trash)$"
            r"|(?i:\b(prisma|db|tx|trx|session|knex|em|entityManager)\b.*\.(create|insert|update|upsert|save|commit)\w*$)"
            r"|(django\.db|Eloquent|sqlalchemy|typeorm|mongoose|sequelize).*\.(save|create|insert|update)$"
        ),
    ),
)


@lru_cache(maxsize=20_000)
def effect_of(name: str) -> EffectKind | None:
    return next((kind for kind, pattern in EFFECTS if pattern.search(name)), None)
