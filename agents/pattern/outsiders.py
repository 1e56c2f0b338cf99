"""Source files that the project's conventions do not bind: copies of libraries, generated code and tests' helpers.

An audit leaves out what a path or a first comment gives away. The rest would not only be reported on: a copied library
of 50,000 lines outvotes the project on what its conventions are.
"""

import posixpath
import re

from ...codebase.codebase import Codebase
from ..core.conventions import folders
from ..core.left_out import HEAD_LINES, is_copied_script

_LICENCE = re.compile(r"(?i)(licen[cs]e|copying)(\.md|\.txt|-\w+)?")
# Where libraries are copied to. Elsewhere a licence marks a package, or a part that is sold apart.
_SHELF = re.compile(r"(^|/)(libs?|modules|ext|externals?|deps|static|public|assets|wwwroot)/.")
# With so many licensed folders on one shelf, the others there are libraries too.
_LIBRARIES = 5
_APART = re.compile(
    r"^(overrides|patche[sd]|forks|\.\w+)/|(^|/)(tests?|testing|mocks?|fakes?|fixtures)/|(^|/)test_\w+\.go$"
)
_GENERATED = re.compile(r"(?i)do not (edit|modify)")


def outsiders(codebase: Codebase, paths: list[str]) -> set[str]:
    shelved = _licensed_folders(codebase)
    return {path for path in paths if path.startswith(shelved) or _APART.search(path) or _says_so(codebase, path)}


def is_licence(path: str) -> bool:
    return _LICENCE.fullmatch(path.rpartition("/")[2]) is not None


def _licensed_folders(codebase: Codebase) -> tuple[str, ...]:
    licences = filter(is_licence, codebase.files)
    own = {folders(path)[0] for path in licences if _SHELF.search(posixpath.dirname(path))}
    parents = [folders(folder.rstrip("/"))[0] for folder in own]
    return (*own, *(parent for parent in set(parents) if parents.count(parent) >= _LIBRARIES))


def _says_so(codebase: Codebase, path: str) -> bool:
    head = "\n".join(codebase.lines(path)[:HEAD_LINES])
    return ("generated" in head and _GENERATED.search(head) is not None) or is_copied_script(codebase, path)
