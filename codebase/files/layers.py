"""Which layer of an application a file belongs to, going by its path."""

import re
from functools import lru_cache
from typing import Literal, get_args

from ...config.limits import MAX_FILES
from .roles import Role, holds_models, role_of

Layer = Literal["storage", "code", "API", "templates", "clients", "configuration", "docs", "tests"]
# In the order in which a change travels through them.
LAYERS: tuple[Layer, ...] = get_args(Layer)

_BY_ROLE: dict[Role, Layer] = {
    "migration": "storage",
    "template": "templates",
    "translation": "templates",
    "style": "clients",
    "config": "configuration",
    "docs": "docs",
    "test": "tests",
}
_API_DOCUMENT = re.compile(r"(?i)(openapi|swagger|(^|/)spec\.)[^/]*(json|ya?ml)$|\.(proto|graphql)$")
_CLIENT = re.compile(
    r"\.(vue|svelte|astro|[jt]sx)$"
    r"|(^|/)(frontend|client|webapp|web|ui|src-ui|components|static|assets|resources|public)/(?!(.*/)?(app|pages|server)/api/).*\.[cm]?[jt]s$"
)
# Where one folder holds both sides of an application.
_SERVES = re.compile(r"/(server|trpc/routers)/.*\.[jt]s$|[/.](actions|server)\.ts$")
_API = re.compile(
    r"(?i)(^|[/._-])(api|routes?|routers?|views?|handlers?|endpoints?|urls|dtos?|forms?|seriali[sz]ers?)[/.]"
    r"|controllers?[/.]|/Http/"
)
_STORAGE = re.compile(r"(?i)(^|[/._-])(db|database|storage|store|repos?|repositor(y|ies)|queries)[/.]|\.(sql|prisma)$")
_SETTINGS = re.compile(r"(?i)(^|/)(config|settings)(/[^/]*$|\.)")
_SUPPORTS_TESTS = re.compile(r"(?i)(^|/)(test|testing|mocks?|fixtures|e2e|database/factories)/|\.(stories|cy)\.\w+$")
_NAMED_FOR_A_LOCALE = re.compile(r"(^|/)([a-z]{2,3}[-_][A-Z]\w{1,3}|(intl|messages)/[a-z]{2})\.(json|ya?ml)$")
_EXAMPLES = re.compile(r"(^|/)examples?/")
_READ_BY_A_TOOL = re.compile(r"(?i)config|settings|package|composer|manifest|schema|rc\.json$")


@lru_cache(maxsize=MAX_FILES)
def layer_of(path: str) -> Layer:
    role = role_of(path)
    if role != "test" and _API_DOCUMENT.search(path):
        return "API"
    if _SUPPORTS_TESTS.search(path):
        return "tests"
    if role in _BY_ROLE:
        return _BY_ROLE[role]
    if _CLIENT.search(path) and not _SERVES.search(path):
        return "clients"
    if (holds_models(path) or _STORAGE.search(path)) and "controller" not in path.lower():
        return "storage"
    if _API.search(path):
        return "API"
    return "configuration" if _SETTINGS.search(path) else "code"


def is_translation(path: str) -> bool:
    return role_of(path) == "translation" or _NAMED_FOR_A_LOCALE.search(path) is not None


def is_sample(path: str) -> bool:
    """Whether a file shows how something is used, or holds data that is not the program's settings."""
    is_data = path.endswith(".json") and path.count("/") > 1 and layer_of(path) != "API"
    return _EXAMPLES.search(path) is not None or (is_data and not _READ_BY_A_TOOL.search(path.rpartition("/")[2]))
