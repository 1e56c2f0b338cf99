"""Dart: `package:shop/cart.dart`, which the IR spells `shop/lib/cart.dart`, lies in the package named `shop`."""

import re
from functools import cached_property

from .ecosystem import Ecosystem
from .layout import closest, folder_of, is_relative, join
from .manifests import string

_PART = re.compile(r"""^part\s+['"]([^'"]+)['"]""", re.MULTILINE)
_PART_OF = re.compile(r"""^part\s+of\s+(?:['"]([^'"]+)['"])?""", re.MULTILINE)


class DartLibraries(Ecosystem):
    family = "dart"
    manifest_names = ("pubspec.yaml",)

    def files(self, importer: str, module: str) -> list[str]:
        if is_relative(module):
            return self.layout.first([join(folder_of(importer), module)])
        name, _, rest = module.partition("/")
        if manifest := closest(importer, self._by_name.get(name, ())):
            return self.layout.first([join(folder_of(manifest), rest)])
        own = self.manifests.above(folder_of(importer), "pubspec.yaml")[:1]
        if not rest or (own and own[0] not in self._by_name.get("", ())):
            return []
        for tail in (module, rest):
            if found := closest(importer, (join(root, tail) for root in self.layout.roots(tail))):
                return self.layout.first([found])
        return []

    def package(self, path: str) -> list[str]:
        """A library and its parts, with the library first."""
        library = path
        if part_of := _PART_OF.search(self.contents.text(path)):
            # An older part gives its library's name and not its file.
            candidates = self._meant(path, part_of[1]) if part_of[1] else self.layout.paths
            library = next((file for file in candidates if path in self._parts(file)), path)
        parts = self._parts(library)
        return [library, *parts] if parts else []

    def inputs(self) -> dict[str, str]:
        return super().inputs() | {path: " ".join(self.package(path)) for path in self.layout.paths}

    def _parts(self, path: str) -> list[str]:
        return [file for uri in _PART.findall(self.contents.text(path)) for file in self._meant(path, uri)]

    def _meant(self, path: str, uri: str) -> list[str]:
        is_in_package = uri.startswith("package:")
        return self.files(path, uri.removeprefix("package:").replace("/", "/lib/", 1) if is_in_package else f"./{uri}")

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        """Broken manifests have the empty name."""
        paths: dict[str, list[str]] = {}
        for path in self.manifest_paths():
            paths.setdefault(string(self.manifests.read(path), "name"), []).append(path)
        return paths
