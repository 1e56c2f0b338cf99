"""PHP. Nothing outlives a request, so no cache grows and nothing can be kept for the next."""

import re

from .base import LanguageProfile, Loader, RegexEngine, costly, words

_ONCE = "Do it once, before the loop."
_MODEL = r"(^|\.)(?!(Arr|Str|Cache|Config|Session|Request|Route|Http|Storage|Collection|Redis|Cookie)\.)[A-Z]\w+"
_RELATION = r"\.(?!(cookies|headers|settings|options)\()[a-z]\w+s\(\)\.get"
_QUERY = rf"({_MODEL}\.all|{_RELATION}|\.(where\w*|query|newQuery|table|orderBy\w*|latest)\(\)(\.\w+\(\))*\.get)"

PHP = LanguageProfile(
    loaders=(
        Loader(
            words("all get"),
            # The count of a grouped query is that of its first group.
            re.compile(rf"^(?!.*\.groupBy\().*{_QUERY}\(\)$"),
            {
                "count": "Call `count()` on the query, without `get()` or `all()`.",
                "test": "Call `exists()` on the query.",
                "first": "Call `first()` on the query, without `get()` or `all()`.",
                "filter": "Call `where(...)` on the query, before `get()`.",
                "find": "Call `firstWhere(...)` on the query, without `get()` or `all()`.",
                "page": "Call `take(...)` on the query, before `get()`.",
                "top": "Call `orderBy(...)` and `take(...)` on the query, before `get()`.",
                "total": "Call the same method on the query, without `get()` or `all()`.",
            },
            words(
                "count isEmpty isNotEmpty first where whereIn whereNull whereNotNull firstWhere filter "
                "take sum avg min max sortBy sortByDesc"
            ),
        ),
        Loader(
            words("file explode"),
            re.compile(r"^(file|file_get_contents)\(\)$"),
            dict.fromkeys(("count", "test", "first"), "Read the lines with `fgets()` or an `SplFileObject`."),
            is_file=True,
        ),
    ),
    loads=re.compile(rf"{_QUERY}$|{_MODEL}\.(.*\.)?pluck$|\.fetchAll$|^file$"),
    searches=words("in_array array_search contains where firstWhere"),
    search_functions={"in_array": 1, "array_search": 1},
    search_fix="Index it before the loop, with `array_flip()`, `keyBy()` or `groupBy()`, and look up by key.",
    lists=re.compile(rf"{_QUERY}$|\.pluck$|^collect$"),
    sorts=words("sort rsort usort uasort asort arsort ksort sortBy sortByDesc"),
    joins=re.compile(r"^array_merge$|\.(merge|concat)$"),
    copy_fix="Add with `$all[] = ...` or `array_push()`, or call `array_merge(...$parts)` once after the loop.",
    engine=RegexEngine(
        costly("", "preg_match preg_match_all preg_replace preg_replace_callback preg_split"), has_delimiters=True
    ),
    setups=(
        costly(r"(.*\.)?", "PDO S3Client", _ONCE, "sets up a new connection", in_handler=0),
        costly(r"(.*\.)?", "NumberFormatter IntlDateFormatter", _ONCE, "builds the same formatter", in_handler=0),
        costly("", "json_decode", _ONCE, "parses the same file", in_handler=0, parses=True),
    ),
)
