"""What the repository and the user's last prompts say about each specialist. Nothing here reads the prompt's words."""

import posixpath
import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

from pydantic import TypeAdapter

from ...cache import git
from ...cache.keys import key
from ...codebase.codebase import Codebase
from ...codebase.files import words
from ...codebase.files.roles import is_script, role_of
from ...codebase.libraries.stack import declared, manifests
from ...codebase.search.vocabulary import STOP_WORDS
from ...config.assistant import agents_of
from ...config.patterns import among
from ...config.specialists import Catalogue, Profile
from ...config.version import fingerprint

# With no manifest for it, a language counts from this share of the source files.
_LANGUAGE_SHARE = 0.25
_TEST_SCRIPT = re.compile(r'"test"\s*:\s*"(?!echo )')
_TITLES = "agent assistant expert specialist pro engineer developer dev master senior manager helper proactively"
_SUITS_ANY_AGENT = frozenset(words.stems(" ".join([*STOP_WORDS, _TITLES, "user example context file task"])))
TESTER = "qa-automation"


@dataclass(frozen=True)
class Presence:
    # The folder of the project that uses it, with a slash at its end unless it is the repository's own.
    folder: str
    # The file that shows it.
    shown_by: str


@dataclass(frozen=True)
class Survey:
    """By specialist."""

    present: dict[str, list[Presence]]
    recent: dict[str, str]
    has_interface: bool


@dataclass(frozen=True)
class OwnAgent:
    """One of `.claude/agents/`, known by the stems of its name and of its description."""

    name: str
    path: str
    titled: frozenset[str]
    described: frozenset[str]


_SURVEY = TypeAdapter(Survey)


def survey(codebase: Codebase, catalogue: Catalogue) -> Survey:
    snapshot, results = codebase.snapshot, codebase.caches.results
    given = {"catalogue": catalogue.model_dump(), "version": fingerprint("routing", "codebase", "cache", "config")}

    def compute() -> Survey:
        with ThreadPoolExecutor(1) as beside:
            changed = beside.submit(git.recent_files, codebase.root, snapshot.commit)
            # Most edits change neither the names of files nor a manifest, and so not the stack.
            declaring = {path: codebase.files[path] for path in manifests(codebase)}
            stack_key = key("stack", paths=list(codebase.files), manifests=declaring, **given)
            stack = results.get_or_compute(stack_key, _SURVEY, lambda: _stack(codebase, catalogue))
            paths = [path for path in changed.result() if path in codebase.files]
        return replace(stack, recent=_recent(paths, stack.present, catalogue))

    survey_key = key("survey", files=snapshot.digest, history=snapshot.history, **given)
    return results.get_or_compute(survey_key, _SURVEY, compute)


def own_agents(root: Path) -> list[OwnAgent]:
    def stems(text: str) -> frozenset[str]:
        return frozenset(stem for stem in words.stems(text) if len(stem) > 2) - _SUITS_ANY_AGENT

    # Descriptions often go on with example conversations, which are about anything.
    return [
        OwnAgent(
            name,
            definition.path,
            stems(name),
            stems(re.split(r"Examples?:|<example", definition.header.get("description", ""))[0]),
        )
        for name, definition in agents_of(root).items()
    ]


def nearest_project(found: Survey, catalogue: Catalogue, root: Path) -> str:
    """The folder of the innermost project around the working directory."""
    here = Path.cwd().resolve()
    inside = f"{here.relative_to(root).as_posix()}/" if here.is_relative_to(root) else ""
    folders = [
        place.folder for name, places in found.present.items() if catalogue.specialists[name].side for place in places
    ]
    return max((folder for folder in folders if inside.startswith(folder)), key=len, default="")


def _stack(codebase: Codebase, catalogue: Catalogue) -> Survey:
    everything = [path for path in codebase.files if role_of(path) != "generated"]
    # A manifest among the docs, tests or examples says nothing about the product.
    own = [path for path in everything if role_of(f"{posixpath.dirname(path)}/x.py".lstrip("/")) == "source"]
    own = [path for path in own if not is_script(f"{posixpath.dirname(path)}/")]
    uses = {
        path: {framework.name for framework in declared(codebase, path)}
        for path in manifests(codebase)
        if path in set(own)
    }
    sources = codebase.paths("source")
    present: dict[str, list[Presence]] = {}
    for name, profile in catalogue.specialists.items():
        shown_by = [path for path, names in uses.items() if names.intersection(profile.frameworks)]
        shown_by += among(profile.markers, own if profile.side else everything)
        if name == TESTER:
            shown_by += [path for path in uses if path.endswith(".json") and _TEST_SCRIPT.search(codebase.text(path))]
        if places := _places(profile, shown_by, sources):
            present[name] = places
    for profile in catalogue.specialists.values():
        if profile.name not in present:
            continue
        for lesser in profile.replaces:
            taken = {presence.folder for presence in present[profile.name]}
            present[lesser] = [presence for presence in present.get(lesser, []) if presence.folder not in taken]
    present = {name: places for name, places in present.items() if places}
    has_interface = any(catalogue.specialists[name].side in ("frontend", "mobile") for name in present)
    return Survey(present, {}, has_interface or bool(codebase.paths("template", "style")))


def _recent(changed: list[str], present: dict[str, list[Presence]], catalogue: Catalogue) -> dict[str, str]:
    recent: dict[str, str] = {}
    for name, profile in catalogue.specialists.items():
        folders = tuple(presence.folder for presence in present.get(name, ())) if profile.side else ("",)
        own = [path for path in changed if path.startswith(folders)]
        if own and (found := among(profile.files, own)):
            recent[name] = found[0]
    return recent


def _places(profile: Profile, shown_by: list[str], sources: list[str]) -> list[Presence]:
    if not profile.side:
        return [Presence("", path) for path in shown_by[:1]]
    written = among(profile.language, sources)
    by_folder = {path[: path.rfind("/") + 1]: path for path in reversed(shown_by)}
    # A manifest with no code in its language under it is for a tool, unless there is no code at all yet.
    if profile.language and sources:
        by_folder = {
            folder: path
            for folder, path in by_folder.items()
            if any(file.startswith(folder) for file in written) or not folder
        }
    if not by_folder and written and len(written) >= _LANGUAGE_SHARE * len(sources):
        return [Presence("", written[0])]
    return [Presence(folder, path) for folder, path in sorted(by_folder.items())]
