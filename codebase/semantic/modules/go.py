"""Go: an import path is a module's path followed by a folder, and a folder is a package."""

from functools import cached_property

from .ecosystem import Ecosystem
from .layout import below, closest, folder_of, is_relative, join, name_of, tails
from .manifests import items, strings

_TEST = "_test.go"


class GoPackages(Ecosystem):
    family = "go"
    manifest_names = ("go.mod", "go.work")

    def files(self, importer: str, module: str) -> list[str]:
        folder = self._folder(importer, module)
        return [] if folder is None else self._without_tests(folder)

    def package(self, path: str) -> list[str]:
        folder = folder_of(path)
        return self.layout.by_folder.get(folder, []) if path.endswith(_TEST) else self._without_tests(folder)

    def problems(self, manifest: str) -> list[str]:
        is_nameless = name_of(manifest) == "go.mod" and not self._module_path(manifest)
        return super().problems(manifest) or ([f"{manifest} has no `module` line"] if is_nameless else [])

    def _without_tests(self, folder: str) -> list[str]:
        return [path for path in self.layout.by_folder.get(folder, ()) if not path.endswith(_TEST)]

    def _folder(self, importer: str, module: str) -> str | None:
        if is_relative(module):
            return join(folder_of(importer), module)
        own = self.manifests.above(folder_of(importer), "go.mod")[:1]
        homes = self._all_modules.copy()
        for manifest in (*own, *self.manifests.above(folder_of(importer), "go.work")[:1]):
            homes |= self._linked(manifest)
        for prefix in sorted(homes, key=len, reverse=True):
            if prefix and (rest := below(prefix, module)) is not None:
                return join(homes[prefix], rest)
        return None if own and self._module_path(own[0]) else self._by_path(importer, module)

    def _directives(self, manifest: str, verb: str) -> list[list[str]]:
        return [strings(arguments) for arguments in items(self.manifests.read(manifest), verb) if arguments]

    def _module_path(self, manifest: str) -> str:
        return next((arguments[0] for arguments in self._directives(manifest, "module")), "")

    @cached_property
    def _all_modules(self) -> dict[str, str]:
        """Folders by module path. A module that requires another of the repository means a version of that code."""
        return {self._module_path(path): folder_of(path) for path in reversed(self.manifests.named("go.mod"))}

    def _linked(self, manifest: str) -> dict[str, str]:
        """The folders that a manifest gives for module paths: its own, and those of `use` and `replace`."""
        folder = folder_of(manifest)
        used = [join(folder, arguments[0]) for arguments in self._directives(manifest, "use")]
        homes = {self._module_path(join(home, "go.mod")): home for home in used}
        for arguments in self._directives(manifest, "replace"):
            if is_relative(arguments[-1]):
                homes[arguments[0]] = join(folder, arguments[-1])
        return homes | {self._module_path(manifest): folder}

    def _by_path(self, importer: str, module: str) -> str | None:
        if "/" not in module:
            return None
        for tail in [module, *tails(module)]:
            folders = (join(root, tail) for root in self.layout.roots(tail))
            if found := closest(importer, (folder for folder in folders if folder in self.layout.by_folder)):
                return found
        # A last name alone is trusted only at the top, where a module's own packages are.
        tops = (join(root, name_of(module)) for root in ("", "app", "src", "lib"))
        return next((folder for folder in tops if "/" in module and folder in self.layout.by_folder), None)
