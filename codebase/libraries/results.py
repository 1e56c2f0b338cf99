"""What the calls of languages and libraries give back, as far as that carries one of the repository's types."""

from functools import lru_cache
from typing import TypeVar

from ..semantic.library_types import FunctionResult, LibraryResults, MethodResult
from .loading import Packs

Kind = TypeVar("Kind", MethodResult, FunctionResult)


def _by_name(names: dict[Kind, str]) -> dict[str, Kind]:
    return {name: kind for kind, listed in names.items() for name in listed.split()}


# These apply only to a receiver whose items are known: a typed collection, or a query that starts at a model.
_METHODS: dict[MethodResult, str] = {
    "same": """
        copy filter sort toSorted reverse toReversed slice concat flat stream sorted distinct toList iter into_iter
        iter_mut clone cloned as_ref as_mut collect take skip limit offset
        findFirst findAny peek rev copied to_vec drain as_slice toSet enumerate sublist
        all exclude order_by select_related prefetch_related annotate only defer using select_for_update none
        filter_by join outerjoin options scalars unique
        query newQuery where whereIn whereHas whereNull whereNotNull orWhere orderBy with withTrashed latest
        findAll findMany findBy createQueryBuilder andWhere leftJoinAndSelect getMany
    """,
    "item": """
        get pop popleft shift setdefault at find findLast first last firstWhere next orElse orElseThrow
        get_mut getOrDefault lastWhere singleWhere firstWhereOrNull elementAt removeLast
        create earliest aget afirst acreate one one_or_none scalar scalar_one scalar_one_or_none get_or_404 first_or_404
        findOrFail firstOrFail firstOrNew firstOrCreate updateOrCreate forceCreate
        findOne findOneBy findOneOrFail findOneByOrFail findByPk findById getOne build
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
    "instance": """
        get_object_or_404 aget_object_or_404 ForeignKey OneToOneField Session.get session.get
        inject ModuleRef.get INestApplication.get plainToInstance app resolve make
    """,
    "rows": "get_list_or_404 ManyToManyField Session.query session.query sqlalchemy.select getRepository",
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
        _by_name(_METHODS),
        _by_name(_FUNCTIONS),
        _by_name(_GETTERS),
        frozenset(_UNWRAPPING.split()),
        frozenset(_STANDARD_NAMES.split()),
        packs.type_of,
    )
