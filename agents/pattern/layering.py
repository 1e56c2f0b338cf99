"""Layering: which parts import which, and which know nothing of the request or the environment."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise

from ...codebase.files.roles import stem_of
from ...codebase.syntax.facts import Import
from ...codebase.web.handlers import Handlers
from ...codebase.web.wiring import routes_in
from ...config.wording import code
from ..core.approaches import CONFIGURATION
from ..core.conventions import UNANIMOUS, Census, CodeSite, Departure, Norm, folders
from . import catalogue
from .survey import Survey, site_of

DATA_LAYER = re.compile(
    r"(?i)(?:/\*?[_.-]?|^)(models?|repos?|repositor(y|ies)|storage|stores?|db|database|dao|queries|persistence|domain)(/|\.\w+)$"
)
# Outside the data layer, this many files have to import one way before the other way is wrong.
IMPORTING_FILES = 12
PARALLEL_PACKAGES = 10
_PACKAGE_FILES = frozenset({"__init__", "index", "mod"})
_WIRING = frozenset({"main", "app", "server", "index", "routes", "router"})
_READS_SETTING = r"^settings\.[A-Z_]+$|^(config|setting|Settings\.get|Config\.get)$|^[cC]onfig\.[A-Za-z]\w*(\.\w+)?$"
# Set by the system or the runtime, and so no setting of the project's.
_AMBIENT = re.compile(r"\b(NODE_ENV|PATH|HOME|TERM|TZ|USER|TMPDIR|CI|LISTEN_(PID|FDS)|NOTIFY_SOCKET|WATCHDOG_USEC)\b")
_NAMES_A_VARIABLE = re.compile(r"""(?i:env\w*)(\.get)?[.(\[]\s*["']?[A-Z][A-Z0-9_]+\b(?!["']?\]?\s*=[^=])""")


class Imports:
    """Which files import which, on which line, and so which groups of files import which."""

    def __init__(self, survey: Survey) -> None:
        self._survey = survey
        self._known = set(survey.paths)
        self._lines: dict[str, dict[str, CodeSite]] = {}

    def of(self, path: str) -> dict[str, CodeSite]:
        """The files that one imports by name, each with the line. Imports that are for types only are left out."""
        if path not in self._lines:
            survey = self._survey
            imports = () if path.endswith((".d.ts", ".pyi")) else survey.codebase.facts(path).imports
            entries = [entry for entry in imports if not self._is_foreign(entry)]
            for line, match in survey.text_matches(survey.forms.type_import, path):
                entries = [entry for entry in entries if not line <= entry.line <= line + match[0].count("\n")]
            by_name: defaultdict[str, list[Import]] = defaultdict(list)
            for entry in entries:
                for name in {stem_of(entry.module), *entry.names}:
                    by_name[name].append(entry)
            self._lines[path] = {}
            for target in sorted(survey.codebase.imports.imported_by(path) & self._known):
                stem, folder = stem_of(target), posixpath.basename(posixpath.dirname(target))
                # An import without names takes a whole package.
                whole = [entry for entry in by_name[folder] if stem in _PACKAGE_FILES or not entry.names]
                if fitting := whole + by_name[stem]:
                    entry = max(fitting, key=lambda entry, target=target: _fit(entry, target))
                    self._lines[path][target] = CodeSite(path, entry.line, entry.module)
        return self._lines[path]

    @cached_property
    def edges(self) -> dict[tuple[str, str], dict[str, CodeSite]]:
        """For each pair of groups, the files of the first that import the second."""
        found: defaultdict[tuple[str, str], dict[str, CodeSite]] = defaultdict(dict)
        for path in self._survey.served:
            for target, site in self.of(path).items():
                for pair in self._pairs(path, target):
                    found[pair].setdefault(path, site)
        return dict(found)

    def direction(self, upper: str, lower: str) -> Norm:
        """How firmly `upper` imports `lower` and not the reverse."""
        down, up = (list(self.edges.get(pair, {}).values()) for pair in ((upper, lower), (lower, upper)))
        return Norm(lower, upper, down, up)

    def _is_foreign(self, entry: Import) -> bool:
        """A library's `Http/Request` ends like a file of the project's, but little else under its first name does."""
        return bool(entry.names) and self._own_roots[entry.module.partition("/")[0]] < 0

    @cached_property
    def _own_roots(self) -> Counter[str]:
        """By the first part of imports: how many more of them end in the name of a file or folder than do not."""
        names = {part.partition(".")[0] for path in self._survey.paths for part in path.split("/")}
        balance = Counter[str]()
        for module in {
            entry.module for path in self._survey.paths for entry in self._survey.codebase.facts(path).imports
        }:
            if not module.startswith("."):
                balance[module.partition("/")[0]] += 1 if stem_of(module) in names else -1
        return balance

    def _pairs(self, path: str, target: str) -> Iterator[tuple[str, str]]:
        """The two folders at which the paths part, and the kinds that only one of the files has."""
        own, other = folders(path), folders(target)
        apart = [folder for folder in own if folder not in other], [folder for folder in other if folder not in own]
        if all(apart):
            yield apart[0][-1], apart[1][-1]
        kinds, others = self._survey.kinds(path), self._survey.kinds(target)
        yield from ((one, two) for one in kinds if one not in others for two in others if two not in kinds)


def _fit(entry: Import, target: str) -> int:
    """How many parts of a path an import spells, from the right."""
    parts, written = target.rpartition(".")[0].split("/"), entry.module.split("/")
    spellings = [written, *([*written, name] for name in entry.names)]
    return max(len(posixpath.commonprefix([one[::-1], two[::-1]])) for one in spellings for two in (parts, parts[:-1]))


def departures(survey: Survey) -> Iterator[Departure]:
    handlers, imports = survey.application.handlers, Imports(survey)
    served = {handler.path for handler in handlers.comparable if handler.found_by != "neighbours"}
    # Whatever handles requests or wires the program together may import anything.
    wiring = {path for path in survey.paths if stem_of(path) in _WIRING or survey.means(stem_of(path), "wiring_files")}
    top = served | wiring | {path for path in survey.paths if routes_in(survey.codebase, path)}
    yield from (departure for departure in _upward(imports) if departure.site.path not in top)
    yield from _request_below(survey, imports, handlers)
    yield from _environment(survey)
    yield from _parallel(survey, imports)


def _upward(imports: Imports) -> Iterator[Departure]:
    for (upper, lower), down in imports.edges.items():
        is_data = DATA_LAYER.search(lower) is not None
        # Most kinds of file, such as forms and buttons, are no layers.
        if len(down) >= (UNANIMOUS if is_data else IMPORTING_FILES) and (is_data or not lower.startswith("**/")):
            norm = imports.direction(upper, lower)
            for site in norm.outnumbered:
                message = (
                    f"This makes {code(lower)} import {code(upper)}, while {norm.support:,} of the {norm.total:,} "
                    "files that import across the two do it the other way round."
                )
                is_due = norm.is_strict if is_data else len(norm.departing) == 1
                yield Departure(catalogue.UPWARD_IMPORT, site, norm, message, is_due, site.word)


def doing_without(survey: Survey, group: str, users: dict[str, CodeSite]) -> Norm:
    """How firmly a group's files do without something. `users` holds one use for each file that does not."""
    members = survey.members[group]
    clear = survey.file_sites(path for path in members if path not in users)
    return Norm("", group, clear, [users[path] for path in members if path in users])


def _parallel(survey: Survey, imports: Imports) -> Iterator[Departure]:
    """Many packages side by side, of which only one reaches for the database."""
    families: defaultdict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for path in survey.served:
        for package, parent in pairwise(folders(path)[:-1]):
            families[parent][package].append(path)
    querying = {reference.path for uses in survey.uses.values() for reference in uses if reference.use.sql}
    stores = {folders(path)[0] for path in querying if DATA_LAYER.search(folders(path)[0])}
    for parent, packages in families.items():
        if len(packages) < PARALLEL_PACKAGES:
            continue
        paths = [path for own in packages.values() for path in own]
        for store in sorted(stores):
            users = {
                path: site for path in paths for target, site in imports.of(path).items() if folders(target)[0] == store
            }
            clear = [own[0] for own in packages.values() if users.keys().isdisjoint(own)]
            norm = Norm("", parent, survey.file_sites(clear), list(users.values()))
            if not norm.is_strong or store.startswith(parent):
                continue
            for site in norm.departing:
                message = f"This imports {code(store)}, which {norm.share('packages')} do without."
                yield Departure(catalogue.UPWARD_IMPORT, site, norm, message, len(users) == 1, site.word)


def request_users(survey: Survey) -> list[CodeSite]:
    return [site_of(path, use) for path, use in survey.doing("request")]


def _request_below(survey: Survey, imports: Imports, handlers: Handlers) -> Iterator[Departure]:
    sites = request_users(survey) + [
        CodeSite(path, receiver.line, receiver.name) for path, receiver in handlers.receivers
    ]
    sites += survey.mark_sites("global", "request")
    touching = {site.path for site in sites}
    # A folder is about requests when most of its files are.
    web = {group for group, paths in survey.members.items() if len(touching.intersection(paths)) > len(paths) / 2}
    layers = [group for group in survey.members if DATA_LAYER.search(group) and group not in web]
    for path in dict.fromkeys(path for group in layers for path in survey.members[group]):
        sites += [site for target, site in imports.of(path).items() if folders(target)[0] in web and target in touching]
    users = {site.path: site for site in sorted(sites, reverse=True)}
    for group in layers:
        if not users.keys().isdisjoint(survey.members[group]):
            norm = doing_without(survey, group, users)
            for site in norm.departing:
                message = f"This depends on the request, which {norm.share('files')} know nothing of."
                yield Departure(catalogue.REQUEST_BELOW, site, norm, message, norm.is_strict, "request")


def _environment(survey: Survey) -> Iterator[Departure]:
    way = "the environment"
    direct = survey.sites_doing("environment", way, "call", "read")
    direct += survey.mark_sites("global", "environment", way)
    lines = ((site, survey.text_at(site)) for site in direct)
    direct = [site for site, text in lines if _NAMES_A_VARIABLE.search(text) and not _AMBIENT.search(text)]
    everything = direct + survey.sites(_READS_SETTING, "settings", "call", "read")
    everything += survey.sites_doing("settings", "settings", "call", "read")
    census = Census(site for site in everything if not CONFIGURATION.search(site.path))
    for site in census.of(way):
        norm, is_due = census.judge(site, strict=True)
        message = f"This reads the environment, while {norm.share('settings')} come from the configuration."
        yield Departure(catalogue.ENVIRONMENT, site, norm, message, is_due and census.norm("").is_strict)
