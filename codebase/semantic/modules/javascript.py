"""JavaScript and TypeScript: a module becomes a list of targets, and a target becomes a file."""

import re
from collections.abc import Iterable, Iterator

from ...files.contents import Contents
from ...files.families import SUFFIXES
from . import tsconfig
from .ecosystem import Ecosystem
from .layout import ancestors, below, closest, folder_of, is_relative, join, name_of, tails
from .manifests import Manifests
from .node import NodePackages, split_package

_TYPED = (".ts", ".tsx", ".mts", ".cts")
_UNTYPED = (".js", ".jsx", ".mjs", ".cjs")
_DECLARATIONS = (".d.ts", ".d.mts", ".d.cts")
_COMPILED_FROM = {".js": (".ts", ".tsx", ".jsx"), ".jsx": (".tsx", ".ts"), ".mjs": (".mts",), ".cjs": (".cts",)}
_BUILD_FOLDERS = frozenset("dist build lib out esm cjs es umd types".split())
_BUILT_SUFFIX = re.compile(r"(\.(d|esm?|cjs|umd|min|module|modern))*\.[cm]?[jt]sx?$")
# Bundlers define aliases in code, which is not read: `@/x`, `~/x`, `~~/x`, `$lib/x`, `@components/x`.
_ALIAS = re.compile(r"[@~#$]+([\w-]*)/(.*)")


class JavaScriptModules(Ecosystem):
    family = "javascript"
    manifest_names = ("package.json", "pnpm-workspace.yaml", *tsconfig.NAMES)

    def __init__(self, contents: Contents, manifests: Manifests) -> None:
        super().__init__(contents, manifests)
        self._packages = NodePackages(manifests)
        self._configs = tsconfig.TsConfigs(manifests, self._packages)

    def files(self, importer: str, module: str) -> list[str]:
        # A bundler's query, as in `./worker?url`, does not change the file.
        module = module.partition("?")[0]
        if is_relative(module):
            is_folder = name_of(module) in ("", ".", "..")
            return self._first(importer, [join(folder_of(importer), module)], is_folder=is_folder)
        if ":" in module or not module:
            return []
        return self._first(importer, self._targets(folder_of(importer), module)) or self._by_path(importer, module)

    def problems(self, manifest: str) -> list[str]:
        if name_of(manifest) not in tsconfig.NAMES:
            return super().problems(manifest)
        return [problem for config in self._configs.with_references(manifest) for problem in config.problems]

    def inputs(self) -> dict[str, str]:
        paths = self.manifests.named(*tsconfig.NAMES)
        configs = (config for path in paths for config in self._configs.with_references(path))
        return super().inputs() | {path: self.contents.files[path] for config in configs for path in config.sources}

    def _targets(self, folder: str, module: str) -> Iterator[str]:
        for config in self._configs.governing(folder):
            yield from config.aliased(module)
            yield from (join(base, module) for base in config.places("baseUrl"))
        modules = [module]
        if module.startswith("#"):
            package, modules = self._packages.private_import(folder, module)
            yield from self._built_or_source(package, [entry for entry in modules if is_relative(entry)])
        for name, subpath in map(split_package, modules):
            if (package := self._packages.find(folder, name)) is not None:
                yield from self._built_or_source(package, [*self._packages.entries(package, subpath), subpath])

    def _built_or_source(self, package: str, entries: list[str]) -> Iterator[str]:
        """An entry such as `dist/esm/forms.js` is seldom committed, so `src/forms` follows it."""
        configs = [config for config in self._configs.governing(package) if config.folder == package]
        sources = [*(root for config in configs for root in config.places("rootDir")), join(package, "src"), package]
        outputs = [output for config in configs for output in config.places("outDir")]
        for entry in entries:
            target = join(package, entry)
            yield target
            rests = [rest for output in outputs if (rest := below(output, target)) is not None]
            rests.append(join(entry))
            while rests[-1].partition("/")[0] in _BUILD_FOLDERS:
                rests.append(rests[-1].partition("/")[2])
            yield from (join(source, _BUILT_SUFFIX.sub("", rest)) for rest in rests for source in sources)

    def _first(self, importer: str, targets: Iterable[str], *, is_folder: bool = False) -> list[str]:
        """A declaration file counts only when no target has code."""
        declarations: list[str] = []
        for target in targets:
            for path in self._candidates(importer, target, is_folder=is_folder):
                if path in self.layout:
                    if not path.endswith(_DECLARATIONS):
                        return [path]
                    declarations.append(path)
        return declarations[:1]

    def _candidates(self, importer: str, target: str, *, is_folder: bool) -> Iterator[str]:
        is_untyped = importer.endswith(_UNTYPED)
        suffixes = (*(_UNTYPED + _TYPED if is_untyped else _TYPED + _UNTYPED), ".vue", *_DECLARATIONS)
        if not is_folder:
            stem, dot, suffix = target.rpartition(".")
            sources = [stem + source for source in _COMPILED_FROM.get(dot + suffix, ())]
            yield from [target, *sources] if is_untyped else [*sources, target]
            yield from (target + suffix for suffix in suffixes)
            if sources:
                yield from (stem + suffix for suffix in _DECLARATIONS)
        if self.manifests.exists(join(target, "package.json")):
            for entry in self._built_or_source(target, self._packages.entries(target, "")):
                yield from (entry + suffix for suffix in ("", *suffixes))
                yield from (join(entry, f"index{suffix}") for suffix in suffixes)
        index = join(target, "index")
        yield from (index + suffix for suffix in suffixes)

    def _by_path(self, importer: str, module: str) -> list[str]:
        folder = folder_of(importer)
        if self._packages.is_library(folder, split_package(module)[0]):
            return []
        if module.endswith(SUFFIXES[self.family]) and not module.endswith(".vue"):
            module = module.rpartition(".")[0]
        nearby = self.manifests.above(folder, "package.json")
        is_blind = all(self.manifests.problem(path) for path in nearby)
        wanted = [module]
        if alias := _ALIAS.fullmatch(module):
            name, rest = alias.groups()
            # `@scope/name` is a library if the manifests can be trusted to list ours.
            wanted = [join(name, rest), rest] if is_blind or not module.startswith("@") else [join(name, rest)]
        if is_blind:
            wanted += tails(wanted[-1])
        for tail in filter(None, wanted):
            roots = self.layout.roots(tail)
            if "/" not in tail:
                near = {join(above, source) for above in ancestors(folder) for source in ("", "src" if alias else "")}
                roots = [root for root in roots if root in near]
            files = (file for root in roots for file in self._first(importer, [join(root, tail)]))
            if found := closest(importer, files):
                return [found]
        return []
