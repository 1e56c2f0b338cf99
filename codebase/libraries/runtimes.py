"""Where a repository says which version of a language it runs on."""

import re
from typing import NamedTuple

from ..files.contents import Contents
from ..files.evidence import Evidence
from ..files.lines import LONGEST_LINE, is_comment
from ..files.roles import role_of


class Runtime(NamedTuple):
    title: str
    # What people call it, in lower case and without punctuation.
    spoken: tuple[str, ...]
    # What stands before a version in a manifest, an image's name or a job, as a regular expression.
    keys: str
    # Files that hold nothing but the version.
    files: tuple[str, ...]
    # How code asks which version it runs on.
    checks: tuple[str, ...]


RUNTIMES = {
    "python": Runtime(
        "Python",
        ("python", "python3", "cpython"),
        "(?:requires-)?python|python_requires|target-version",
        (".python-version", "runtime.txt"),
        ("version_info",),
    ),
    "node": Runtime("Node.js", ("node", "nodejs"), r"node(?:js)?", (".nvmrc", ".node-version"), ("process.version",)),
    "go": Runtime("Go", ("go", "golang"), r"go(?:lang)?|toolchain", (".go-version",), ("runtime.Version",)),
    "php": Runtime("PHP", ("php",), "php", (".php-version",), ("PHP_VERSION", "phpversion")),
    "ruby": Runtime("Ruby", ("ruby",), "(?:target)?ruby", (".ruby-version",), ("RUBY_VERSION",)),
    "java": Runtime(
        "Java", ("java", "jdk"), r"java|\w*jdk|temurin|\w+Compatibility|compiler\.\w+", (".java-version",), ()
    ),
    "rust": Runtime("Rust", ("rust",), "rust|channel|toolchain", ("rust-toolchain",), ()),
}
# The modules of Python's standard library that are gone, by the version that dropped them.
DROPPED_MODULES = {
    "python": {
        "3.12": "asynchat asyncore distutils imp smtpd".split(),
        "3.13": (
            "aifc audioop cgi cgitb chunk crypt imghdr lib2to3 mailcap msilib nis nntplib ossaudiodev pipes sndhdr "
            "spwd sunau telnetlib uu xdrlib"
        ).split(),
    }
}
# The earlier the kind, the more it is the place that decides.
_DECLARING_FILES = (
    re.compile(
        r"(^|/)(pyproject\.toml|setup\.(py|cfg)|Pipfile|package\.json|go\.(mod|work)|composer\.json|Gemfile|Cargo\.toml"
        r"|pom\.xml|build\.gradle(\.kts)?)$"
    ),
    re.compile(r"(^|/)(\.[\w-]*versions?|\.nvmrc|runtime\.txt|rust-toolchain(\.toml)?|\.?mise\.toml)$"),
    re.compile(r"(?i)(docker|container)file[^/]*$|compose[^/]*\.ya?ml$"),
    re.compile(r"^\.[\w-]+/.*\.(ya?ml|json)$|^[^/]*\.(ya?ml|toml|ini|neon|dist|nix)$|(^|/)(Makefile|Jenkinsfile)$"),
)
_VERSION = r"""[\["' ]*(?:go|py|v)?(?P<version>[<>=~^]* ?\d+(?:\.[\dx]+)*)(?![\w/])"""
# The forms in which a version follows its key: an entry, a variable, and an image's tag.
_FORMS = (
    r"""(?:^[\s-]*|["'<](?:maven\.)?)(?:{keys})["']?(?: *[:=>]| )""",
    r"""(?<![a-z])(?:{keys})(?:[-_.]?\w+)??[-_.]?versions?["']? *[:=> ]""",
    r"""(?:FROM|image"?:) .*?(?<![a-z])(?:{keys})(?:[:-]|(?=\d\.))""",
)


def runtime_lines(name: str, codebase: Contents) -> list[tuple[Evidence, str]]:
    """Each line with the version that it gives."""
    runtime = RUNTIMES[name]
    forms = "|".join(form.replace("{keys}", runtime.keys) for form in _FORMS)
    pattern = re.compile(f"(?i)(?:{forms}){_VERSION}")
    paths = sorted((path for path in codebase.files if role_of(path) not in ("test", "generated")), key=_depth)
    found: list[tuple[Evidence, str]] = []
    for path in dict.fromkeys(path for kind in _DECLARING_FILES for path in paths if kind.search(path)):
        own = re.compile(_VERSION) if path.rpartition("/")[2] in runtime.files else pattern
        for number, text in enumerate(codebase.lines(path), start=1):
            if not is_comment(text, path) and (match := own.search(text, 0, LONGEST_LINE)):
                found.append((codebase.evidence(path, number), match["version"].strip()))
    return found


def _depth(path: str) -> tuple[int, str]:
    return path.count("/"), path
