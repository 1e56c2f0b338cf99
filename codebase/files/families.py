"""Which family of languages a file belongs to. Languages of one family share rules and may import one another."""

from functools import lru_cache

from ...config.limits import MAX_FILES

SUFFIXES = {
    "python": (".py", ".pyi"),
    "javascript": (".js", ".jsx", ".mjs", ".cjs", ".ts", ".mts", ".cts", ".tsx", ".vue"),
    "go": (".go",),
    "php": (".php",),
    "dart": (".dart",),
    "java": (".java",),
    "rust": (".rs",),
}
_FAMILIES = {suffix: family for family, suffixes in SUFFIXES.items() for suffix in suffixes}
_TEMPLATES = (".blade.php",)
_UNPARSED = {
    "Ruby": ".rb",
    "Kotlin": ".kt .kts",
    "Swift": ".swift",
    "C#": ".cs",
    "F#": ".fs",
    "Scala": ".scala",
    "Elixir": ".ex .exs",
    "Erlang": ".erl",
    "Clojure": ".clj",
    "Haskell": ".hs",
    "Lua": ".lua",
    "Perl": ".pl",
    "R": ".r",
    "Julia": ".jl",
    "Zig": ".zig",
    "C": ".c .h",
    "C++": ".cpp .cc .cxx .hpp .hxx",
    "Objective-C": ".m .mm",
    "Svelte": ".svelte",
    "Astro": ".astro",
    "Groovy": ".groovy",
    "Visual Basic": ".vb",
    "OCaml": ".ml",
    "Elm": ".elm",
    "Nim": ".nim",
    "Crystal": ".cr",
    "CoffeeScript": ".coffee",
    "Solidity": ".sol",
    "Pascal": ".pas",
    "Fortran": ".f90 .f95",
    "COBOL": ".cbl .cob",
}
# No fault is looked for in these either. Dart and Rust are parsed, and have no rules for security or waste.
_UNCHECKED = {
    ".dart": "Dart",
    ".rs": "Rust",
    ".ipynb": "notebook",
    ".sh": "shell",
    ".bash": "shell",
    ".ps1": "PowerShell",
}
UNPARSED_LANGUAGES = {suffix: language for language, suffixes in _UNPARSED.items() for suffix in suffixes.split()}


def suffix_of(path: str) -> str:
    return path[path.rfind(".") :].lower()


@lru_cache(maxsize=MAX_FILES)
def family_of(path: str) -> str:
    """Empty for a file that is not parsed."""
    return "" if path.endswith(_TEMPLATES) else _FAMILIES.get(suffix_of(path), "")


def unparsed_language(path: str) -> str:
    """The name of a file's programming language, if that is one that is only searched."""
    return UNPARSED_LANGUAGES.get(suffix_of(path), "")


def unchecked_language(path: str) -> str:
    """The name of a file's language, if that is one in which only secrets are looked for."""
    return unparsed_language(path) or _UNCHECKED.get(suffix_of(path), "")
