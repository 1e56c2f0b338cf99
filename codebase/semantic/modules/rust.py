"""Rust: a crate is a tree of modules, and a path starts at `crate`, `self`, `super`, a child or a crate's name."""

from functools import cached_property
from typing import NamedTuple

from .dependencies import cargo_tables
from .ecosystem import Ecosystem
from .layout import ancestors, closest, folder_of, is_relative, join, name_of
from .manifests import items, string, table

_ROOT_FILES = ("lib.rs", "main.rs")
# Each file directly in one of these is a crate of its own.
_TARGET_FOLDERS = ("src/bin", "tests", "examples", "benches")


class _Module(NamedTuple):
    # Where its children lie.
    folder: str
    # Empty for a module that is written inside its parent's file, or that does not exist.
    file: str


class RustModules(Ecosystem):
    family = "rust"
    manifest_names = ("Cargo.toml",)

    def viewpoint(self, importer: str) -> str:
        return importer

    def files(self, importer: str, module: str) -> list[str]:
        if is_relative(module):
            return self.layout.first([join(folder_of(importer), module)])
        found = self._find(importer, module)
        return [found.file] if found and found.file else []

    def is_folder(self, importer: str, module: str) -> bool:
        found = self._find(importer, module)
        return found is not None and found.folder in self.layout.folders

    def _find(self, importer: str, module: str) -> _Module | None:
        first, *rest = module.split("/")
        found = self._start(importer, first)
        for name in rest:
            found = found and (self._parent(found, importer) if name == "super" else self._child(found, name))
        return found

    def _start(self, importer: str, name: str) -> _Module | None:
        own = self._module_of(importer)
        match name:
            case "self":
                return own
            case "super":
                return self._parent(own, importer)
            case "crate":
                return self._crate_of(importer)
            case _:
                child = self._child(own, name)
                # In a crate's root, `use shop::x` beside `shop.rs` means the child. Elsewhere it means the crate.
                return child if child.file and child.file != importer else self._crate_named(importer, name)

    def _module_of(self, path: str) -> _Module:
        owns_folder = name_of(path) == "mod.rs" or self._is_root(path)
        return _Module(folder_of(path) if owns_folder else path.removesuffix(".rs"), path)

    def _child(self, parent: _Module, name: str) -> _Module:
        folder = join(parent.folder, name)
        return _Module(folder, "".join(self.layout.first([f"{folder}.rs", f"{folder}/mod.rs"])))

    def _parent(self, module: _Module, importer: str) -> _Module:
        folder, crate = folder_of(module.folder), self._crate_of(importer)
        return crate if folder == crate.folder else self._child(_Module(folder_of(folder), ""), name_of(folder))

    def _is_root(self, path: str) -> bool:
        return name_of(path) in _ROOT_FILES or path in self._declared_roots or self._is_target_folder(folder_of(path))

    def _is_target_folder(self, folder: str) -> bool:
        packages = [*map(folder_of, self.manifests.above(folder, "Cargo.toml")), ""]
        return any(folder == join(packages[0], name) for name in _TARGET_FOLDERS)

    def _crate_of(self, path: str) -> _Module:
        if self._is_root(path):
            return self._module_of(path)
        folders = ancestors(folder_of(path))
        for folder in folders:
            declared = [
                root for root in self._declared_roots if folder_of(root) == folder and name_of(root) != "build.rs"
            ]
            roots = self.layout.first([*(join(folder, name) for name in _ROOT_FILES), *declared])
            if roots or self._is_target_folder(folder):
                return _Module(folder, "".join(roots))
        return _Module(next((folder for folder in folders if name_of(folder) == "src"), folders[0]), "")

    def _crate_named(self, importer: str, name: str) -> _Module | None:
        nearby = self.manifests.above(folder_of(importer), "Cargo.toml")
        for manifest in nearby:
            for dependencies in cargo_tables(self.manifests.read(manifest)):
                for key, dependency in dependencies.items():
                    if key.replace("-", "_") == name and (path := string(dependency, "path")):
                        return self._library_of(join(folder_of(manifest), path))
        manifest = closest(importer, self._by_name.get(name, ()))
        if manifest is not None:
            return self._library_of(folder_of(manifest))
        # Without its manifest, a crate is taken to be named after its folder.
        folders = (
            join(root, spelled) for spelled in {name, name.replace("_", "-")} for root in self.layout.roots(spelled)
        )
        unnamed = (folder for folder in folders if not self.manifests.read(join(folder, "Cargo.toml")))
        found = closest(importer, (folder for folder in unnamed if join(folder, "src/lib.rs") in self.layout))
        return None if found is None else self._library_of(found)

    def _library_of(self, package: str) -> _Module:
        root = join(package, string(self.manifests.read(join(package, "Cargo.toml")), "lib", "path") or "src/lib.rs")
        return _Module(folder_of(root), "".join(self.layout.first([root])))

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        paths: dict[str, list[str]] = {}
        for path in self.manifest_paths():
            cargo = self.manifests.read(path)
            name = string(cargo, "lib", "name") or string(cargo, "package", "name")
            paths.setdefault(name.replace("-", "_"), []).append(path)
        return paths

    @cached_property
    def _declared_roots(self) -> list[str]:
        roots: list[str] = []
        for path in self.manifest_paths():
            cargo = self.manifests.read(path)
            others = (target for kind in ("bin", "test", "example", "bench") for target in items(cargo, kind))
            files = [string(target, "path") for target in (table(cargo, "lib"), *others)]
            files.append(string(cargo, "package", "build") or "build.rs")
            roots += [join(folder_of(path), file) for file in files if file]
        return roots
