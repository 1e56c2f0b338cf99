"""Java: a package is a path below a source root, and may have a folder in several roots."""

import re
from functools import cached_property

from .ecosystem import Ecosystem
from .layout import ancestors, closest, folder_of, join, name_of, tails

# Maven's and Gradle's layout.
_SOURCE_ROOT = re.compile(r"(?:(?P<project>.*)/)?src/\w+/java(?:/(?P<package>.*))?")


class JavaPackages(Ecosystem):
    family = "java"

    def files(self, importer: str, module: str) -> list[str]:
        classes = (join(folder, f"{name_of(module)}.java") for folder in self._folders(folder_of(module)))
        if found := closest(importer, (path for path in classes if path in self.layout)):
            return [found]
        folder = closest(importer, self._folders(module))
        return [] if folder is None else self._with_other_roots(folder)

    def package(self, path: str) -> list[str]:
        return self._with_other_roots(folder_of(path))

    def is_folder(self, importer: str, module: str) -> bool:
        return module in self._outer_packages

    @cached_property
    def _outer_packages(self) -> set[str]:
        return {outer for package in self._by_package for outer in ancestors(package)}

    def _with_other_roots(self, folder: str) -> list[str]:
        """The files of a folder, and of the same package in the project's other roots, such as `src/test/java`."""
        folders = [folder]
        if own := _SOURCE_ROOT.fullmatch(folder):
            namesakes = self._by_package.get(own["package"] or "", {})
            folders += [other for other, project in namesakes.items() if project == own["project"] and other != folder]
        return [path for folder in folders for path in self.layout.by_folder.get(folder, ())]

    @cached_property
    def _by_package(self) -> dict[str, dict[str, str | None]]:
        """The folders of each package, with the project of each."""
        packages: dict[str, dict[str, str | None]] = {}
        for folder in self.layout.by_folder:
            if match := _SOURCE_ROOT.fullmatch(folder):
                packages.setdefault(match["package"] or "", {})[folder] = match["project"]
        return packages

    def _folders(self, package: str) -> list[str]:
        if not package or package.startswith("java/"):
            return []
        if package in self._by_package:
            return list(self._by_package[package])
        for tail in (package, *tails(package)):
            folders = (join(root, tail) for root in self.layout.roots(tail))
            if found := [
                name for name in folders if name in self.layout.by_folder and not _SOURCE_ROOT.fullmatch(name)
            ]:
                return found
        return []
