"""What `tsconfig.json` and `jsconfig.json` say about imports."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import takewhile

from .layout import ancestors, below, folder_of, is_relative, join
from .manifests import Manifests, items, string, strings, table
from .node import NodePackages, best_match

NAMES = ("tsconfig.json", "jsconfig.json")
_CONFIG_DIR = "${configDir}"
_MOST_EXTENDED = 30


@dataclass(frozen=True)
class Setting:
    """A path is relative to the file that gives it, and not to the file that inherits it."""

    value: object
    folder: str


@dataclass(frozen=True)
class TsConfig:
    folder: str
    settings: Mapping[str, Setting] = field(default_factory=dict[str, Setting])
    # The files that it was read from.
    sources: tuple[str, ...] = ()
    problems: tuple[str, ...] = ()

    def places(self, name: str) -> list[str]:
        setting = self.settings.get(name)
        return [self._place(setting.folder, path) for path in strings(setting.value)] if setting else []

    def aliased(self, module: str) -> list[str]:
        """The targets that `paths` gives for a module."""
        paths = self.settings.get("paths")
        if paths is None or (match := best_match(table(paths.value), module)) is None:
            return []
        base = [*self.places("baseUrl"), paths.folder][0]
        return [self._place(base, target.replace("*", match.wildcard, 1)) for target in strings(match.value)]

    def includes(self, folder: str) -> bool:
        if "include" not in self.settings:
            return "files" not in self.settings and below(self.folder, folder) is not None
        fixed = ("/".join(takewhile(lambda part: "*" not in part, glob.split("/"))) for glob in self.places("include"))
        return any(below(start, folder) is not None for start in fixed)

    def _place(self, base: str, path: str) -> str:
        if path.startswith(_CONFIG_DIR):
            return join(self.folder, path.removeprefix(_CONFIG_DIR).lstrip("/"))
        return join(base, path)


class TsConfigs:
    def __init__(self, manifests: Manifests, packages: NodePackages) -> None:
        self._manifests, self._packages = manifests, packages
        self._loaded: dict[str, TsConfig] = {}
        self._governing: dict[str, list[TsConfig]] = {}

    def governing(self, folder: str) -> list[TsConfig]:
        """Those that include a folder, nearest first. Then the nearest others, since bundlers are less strict."""
        if folder not in self._governing:
            groups = [self.with_references(path) for path in self._manifests.above(folder, *NAMES)]
            including = [config for group in groups for config in group if config.includes(folder)]
            others = [config for group in groups[:1] for config in group if config.folder in ancestors(folder)]
            self._governing[folder] = including + [config for config in others if config not in including]
        return self._governing[folder]

    def with_references(self, path: str) -> list[TsConfig]:
        paths = [path]
        for referring in paths:
            for reference in items(self._manifests.read(referring), "references"):
                found = self._existing(join(folder_of(referring), string(reference, "path")))
                if found and found not in paths:
                    paths.append(found)
        return [self._load(found) for found in paths]

    def _load(self, path: str, extending: tuple[str, ...] = ()) -> TsConfig:
        if path not in self._loaded:
            config = self._read(path, extending)
            # What was read of a circle depends on where it was entered.
            if extending and config.problems:
                return config
            self._loaded[path] = config
        return self._loaded[path]

    def _read(self, path: str, extending: tuple[str, ...]) -> TsConfig:
        folder, data = folder_of(path), self._manifests.read(path)
        if path in extending:
            circle = sorted(extending[extending.index(path) :])
            through = f" through {', '.join(circle[1:])}" if circle[1:] else ""
            return TsConfig(folder, problems=(f"{circle[0]} extends itself{through}",))
        if len(extending) > _MOST_EXTENDED:
            return TsConfig(folder, problems=(f"{extending[0]} extends more than {_MOST_EXTENDED} files in a row",))
        problem = self._manifests.problem(path)
        config = TsConfig(folder, sources=(path,), problems=(f"{path} {problem}",) if problem else ())
        for base in self._bases(path, extending):
            config = TsConfig(
                folder,
                {**config.settings, **base.settings},
                tuple(dict.fromkeys(config.sources + base.sources)),
                tuple(dict.fromkeys(config.problems + base.problems)),
            )
        own = {name: data[name] for name in ("include", "files") if name in data} | table(data, "compilerOptions")
        return replace(config, settings={**config.settings, **{name: Setting(own[name], folder) for name in own}})

    def _bases(self, path: str, extending: tuple[str, ...]) -> Iterator[TsConfig]:
        folder = folder_of(path)
        for name in filter(None, strings(self._manifests.read(path), "extends")):
            targets = [join(folder, name)] if is_relative(name) else self._packages.config_targets(folder, name)
            if found := next(filter(None, map(self._existing, targets)), None):
                yield self._load(found, (*extending, path))
            elif is_relative(name) and not _is_made_by_a_tool(targets[0]):
                yield TsConfig(folder, problems=(f"{path} extends {name}, which is not in the repository",))

    def _existing(self, target: str) -> str | None:
        candidates = (target, f"{target}.json", join(target, "tsconfig.json"))
        return next((path for path in candidates if path.endswith(".json") and self._manifests.exists(path)), None)


def _is_made_by_a_tool(path: str) -> bool:
    """Such as `.nuxt/tsconfig.json`, which is never committed."""
    return any(part == "node_modules" or part.startswith(".") for part in folder_of(path).split("/"))
