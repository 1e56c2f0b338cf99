"""Python."""

import re

from ...rules import SURE
from .base import LanguageProfile, Loader, RegexEngine, costly, words

_THREAD = "`await asyncio.to_thread(...)`"
_ONCE = "Do it once, in the module or in a function with `functools.cache`."
_QUERYSETS = "all filter exclude order_by values values_list select_related distinct"
_QUERYSET = rf"\.objects(\.\w+\(\))*\.({_QUERYSETS.replace(' ', '|')})"

PYTHON = LanguageProfile(
    loaders=(
        Loader(
            words(_QUERYSETS),
            # A related manager's `all()` may have been prefetched.
            re.compile(rf"({_QUERYSET}|_set\.(filter|exclude))\(\)$"),
            {
                "count": "Call `.count()` on the queryset.",
                "test": "Call `.exists()` on the queryset.",
                "first": "Call `.first()` on the queryset.",
                "filter": "Put the condition in `.filter(...)`.",
                "find": "Call `.filter(...).exists()`.",
                "page": "Slice the queryset itself, before `list(...)`.",
                "top": "Call `.order_by(...)`, and slice the queryset.",
                "total": "Call `.aggregate(...)` with `Sum`, `Min` or `Max`.",
            },
            is_lazy=True,
        ),
        Loader(
            words("all"),
            re.compile(r"(\.query(\(\))?|\.(scalars|exec|execute)\(\))(\.\w+\(\))*\.all\(\)$"),
            {
                "count": "Call `.count()` on the query, or select `func.count()`.",
                "test": "Select `exists()`, or add `.limit(1)` and call `.first()`.",
                "first": "Add `.limit(1)` and call `.first()`.",
                "filter": "Put the condition in `.where(...)`.",
                "find": "Put the condition in `.where(...)`, and select `exists()`.",
                "page": "Add `.offset(...)` and `.limit(...)` to the query.",
                "top": "Add `.order_by(...)` and `.limit(...)` to the query.",
                "total": "Select `func.sum()`, `func.min()` or `func.max()`.",
            },
        ),
        Loader(words("fetchall"), re.compile(r"\.fetchall\(\)$"), {"count": "Select `COUNT(*)`."}),
        Loader(
            words("readlines splitlines split"),
            re.compile(r"(open\(\)\.(readlines|read)|\.read_text)\(\)(\.strip\(\))?(\.splitlines\(\)|\.split)?$"),
            {
                "count": "Count while reading: `sum(1 for _ in file)`.",
                "test": "Call `file.readline()`.",
                "first": "Call `file.readline()`.",
                "filter": "Go through the open file itself: `for line in file`.",
                "page": "Take them from the open file with `itertools.islice`.",
            },
            is_file=True,
        ),
    ),
    loads=re.compile(rf"{_QUERYSET}$|\.query\b.*\.all$|\.(scalars|fetchall|readlines)$|^csv\.(Dict)?[rR]eader$|^open$"),
    searches=words("in index count"),
    search_fix="Keep the values in a `set`, or a `dict` by key, made before the loop.",
    sorts=words("sort sorted"),
    lists=re.compile(r"^(list|sorted)$|\.(all|values_list|fetchall|readlines|split|splitlines|tolist)$"),
    joins=re.compile(r"^(pd|pandas)\.concat$|^(np|numpy)\.(append|concatenate|[vh]stack)$"),
    copy_fix="Add in place with `.append()`, `.extend()` or `.update()`. Join arrays and frames once, after the loop.",
    maps=re.compile(r"^\{\}$|^(dict|(collections\.)?(defaultdict|OrderedDict))\(\)$"),
    class_aliases=("self", "cls"),
    unbounded_memoisers=("functools.cache", "functools.lru_cache(None)"),
    cache_fix="Give it a limit, with `functools.lru_cache(maxsize=...)` or `cachetools.TTLCache`.",
    engine=RegexEngine(
        costly("re", "compile match fullmatch search sub subn split findall finditer"),
        has_raw_strings=True,
        merges_choices=True,
    ),
    blocking=(
        costly("time", "sleep", "Use `await asyncio.sleep(...)`.", in_handler=SURE, elsewhere=SURE),
        costly(
            r"requests(\.Session\(\))?|httpx(\.Client\(\))?|urllib\.request",
            "get post put patch delete head request urlopen urlretrieve",
            f"Await the request on an `httpx.AsyncClient`, or use {_THREAD}.",
            in_handler=SURE,
            elsewhere=SURE,
        ),
        costly(
            "subprocess|os",
            "run call check_call check_output system",
            f"Use `await asyncio.create_subprocess_exec(...)`, or {_THREAD}.",
            in_handler=SURE,
        ),
        costly(
            r"(sqlalchemy\.orm(\.session)?|sqlmodel)\.Session\(\)(\.\w+\(\))*",
            "all first one one_or_none count get scalar scalars exec execute commit",
            "Declare the function with `def`, so that it is run in a thread, or await an `AsyncSession`.",
        ),
        costly("smtplib|psycopg2|pymysql|bcrypt", "SMTP SMTP_SSL connect hashpw checkpw", f"Use {_THREAD}."),
    ),
    fetches=re.compile(r"(AsyncClient|ClientSession)\(\)\.get$"),
    together="`asyncio.gather(...)`",
    setups=(
        costly(r"sqlalchemy[\w.]*|sqlmodel", "create_engine create_async_engine", _ONCE, "makes a new connection pool"),
        costly(r"boto3|pymongo|google\.cloud\.\w+", "client resource Client MongoClient", _ONCE, "builds a new client"),
        costly("json|yaml|tomllib", "load loads safe_load", _ONCE, "parses the same file", parses=True),
        costly("jinja2", "Template", _ONCE, "compiles the same template", parses=True),
    ),
)
