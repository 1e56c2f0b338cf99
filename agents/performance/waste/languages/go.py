"""Go. Its regular expressions cannot backtrack, and blocking a goroutine holds up no other."""

import re

from .base import LanguageProfile, Loader, costly, words

_ONCE = "Do it once, in a package variable or with `sync.OnceValue`."

GO = LanguageProfile(
    loaders=(
        Loader(
            words("Find"),
            re.compile(r"\b(db|DB|tx)(\(\))?(\.\w+\(\))*\.Find\(\)$"),
            {"count": "Call `Count(&n)`.", "test": "Add `Limit(1)`.", "first": "Call `First(&row)`."},
            fills_argument=True,
        ),
        Loader(
            words("Split"),
            re.compile(r"\b(os|ioutil)\.ReadFile\(\)$"),
            dict.fromkeys(("count", "test", "first"), "Read the lines with `bufio.NewScanner(file)`."),
            is_file=True,
        ),
    ),
    loads=re.compile(
        r"\.(ReadFile|ReadAll|ReadDir)$|(?i:store|repo(sitory)?|db|queries)\.(List|All|GetAll|FindAll)\w*$"
    ),
    searches=words("Contains Index ContainsFunc IndexFunc"),
    search_functions=dict.fromkeys(
        words("slices.Contains slices.Index slices.ContainsFunc slices.IndexFunc lo.Contains"), 0
    ),
    search_fix="Keep the values as the keys of a `map`, made before the loop.",
    sorts=words("Sort SortFunc SortStableFunc Slice SliceStable Strings Ints"),
    joins=re.compile(r"^slices\.Concat$"),
    copy_fix="Add to its end with `append`, and reverse it after the loop if the order matters.",
    maps=re.compile(r"^(\{\}|make\(\)|sync\.Map(\(\))?)$"),
    cache_fix="Give it a limit, with `lru.New` from hashicorp/golang-lru, or `delete` old entries.",
    setups=(
        costly("regexp", "MustCompile Compile MatchString Match", _ONCE, "compiles the same pattern", arguments=1),
        costly(
            r"(html|text)\.template(\.\w+\(\))*",
            "ParseFiles ParseGlob ParseFS Parse",
            _ONCE,
            "parses the same template",
        ),
        costly(r"database\.sql|.*\.(gorm|sqlx|pgxpool)", "Open Connect New", _ONCE, "makes a new connection pool"),
        costly(r".*\baws\b.*", "LoadDefaultConfig NewSession", _ONCE, "loads the same settings"),
        costly(r"encoding\.json|.*\.yaml(\.v\d)?", "Unmarshal", _ONCE, "parses the same file", parses=True),
    ),
)
