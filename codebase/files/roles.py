"""What a file is for, judged by its path."""

import re
from functools import cache
from typing import Literal

from . import words
from .families import UNPARSED_LANGUAGES, family_of

Role = Literal[
    "source", "test", "template", "style", "docs", "config", "migration", "translation", "generated", "other"
]

_OTHER_CODE = "|".join(suffix.lstrip(".") for suffix in (*UNPARSED_LANGUAGES, ".sh", ".sql"))
_TRANSLATIONS = re.compile(r"(^|/)(locales?|langs?|i18n|l10n|translations?)/(?!\w+\.(py|go|tsx?|js)$)|\.(pot?|arb)$")
# Folders of what a browser is sent.
_ASSETS = r"(static|public|wwwroot)"
_VENDOR_FOLDER = re.compile(r"(?:^|/)(_?vendor(?:ed)?|third[_-]?party|3rd[_-]?party)/")
# Under these, folders are named for addresses or for the business, which may well have vendors, tests and builds.
_NAMED_FOR_THE_DOMAIN = re.compile(
    r"(?i)(^|/)(routes?|routers?|pages|screens|controllers?|handlers?|views|templates|models|features|domain|java)/"
    r"|/(api|services?|modules|components)/$|(^|/)app/(api/|(.*/)?[(\[])"
)
# What stands in a vendor folder that is a part of the application: a Django app, a Next.js page, a Go package.
_APPLICATION_PART = re.compile(
    r"(models|views|urls|admin|apps|forms|serializers|tasks|routes?|router|schemas)\.py|migrations/.*"
    r"|(.*/)?(page|layout|route)\.[jt]sx|[\w.-]+\.(go|(controller|service|module|entity|routes?)\.[jt]s)"
)
# A package manager's layout, or a folder of assets, settles it the other way.
_SURELY_VENDORED = re.compile(
    rf"(^|/)_?vendor/([\w-]+\.[a-z]{{2,3}}/|composer/|autoload\.php)|(^|/)({_ASSETS}|assets)/((js|css|scripts)/)?vendor/"
)
_BROWSER_LIBRARY = re.compile(
    rf"(^|/){_ASSETS}/(.*/)?((libs?|build)/(?![^/]*\.(php|py)$)|[\w.-]+-\d+\.\d[\d.]*/)"
    rf"|(^|/)({_ASSETS}|assets)/(.*/)?(bootstrap|moment)\.(js|css)$"
)
# The first that matches wins.
_ROLES: tuple[tuple[Role, re.Pattern[str]], ...] = (
    (
        "generated",
        re.compile(
            r"(^|/)(node_modules|\.yarn|bower_components|dist|generated|__generated__|(?<!cmd/)gen|__snapshots__)/"
            r"|[.-]min\.([cm]?js|css)$|\.(min|bundle)\.\w+$|-bundle\.(js|css)$"
            r"|\.(g|gen|freezed|pb|pb\.gw|connect(?=\.go)|generated)\.\w+$|\.mapper\.dart$|_pb2\.py$|\.(map|lock|sum|svg|snap)$"
            r"|(^|/)(package-lock\.json|pnpm-lock\.yaml)$|(^|/)bootstrap\.css$"
            r"|(^|/)((jquery|lodash)([.-][\w.-]*)?|(bootstrap|moment)[.-][\w.-]*)\.(js|css)$"
        ),
    ),
    ("translation", _TRANSLATIONS),
    (
        "test",
        re.compile(
            r"^((apps|packages)/[^/]+/|(back|front)end/|server/|client/|web/)?(test|e2e)/|^spec/"
            r"|(^|/)(tests|__tests__|__mocks__|testdata|cypress|integration_test|src/test)/"
            r"|(^|/)(test_[^/]*\.py|conftest\.py|tests?\.py)$|_(test|spec)\.\w+$|\.(test|spec)\.\w+$|[a-z]Tests?\.\w+$"
            r"|(^|/)((?i:test(ing)?[_-]?(utils?|helpers?|support))(/|\.\w+$)|__fixtures__/)|\.e2e-spec\.\w+$"
        ),
    ),
    (
        "migration",
        # A folder of migrations has numbered files. One without them holds a tool that runs migrations.
        re.compile(
            r"(^|/)\w*migrations/(.*\d{3}|.*\.sql$|(.*/)?[Vv]?\d|versions/|__init__|env\.py)"
            r"|(^|/)(db/migrate|alembic/versions)/|(^|/)migrations\.\w+$"
        ),
    ),
    ("docs", re.compile(r"(^|/)(docs?|documentation)/|\.(mdx?|rst|adoc|txt|[1-8])$|(^|/)(README|CHANGE\w+|LICENSE)\b")),
    (
        "template",
        re.compile(r"\.(html?|jinja2?|j2|twig|hbs|ejs|erb|tmpl|gohtml|pug|blade\.php)$|(^|/)templates/.*(?<!\.py)$"),
    ),
    ("style", re.compile(r"\.(css|scss|sass|less)$")),
    (
        "config",
        re.compile(
            r"\.(json5?|ya?ml|toml|ini|cfg|conf|xml|properties|gradle|tf|mod)$|(^|/)(Dockerfile|Makefile|\.)[^/]*$"
            r"|\.config\.[cm]?[jt]s$"
        ),
    ),
    ("source", re.compile(rf"\.({_OTHER_CODE}|prisma|proto|graphql)$")),
)
_ENGLISH = re.compile(r"(^|[/_.-])en([/_.-]|$)|\.pot$")
_LANGUAGE_CODE = re.compile(r"(^|[/_.-])(?!js|ts|py|go|src|lib|app|web)[a-z]{2,3}([_@-]\w{2,8})?[/.]")
_MODEL_FOLDERS = re.compile(r"(^|/)(models?|entit(y|ies)|schemas?|domain)[/.]", re.IGNORECASE)
_CHANGELOG = re.compile(r"(change|release)[^/]*$|(^|/)v?\d+\.\d+[\d.]*\.\w+$", re.IGNORECASE)
_SCRIPTS = re.compile(
    r"(^|/)(scripts?|bin|cmd|cli|extras?|examples?|commands|console|seed(er)?s)(/|$)|^(tools|dev)/"
    r"|(^|/)(cli|manage|setup|populate|seeds?|__main__)\.\w+$",
    re.IGNORECASE,
)
_COPIED = re.compile(r"_pb\.\w+$|\.d\.ts$")
_TOOLING = re.compile(r"^(scripts?|extras?|examples?|tools|dev|hack|benchmarks?|\.\w+)/")


@cache
def role_of(path: str) -> Role:
    if path.endswith(".txt") and path.rpartition("/")[2].startswith("requirements"):
        return "config"
    if _is_vendored(path):
        return "generated"
    for role, pattern in _ROLES:
        # A package may be called `docs` or `templates` and still be code.
        if pattern.search(path) and not (role in ("docs", "template") and _is_nested_code(path)):
            return role
    return "source" if family_of(path) else "other"


def _is_vendored(path: str) -> bool:
    """The name of a folder is not enough: a marketplace has its own `routes/vendor/`."""
    if (library := _BROWSER_LIBRARY.search(path)) and not _NAMED_FOR_THE_DOMAIN.search(path[: library.start() + 1]):
        return True
    if not (folder := _VENDOR_FOLDER.search(path)):
        return False
    is_own = _NAMED_FOR_THE_DOMAIN.search(path[: folder.start(1)]) or _APPLICATION_PART.fullmatch(path[folder.end() :])
    return not is_own or _SURELY_VENDORED.search(path) is not None


def _is_nested_code(path: str) -> bool:
    return bool(family_of(path)) and not path.startswith(("doc/", "docs/"))


def is_foreign(path: str) -> bool:
    """Whether a file holds the strings of a language other than English. Translators maintain those, not developers."""
    folder = _TRANSLATIONS.search(path) if role_of(path) == "translation" else None
    inside = path[folder.end() :] if folder and folder[0].endswith("/") else path.rpartition("/")[2]
    return folder is not None and not _ENGLISH.search(inside) and _LANGUAGE_CODE.search(inside) is not None


def stem_of(path: str) -> str:
    """A file's name without its folder and its suffixes."""
    return path.rpartition("/")[2].partition(".")[0]


def tested_name(path: str) -> tuple[str, ...]:
    """`tests/test_api_keys.py` and `ApiKey.php` both give `api` and `key`."""
    return tuple(stem for stem in words.stems(stem_of(path)) if stem not in ("test", "spec"))


def is_script(path: str) -> bool:
    """Whether a source file is for people to run by hand, and not part of what serves requests."""
    return _SCRIPTS.search(path) is not None


def is_tooling(path: str) -> bool:
    """Whether a source file serves those who develop the product, and is no part of it."""
    return _TOOLING.search(path) is not None


def is_copied(path: str) -> bool:
    """Whether a source file looks like a compiler's output, although it stands among the repository's own."""
    return _COPIED.search(path) is not None


def holds_models(path: str) -> bool:
    return _MODEL_FOLDERS.search(path) is not None


def is_changelog(path: str) -> bool:
    """Notes on releases, in one file or one for each."""
    return role_of(path) in ("docs", "other") and _CHANGELOG.search(path) is not None
