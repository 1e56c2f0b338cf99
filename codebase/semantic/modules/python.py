"""Python: an absolute import is looked for in each source root in turn."""

import sys
from collections.abc import Iterator
from functools import cache, cached_property
from typing import NamedTuple

from ...files.contents import Contents
from .dependencies import dependencies
from .ecosystem import Ecosystem
from .layout import ancestors, below, closest, folder_of, is_relative, join, name_of, tails
from .manifests import Manifests, Table, items, string, strings, table

_PROJECT_FILES = ("pyproject.toml", "setup.cfg", "setup.py", "manage.py")
_ENDINGS = ("/__init__.py", ".py", "/__init__.pyi", ".pyi")


class _Root(NamedTuple):
    folder: str
    # The package that the folder holds, with slashes. Empty if it holds top-level modules.
    package: str = ""


def _pyproject_roots(pyproject: Table) -> Iterator[_Root]:
    tool = table(pyproject, "tool")
    for package, folder in table(tool, "setuptools", "package-dir").items():
        yield _Root(string(folder), package.replace(".", "/"))
    yield from map(_Root, strings(tool, "setuptools", "packages", "find", "where"))
    yield from (_Root(string(package, "from")) for package in items(tool, "poetry", "packages"))
    for build in (table(tool, "hatch", "build", "targets", "wheel"), table(tool, "hatch", "build")):
        yield from (_Root(folder_of(join(package))) for package in strings(build, "packages"))
        yield from map(_Root, strings(build, "sources"))
        yield from (_Root(folder, join(string(package))) for folder, package in table(build, "sources").items())
    for keys in (
        ("pdm", "build", "package-dir"),
        ("pdm", "package-dir"),
        ("uv", "build-backend", "module-root"),
        ("maturin", "python-source"),
        ("pytest", "ini_options", "pythonpath"),
        ("pytest", "pythonpath"),
    ):
        yield from map(_Root, strings(tool, *keys))


def _setup_cfg_roots(setup: Table) -> Iterator[_Root]:
    for line in string(setup, "options", "package_dir").split("\n"):
        package, equals, folder = line.partition("=")
        if equals:
            yield _Root(folder.strip(), package.strip().replace(".", "/"))
    yield from (_Root(folder.strip()) for folder in strings(setup, "options.packages.find", "where"))


class PythonModules(Ecosystem):
    family = "python"
    manifest_names = (*_PROJECT_FILES, "requirements.txt", "Pipfile")

    def __init__(self, contents: Contents, manifests: Manifests) -> None:
        super().__init__(contents, manifests)
        self._roots, self._nearby = cache(self._roots_for), cache(self._projects_above)

    def files(self, importer: str, module: str) -> list[str]:
        if is_relative(module):
            target = join(folder_of(importer), module)
            if name_of(module) in ("", ".", ".."):
                return self.layout.first([join(target, "__init__.py"), join(target, "__init__.pyi")])
            return self._file(target)
        for target in self._targets(importer, module):
            if found := self._file(target):
                return found
        return self._by_path(importer, module)

    def is_folder(self, importer: str, module: str) -> bool:
        if is_relative(module):
            return join(folder_of(importer), module) in self.layout.folders
        # With only "a.b" mapped to a folder, "a" has no folder at all.
        if any(root.package.startswith(f"{module}/") for root in self._roots(folder_of(importer))):
            return True
        return any(target in self.layout.folders for target in self._targets(importer, module))

    def inputs(self) -> dict[str, str]:
        return super().inputs() | ({"__init__.py": self.contents.root.name} if self._is_package("") else {})

    def _file(self, target: str) -> list[str]:
        return self.layout.first((target + ending).lstrip("/") for ending in _ENDINGS)

    def _is_package(self, folder: str) -> bool:
        return join(folder, "__init__.py") in self.layout

    def _targets(self, importer: str, module: str) -> Iterator[str]:
        top = module.partition("/")[0]
        if top in sys.stdlib_module_names:
            # Only a regular module at the top of a project hides one of the standard library.
            folders = [*map(folder_of, self._nearby(folder_of(importer))), ""]
            tops = (folder for folder in folders if not self._is_package(folder) and self._file(join(folder, top)))
            yield from (join(folder, module) for folder in tops)
            return
        for root in self._roots(folder_of(importer)):
            if (rest := below(root.package, module)) is not None:
                yield join(root.folder, rest)

    def _projects_above(self, folder: str) -> list[str]:
        return self.manifests.above(folder, *_PROJECT_FILES)

    def _roots_for(self, folder: str) -> list[_Root]:
        """From the importer's folder outwards, and then the roots of the repository's other projects."""
        roots: list[_Root] = []
        for ancestor in ancestors(folder):
            if not self._is_package(ancestor):
                roots.append(_Root(ancestor))
            roots += self._projects.get(ancestor, ())
        roots.append(_Root("src"))
        if self._is_package(""):
            roots.append(_Root("", self.contents.root.name))
        others = (root for project in self._projects.values() for root in project)
        return list(dict.fromkeys([*roots, *others]))

    @cached_property
    def _projects(self) -> dict[str, list[_Root]]:
        """The source roots of each folder that has a manifest. Flit, like most tools, finds `src` by itself."""
        projects: dict[str, list[_Root]] = {}
        for path in self.manifests.named(*_PROJECT_FILES):
            folder, data = folder_of(path), self.manifests.read(path)
            declared = [*_pyproject_roots(data), *_setup_cfg_roots(data)]
            # A package may have a module of its own that is called `setup` or `manage`.
            if path.endswith(".py") and self._is_package(folder) and "__main__" not in self.contents.text(path):
                continue
            roots = [_Root(join(folder, root.folder), root.package) for root in (*declared, _Root(""), _Root("src"))]
            projects.setdefault(folder, []).extend(roots)
        return projects

    def _by_path(self, importer: str, module: str) -> list[str]:
        """Code may add to `sys.path`, and a repository may be a package itself, under a name that it does not give."""
        if "/" not in module or module.partition("/")[0] in sys.stdlib_module_names:
            return []
        may_have_prefix = self._is_package("") or all(map(self.manifests.problem, self._nearby(folder_of(importer))))
        for tail in [module, *tails(module)] if may_have_prefix else [module]:
            files = (file for root in self.layout.roots(tail) for file in self._file(join(root, tail)))
            if found := closest(importer, files):
                return [] if module.partition("/")[0].lower() in self._libraries else [found]
        return []

    @cached_property
    def _libraries(self) -> set[str]:
        """Most libraries are imported by the name that they are installed by."""
        declared = (dependencies(self.manifests, path) or () for path in self.manifest_paths())
        return {dependency.name.lower().replace("-", "_") for listed in declared for dependency in listed}
