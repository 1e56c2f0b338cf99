"""PHP: Composer's autoload rules say which folder holds a namespace."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from .ecosystem import Ecosystem
from .layout import below, closest, folder_of, is_relative, join, name_of, tails
from .manifests import strings, table

_NAMESPACE = re.compile(r"^(?:<\?php\s.*?)?\s*namespace\s+([\w\\]+)\s*[;{]", re.MULTILINE)
_HEADER_LINES = 60
_SECTIONS = ("autoload", "autoload-dev")


class _Rule(NamedTuple):
    # With slashes.
    namespace: str
    folder: str
    # The folder of the `composer.json`.
    project: str


class PhpNamespaces(Ecosystem):
    family = "php"
    manifest_names = ("composer.json",)

    def files(self, importer: str, module: str) -> list[str]:
        if is_relative(module):
            target = join(folder_of(importer), module)
            return self.layout.first([target, f"{target}.php"])
        autoloaded = self.layout.first(f"{target}.php" for target in self._targets(importer, module))
        return autoloaded or self._by_declaration(importer, module)

    def package(self, path: str) -> list[str]:
        folder = folder_of(path)
        folders = [folder]
        for rule in self._rules:
            if (rest := below(rule.folder, folder)) is not None:
                folders += self._targets(path, join(rule.namespace, rest), project=rule.project)
        files = [file for folder in dict.fromkeys(folders) for file in self.layout.by_folder.get(folder, ())]
        if namespace := self._declared.get(path):
            files += [file for file, declared in self._declared.items() if declared == namespace]
        return list(dict.fromkeys(files))

    def is_folder(self, importer: str, module: str) -> bool:
        if any(target in self.layout.folders for target in self._targets(importer, module)):
            return True
        namespaces = {*(rule.namespace for rule in self._rules), *self._declared.values()}
        return any(below(module, namespace) is not None for namespace in namespaces)

    def inputs(self) -> dict[str, str]:
        return super().inputs() | self._declared

    def _targets(self, importer: str, name: str, project: str | None = None) -> Iterator[str]:
        """Where a class or a namespace may lie: in the importer's project first, and by the longest prefix first."""

        def rank(rule: _Rule) -> tuple[bool, int, int]:
            return below(rule.project, importer) is None, -len(rule.project), -len(rule.namespace)

        rules = (rule for rule in self._rules if below(rule.namespace, name) is not None)
        for rule in sorted((rule for rule in rules if project in (None, rule.project)), key=rank):
            yield join(rule.folder, below(rule.namespace, name) or "")

    @cached_property
    def _rules(self) -> list[_Rule]:
        rules: list[_Rule] = []
        for path in self.manifest_paths():
            project, data = folder_of(path), self.manifests.read(path)
            for section in _SECTIONS:
                for standard in ("psr-4", "psr-0"):
                    for prefix, folders in table(data, section, standard).items():
                        namespace = prefix.replace("\\", "/").strip("/")
                        # PSR-0 repeats the namespace inside the folder.
                        inside = namespace if standard == "psr-0" else ""
                        rules += [_Rule(namespace, join(project, top, inside), project) for top in strings(folders)]
        return rules

    @cached_property
    def _declared(self) -> dict[str, str]:
        """The namespaces that files declare where no rule gives one: in a `classmap`, or in a project with no rules."""
        ruled = {rule.project for rule in self._rules}
        listed = [
            join(folder_of(path), place)
            for path in self.manifest_paths()
            for section in _SECTIONS
            for field in ("classmap", "files")
            for place in strings(self.manifests.read(path), section, field)
        ]
        return {
            path: self._namespace_of(path)
            for path in self.layout.paths
            if all(below(project, path) is None for project in ruled)
            or any(below(place, path) is not None for place in listed)
        }

    def _namespace_of(self, path: str) -> str:
        declared = _NAMESPACE.search("\n".join(self.contents.lines(path)[:_HEADER_LINES]))
        return declared[1].replace("\\", "/") if declared else ""

    def _by_declaration(self, importer: str, module: str) -> list[str]:
        """A file that declares its namespace is not the library's file of the same name."""
        name = f"{name_of(module)}.php"
        namesakes = [path for root in self.layout.roots(name) if (path := join(root, name)) in self._declared]
        found = [path for path in namesakes if self._declared[path] == folder_of(module)]
        if not found:
            endings = tuple(f"/{tail}.php" for tail in (module, *tails(module)))
            found = [path for path in namesakes if not self._declared[path] and f"/{path}".endswith(endings)]
        return [path] if (path := closest(importer, found)) else []
