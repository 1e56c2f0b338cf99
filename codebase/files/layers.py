"""Which layer of an application a file belongs to, going by its path."""

import re
from typing import Literal, get_args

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
    r"|(^|/)(frontend|client|webapp|web|ui|src-ui|static|assets|resources|public)/(?!(.*/)?api/).*\.[cm]?[jt]s$"
)
_API = re.compile(
    r"(?i)(^|[/._-])(api|routes?|routers?|views?|handlers?|endpoints?|urls|dtos?|forms?|seriali[sz]ers?)[/.]"
    r"|controllers?[/.]"
)
_STORAGE = re.compile(r"(?i)(^|[/._-])(db|database|storage|store|repos?|repositor(y|ies)|queries)[/.]|\.(sql|prisma)$")


def layer_of(path: str) -> Layer:
    role = role_of(path)
    if role != "test" and _API_DOCUMENT.search(path):
        return "API"
    if role in _BY_ROLE:
        return _BY_ROLE[role]
    if _CLIENT.search(path):
        return "clients"
    if holds_models(path) or _STORAGE.search(path):
        return "storage"
    return "API" if _API.search(path) else "code"
