"""What the calls of languages and libraries give back, as far as that carries one of the repository's types."""

from functools import cache, lru_cache, partial
from typing import TypeVar

from ..semantic.library_types import FunctionResult, LibraryResults, MethodResult
from .loading import Packs
from .orms import orms

Kind = TypeVar("Kind", MethodResult, FunctionResult)


def _by_name(names: dict[Kind, str]) -> dict[str, Kind]:
    return {name: kind for kind, listed in names.items() for name in listed.split()}


# These apply only to a receiver whose items are known: a typed collection, or a query that starts at a model.
_METHODS: dict[MethodResult, str] = {
    "same": """
        copy filter sort toSorted reverse toReversed slice concat flat stream sorted distinct toList iter into_iter
        iter_mut clone cloned as_ref as_mut collect take skip limit offset
        findFirst findAny peek rev copied to_vec drain as_slice toSet enumerate sublist where
    """,
    "item": """
        get pop popleft shift setdefault at find findLast first last firstWhere next orElse orElseThrow
        get_mut getOrDefault lastWhere singleWhere firstWhereOrNull elementAt removeLast build
    """,
    "keys": "keys keySet",
    "values": "values values_mut",
    "entries": "items entries",
}
_FUNCTIONS: dict[FunctionResult, str] = {
    # The argument itself, or a function that stands in for it.
    "argument": """
        copy.copy copy.deepcopy dataclasses.replace append Object.assign Object.freeze Promise.resolve Some Ok
        Box.new Rc.new Arc.new Mutex.new RwLock.new RefCell.new Arc.clone Rc.clone requireNonNull
        functools.partial sync_to_async async_to_sync staticmethod promisify
        useCallback memo forwardRef debounce throttle reactive defineComponent
    """,
    "items": "list sorted reversed tuple set frozenset iter deque Array.from Object.values array_values collect",
    "item": "next min max random.choice",
    "instance": "inject ModuleRef.get INestApplication.get plainToInstance app resolve make",
    "result": "Depends Security useMemo",
    "numbered": "enumerate",
    "zipped": "zip",
    "mapped": "map",
}

_GETTERS: dict[MethodResult, str] = {
    "same": "reversed nonNulls",
    # The last three are Flutter's: of a `State<T>`, of a notifier and of a `ValueNotifier<T>`.
    "item": "first last single firstOrNull lastOrNull widget state value",
    "keys": "keys",
    "values": "values",
}
_UNWRAPPING = """
    unwrap expect unwrap_or unwrap_or_else unwrap_or_default ok ok_or ok_or_else map_err context with_context
    clone cloned to_owned as_ref as_mut as_deref borrow borrow_mut lock default orElse orElseThrow
"""
# Names of one word need no entry, since a match by such a name is never followed.
_STANDARD_NAMES = """
    forEach flatMap findIndex findLast indexOf lastIndexOf toString toArray toJSON toFixed toLowerCase toUpperCase
    toISOString toLocaleString valueOf hasOwnProperty startsWith endsWith padStart padEnd replaceAll charAt charCodeAt
    codePointAt localeCompare getTime isArray isNaN isFinite parseInt parseFloat setTimeout clearTimeout setInterval
    clearInterval addEventListener removeEventListener dispatchEvent preventDefault stopPropagation getAttribute
    setAttribute removeAttribute appendChild removeChild querySelector getItem setItem removeItem readFile writeFile
    getMessage getCode hashCode compareTo isEmpty toList containsKey to_string is_empty is_file is_dir read_text
    write_text ServeHTTP WriteHeader WriteString MarshalJSON UnmarshalJSON
"""


@lru_cache(maxsize=10)
def library_results(packs: Packs) -> LibraryResults:
    return LibraryResults(
        cache(partial(_methods, packs)),
        cache(partial(_functions, packs)),
        _by_name(_GETTERS),
        frozenset(_UNWRAPPING.split()),
        frozenset(_STANDARD_NAMES.split()),
        packs.type_of,
    )


def _methods(packs: Packs, family: str) -> dict[str, MethodResult]:
    found = _by_name(_METHODS)
    for orm in orms(packs, family):
        found.update((name, "same") for name in orm.data.results.same_rows)
        found.update((name, "item") for name in orm.data.results.one_row)
    return found


def _functions(packs: Packs, family: str) -> dict[str, FunctionResult]:
    found = _by_name(_FUNCTIONS)
    for orm in orms(packs, family):
        found.update((name, "rows") for name in orm.data.results.rows_of_argument)
        found.update((name, "instance") for name in orm.data.results.row_of_argument)
    return found
