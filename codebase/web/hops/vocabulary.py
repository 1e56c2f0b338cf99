"""The names by which code hands work on, starts it, and stores data.

Here are the words that any library might choose. `Vocabulary` adds those of the packs' `[hops]`, `[capabilities]`
and `[web]`.
"""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Literal

from ...libraries.capabilities import decorator_names
from ...libraries.format.chains import ChainIndex, chain_set
from ...libraries.format.hops import Effect
from ...libraries.format.names import last_part
from ...libraries.format.texts import any_of, expanded
from ...libraries.selection import Selection
from .units import HopKind

EffectKind = Literal["database", "http", "mail", "process", "file", "storage"]

CONSTRUCTORS = ("__init__", "__construct", "constructor")
# A line that ties a function to a URL in a way that the table of routes does not know.
SERVES_URL = re.compile(r"""\b(?:Handle\w*|Path\w*|Route|Mount|route|use)\(\s*["'](/[^"']*)["']""")
STARTS_GOROUTINE = re.compile(r"\s*go\s")
# Libraries' own events, which say nothing of who sends them.
COMMON_KEYS = frozenset(
    "error close end data change click message open connect disconnect input update load exit finish".split()
)
# Of a typed listener, the parameter's class is the key.
TYPED_LISTENER = re.compile(r"handle\w*|on[A-Z_]\w*|__invoke")
# A class that is named for a model with one of these endings has methods that an ORM calls when that is saved.
OBSERVERS = ("Observer", "Subscriber")
# An attribute by which a page calls a script's function.
EVENT_ATTRIBUTE = re.compile(r"""(?<![\w-])((?:on|@|x-on:)[a-z]+)[\w.]*=["'](?:return )?(\w+)\(""")
# Queues within one process.
PUTS, TAKES = frozenset({"put", "put_nowait", "offer"}), frozenset({"get", "get_nowait", "take", "poll"})
# The families of languages that clients are written in, and the HTTP method in the name of a call.
CLIENTS = ("javascript", "dart")
HTTP_METHOD = re.compile(r"(?i)^(?:use|\$|api|http)?(get|post|put|patch|del(?:ete)?)(?-i:$|[A-Z])")
COMMAND_BASE = re.compile(r"Command(Runner)?$")
# The effects that are capabilities of the same name.
CAPABILITIES: tuple[Literal["mail", "process", "http", "file"], ...] = ("mail", "process", "http", "file")

_RUN_METHODS = "handle __invoke __call__ run Run perform execute process call"
# What a view that is a class usually calls its handlers. `Frameworks.view_methods` has those of libraries.
VIEW_METHODS = {
    "GET": "get list index show",
    "POST": "post create store",
    "PUT": "put update",
    "PATCH": "patch update",
    "DELETE": "delete destroy",
}
_OPERATIONS = ("query", "mutation", "subscription")
_QUEUES = "send enqueue defer schedule dispatch"
_SENDS = "emit dispatch publish Publish trigger fire event broadcast Broadcast send Send invoke"
_SENDS_JOB, _TAKES_JOB = "enqueue Enqueue", "process work consume Worker"
_ADDS = "add addJob push createJob"
_LISTENS = "on once subscribe Subscribe listen addListener handle RegisterHandler registerHandler"
# By the words in a call's line. The first that matches wins.
_HANDED_TO: dict[HopKind, str] = {
    "schedule": r"(?i:cron|schedul|add_?job|periodic|\.every\w*\()",
    "listener": r"(\.|->|::)(connect|on|once|subscribe|listen|add\w*Listener|add_\w*handler|[rR]egister\w*)\(",
    "task": r"(?i:enqueue|(add|async)_task)",
    "background": r"Thread\(|Process\(|\.submit\(|spawn\w*\(",
}
_RESPONDS = re.compile(r"^(res|response|reply)\b.*\.send$")
_SAVES = r"(\w+?)(?:_?[Rr]epo(?:sitory)?)?\.save"
_REQUESTS = re.compile(r"(?i)fetch|request|ajax|^api")
_WRITE = "create|insert|update|upsert|save|commit"
_WRITING = re.compile(f"(?i){_WRITE}")
_WRITES_ROWS = re.compile(rf"(?i)\b(db|tx|trx|session|em|entityManager)\b.*\.({_WRITE})\w*$")
# Each alternative has one group, which is the name of a model, a table or a field.
_STORES = (
    r"""(?:INSERT INTO|UPDATE) +["`]?(\w+)|(\w+)(?:\.|->)save\("""
    r"|(?:\.|->)([a-z]+(?:_[a-z]|[A-Z])\w*)(?:\[[^\]]*\])? = "
)
_READS = (
    r"""\bFROM +["`]?(\w+)|\b(?:query|select)\((?:\w+\.)?([A-Z]\w+)"""
    r"|(?:\.|->)([a-z]+(?:_[a-z]|[A-Z])\w*)\b(?!\(| = |\[[^\]]*\] = )"
)


class Vocabulary:
    """An event may be sent in one language and heard in another, so one holds all of a repository's."""

    def __init__(self, libraries: Selection) -> None:
        own = [pack.hops for pack in libraries.all()]
        workers = decorator_names(libraries, "worker")
        # What a queue, a server or a command line calls on an object that it is given, the likeliest first.
        self.run_methods = _names(_RUN_METHODS, (hops.run_methods for hops in own))
        # Called on a class that has them from a library, these make an object and run it at once.
        self.runs_itself = (*self.run_methods, *_names("", (hops.runs for hops in own)))
        self.queues_itself = _names(_QUEUES, (hops.queues for hops in own))
        # By the end of a base class's name: the methods that its library calls.
        self.hooks = [(ending, chain_set(methods)) for hops in own for ending, methods in hops.hooks.items()]
        # Decorators that make an entry, and what that is called.
        self.entry_decorators = [
            (decorator_names(libraries, "schedule"), "on a schedule"),
            (decorator_names(libraries, "command"), "a command"),
            (workers, "a background task"),
            (_resolver_decorators(libraries), "a GraphQL resolver"),
            *((frozenset(expanded(names)), label) for hops in own for label, names in hops.entries.items()),
        ]
        # What becomes of a function that is given to a call.
        self.handed_to: dict[HopKind, re.Pattern[str]] = {}
        for kind, pattern in _HANDED_TO.items():
            texts = _names("", (texts for hops in own for to, texts in hops.handed_to.items() if to == kind))
            self.handed_to[kind] = re.compile("|".join([pattern, *map(re.escape, texts)]))

        sends_job = _names(_SENDS_JOB, (hops.sends_job for hops in own))
        self.sends = frozenset({*sends_job, *_names(_SENDS, (hops.sends for hops in own))})
        # These send only when they are called on something that is named as a queue.
        self.adds = _names(_ADDS, (hops.adds for hops in own))
        listens = _names(f"{_LISTENS} {_TAKES_JOB}", (hops.listens for hops in own))
        self.listens = decorator_names(libraries, "listener") | workers | frozenset(listens)
        self.registers = re.compile(rf"(?<!\w)(?:{_one_of(sorted(self.listens))})\s*[(<]")
        # An event and a job of one name have nothing to do with each other.
        self.of_queues = workers | frozenset({*sends_job, *_TAKES_JOB.split()})
        self._no_message = chain_set(chain for hops in own for chain in hops.no_message)

        self._saves = re.compile(rf"(?:{any_of(marker for hops in own for marker in hops.saves)}|{_SAVES})$")
        self.save_signals = _names("", (hops.save_signals for hops in own))
        self.on_save = re.compile(rf"({_one_of(self.save_signals)})\b.*?\bsender\s*=\s*(?:\w+\.)*(\w+)")
        self.observes_save = chain_set(name for hops in own for name in hops.observes_save)
        self.stores = re.compile(f"{any_of(marker for hops in own for marker in hops.stores)}|{_STORES}")
        self.reads = re.compile(f"{any_of(marker for hops in own for marker in hops.reads)}|{_READS}")
        self._effects = ChainIndex[Effect]((chains, kind) for hops in own for kind, chains in hops.effects.items())

        self._requests = chain_set(name for hops in own for name in hops.requests)
        self.calls_procedure = _names("", (hops.calls_procedure for hops in own))

    def is_no_message(self, chain: str) -> bool:
        return chain in self._no_message or _RESPONDS.search(chain) is not None

    def model_saved(self, chain: str) -> str:
        return "".join(match.groups("")) if (match := self._saves.search(chain)) else ""

    def takes_url(self, word: str) -> bool:
        return word in self._requests or _REQUESTS.search(word) is not None

    def may_have_effect(self, word: str) -> bool:
        """Only calls that end in such a word are worth looking up."""
        return _WRITING.search(word) is not None or self._effects.may_end_in(word)

    def effect_of(self, name: str) -> EffectKind | None:
        """Of a library's qualified name, or of a chain as it is written."""
        effect = self._effects.first(name.replace("/", ".").replace("\\", "."))
        return effect or ("database" if _WRITES_ROWS.search(name) else None)


@lru_cache(maxsize=10)
def vocabulary_of(libraries: Selection) -> Vocabulary:
    return Vocabulary(libraries)


def _resolver_decorators(libraries: Selection) -> frozenset[str]:
    entries = (entry for pack in libraries.all() for entry in pack.web.decorators)
    resolvers = (entry for entry in entries if entry.kind == "resolver" or entry.method in _OPERATIONS)
    return frozenset(map(last_part, expanded(name for entry in resolvers for name in (*entry.names, *entry.written))))


def _names(usual: str, more: Iterable[Iterable[str]]) -> tuple[str, ...]:
    return (*usual.split(), *expanded(name for names in more for name in names))


def _one_of(names: Iterable[str]) -> str:
    return "|".join(map(re.escape, names)) or "(?!)"
