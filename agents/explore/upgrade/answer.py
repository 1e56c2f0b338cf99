"""Wording what stands on a library."""

import difflib
import re
from collections.abc import Iterator

from ....codebase.codebase import Codebase
from ....codebase.files.families import family_of
from ....codebase.files.layers import layer_of
from ....codebase.files.roles import role_of
from ....codebase.libraries.importers import Imported, Importers
from ....codebase.libraries.package_names import plain
from ....codebase.libraries.pins import Mention, Package, Pin, Pins, pins_in
from ....config.wording import code, counted, listed
from ...core.request import Request
from ...core.results import Answer, Claim, Observation
from .. import listing
from ..listing import Lines, evidence_of, size_of
from . import choice
from .runtime import runtime_upgrade
from .traces import configuration_files, traces_of
from .usage import counted_claims, import_lines, usage_claims

_CHANGELOG = Observation(
    text="The library's changelog was not read, so this is what uses it and not what the new version breaks.",
    evidence=[],
)
_UNIMPORTED = Observation(text="Uses that need no import, such as globals and plugins, are not counted.", evidence=[])
_ALL_PACKAGES = re.compile(r"(?i)\b(?:dependencies|deps|packages|libraries|gems|everything)\b")
_WIDELY_USED, _SETTINGS_SHOWN = 30, 3
_USERS_SHOWN, _OTHERS_SHOWN, _PINS_SHOWN, _NAMES_SHOWN, _NEAREST = 14, 5, 6, 12, 3


def upgrade(request: Request, codebase: Codebase) -> Answer | None:
    text, pins = request.focus.subject.prose, pins_in(codebase)
    mentions = list(pins.mentions(text))
    chosen = choice.moving(mentions, text)
    importers = Importers(codebase, codebase.modules, codebase.resolver)
    wanted = choice.wanted(mentions)
    if not chosen or (wanted and chosen[0].only_replaces(wanted[0])):
        if wanted:
            return _unpinned(wanted[0].text, pins, importers, codebase)
        return _manifests(pins) if _ALL_PACKAGES.search(text) else None
    if chosen[0].runtime:
        return runtime_upgrade(chosen[0].runtime, importers, codebase)
    # Only a word of other packages' names fits, and the code imports something that has the whole name.
    if not chosen[0].is_by_name and _imported_as(chosen[0].text, importers, codebase) and len(chosen[0].packages) > 1:
        return _unpinned(chosen[0].text, pins, importers, codebase)
    return _pinned(chosen, choice.successors(mentions, chosen), pins, importers, codebase)


def _pinned(
    chosen: list[Mention], next_ones: list[Package], pins: Pins, importers: Importers, codebase: Codebase
) -> Answer | None:
    packages = list(dict.fromkeys(package for mention in chosen for package in mention.packages))
    packages.sort(key=lambda package: not package.name.endswith("/core"))
    own = [pin for package in packages for pin in pins.of(package)]
    if not own:
        return None
    companions = [package for package in choice.companions(packages, pins) if package not in next_ones]
    beside = [pin for package in companions for pin in pins.of(package)]
    imported = [one for package in packages for one in importers.of(package)]
    users, asides = listing.split(import_lines(imported), codebase)
    indirect = import_lines([one for package in companions for one in importers.of(package) if one.path not in users])
    indirect = listing.split(indirect, codebase)[0]
    names = [*(package.name for package in packages), *(one.root for one in imported)]
    settings = configuration_files([*names, *(mention.text for mention in chosen)], codebase)
    manifests = {pin.evidence.path for pin in (*own, *beside)}
    seen = {*manifests, *settings, *indirect, *(one.path for one in imported)}
    traces = {path: lines for path, lines in traces_of(packages, names, codebase).items() if path not in seen}
    traces = listing.split(traces, codebase)[0]
    unparsed = {path: traces.pop(path) for path in list(traces) if role_of(path) == "source" and not family_of(path)}
    users = {path: lines for path, lines in users.items() if path not in settings}
    usage = [one for one in imported if one.path in users]
    configured = {path: traces.pop(path) for path in list(traces) if layer_of(path) == "configuration"}
    naming = _settings_claims(configured, codebase)
    # Among hundreds of importers no one matters as much as the settings do.
    is_widely_used = len(users) > _WIDELY_USED
    claims = [
        *_pin_claims("Pin", own),
        *_pin_claims("Packages that go with it", beside),
        *_pin_claims("Already here", [pin for package in next_ones for pin in pins.of(package)]),
        *([Claim(heading="Its configuration", text="", evidence=evidence_of(settings, codebase))] if settings else []),
        *(naming if is_widely_used else ()),
        *usage_claims(usage, importers, codebase),
        *listing.file_claims("Named in code that is not parsed", unparsed, codebase, _USERS_SHOWN),
        *counted_claims("Through the packages that go with it", indirect, codebase),
        *(() if is_widely_used else naming),
        *listing.file_claims("Also named in", traces, codebase, _OTHERS_SHOWN, quotes=True),
        *listing.aside_claims(asides, codebase),
    ]
    first = chosen[0]
    is_clear = first.is_clear or (first.is_by_name and not first.is_everyday)
    return Answer(
        summary=f"{_pinned_at(own)} {_size(users, unparsed, indirect, asides)}",
        certainty="sure" if first.is_clear and first.is_by_name else "likely" if is_clear else "guess",
        claims=claims,
        unfollowed=[_CHANGELOG, _UNIMPORTED],
        advice="" if is_clear else "If you mean another package, name it as its manifest does.",
        is_exhaustive=is_clear and bool(users or unparsed or indirect or settings),
    )


def _manifests(pins: Pins) -> Answer | None:
    by_path: dict[str, list[Pin]] = {}
    for pin in (pin for package in pins.packages for pin in pins.of(package)):
        by_path.setdefault(pin.evidence.path, []).append(pin)
    if not by_path:
        return None
    return Answer(
        summary=f"No one package is named. {counted(len(pins.packages), 'package')} can be found in "
        f"{listed(map(code, by_path), 2)}; which of them are out of date is not known here.",
        certainty="likely",
        claims=[
            Claim(heading="Manifests", text=counted(len(own), "package"), evidence=[own[0].evidence])
            for own in by_path.values()
        ],
        advice="Name a package to see what uses it.",
        is_exhaustive=True,
    )


def _pinned_at(pins: list[Pin]) -> str:
    labels = list(dict.fromkeys(code(f"{pin.name} {pin.version}".strip()) for pin in pins))
    firsts = {pin.evidence.path: pin.evidence.place for pin in reversed(pins)}
    places = listed((code(firsts[pin.evidence.path]) for pin in pins), 2)
    return f"{listed(labels, 2)} {'is' if len(labels) == 1 else 'are'} pinned at {places}."


def _size(users: Lines, unparsed: Lines, indirect: Lines, asides: dict[str, Lines]) -> str:
    sizes = [f"imported in {counted(len(users), 'source file')}"] if users else []
    sizes += [f"named in {counted(len(unparsed), 'file')} of code that is not parsed"] if unparsed else []
    size = f"It is {listed(sizes)}" if sizes else "No source file imports it directly"
    size += f", besides {listing.asides_counted(asides)}" if asides else ""
    return f"{size}; packages that go with it are used in {len(indirect)} more." if indirect else f"{size}."


def _settings_claims(lines: Lines, codebase: Codebase) -> Iterator[Claim]:
    shown = dict(list(lines.items())[:_SETTINGS_SHOWN])
    heading = "Settings and build files" + (f" ({len(shown)} of {len(lines)})" if len(lines) > len(shown) else "")
    return listing.file_claims(heading, shown, codebase, _SETTINGS_SHOWN, quotes=len(lines) == len(shown))


def _pin_claims(heading: str, pins: list[Pin]) -> Iterator[Claim]:
    evidence = list(dict.fromkeys(pin.evidence for pin in pins))
    names = list(dict.fromkeys(pin.name for pin in pins))
    if len(evidence) > _PINS_SHOWN:
        yield Claim(heading=heading, text=listed(map(code, names), _NAMES_SHOWN), evidence=evidence)
    elif evidence:
        yield Claim(heading=heading, text=listed(map(code, names), _PINS_SHOWN), evidence=evidence, form="quotes")


def _imported_as(name: str, importers: Importers, codebase: Codebase) -> list[Imported]:
    families = dict.fromkeys(family_of(path) for path in codebase.paths("source") if family_of(path))
    return [one for family in families for one in importers.of(Package(name.lower(), family))]


def _unpinned(name: str, pins: Pins, importers: Importers, codebase: Codebase) -> Answer:
    """It may still come with the language or with another package, or be copied into the repository."""
    imported = _imported_as(name, importers, codebase)
    users, asides = listing.split(import_lines(imported), codebase)
    if users:
        claims = list(usage_claims([one for one in imported if one.path in users], importers, codebase))
        return Answer(
            summary=f"No manifest names {code(name)}, but it is imported in {counted(len(users), 'file')}.",
            certainty="likely",
            claims=[*claims, *listing.aside_claims(asides, codebase)],
            unfollowed=[_CHANGELOG],
            is_exhaustive=True,
        )
    copies = [
        path
        for path in codebase.files
        if role_of(path) == "generated" and name.lower() in re.split(r"[/.-]", path.lower())
    ]
    traces = listing.split(traces_of([Package(name, "")], [name], codebase), codebase)[0]
    if copies:
        return Answer(
            summary=f"No manifest names {code(name)}, but there is a copy of it in {listing.folders_of(copies)}. "
            f"It is named on {size_of(traces)}.",
            certainty="likely",
            claims=list(listing.layer_claims(traces, codebase)),
            unfollowed=[
                _UNIMPORTED,
                _CHANGELOG,
            ],
        )
    by_name = {plain(package.name): package for package in pins.packages}
    close = difflib.get_close_matches(plain(name), by_name, _NEAREST)
    nearest = [pin for spelling in close for pin in pins.of(by_name[spelling])[:1]]
    others = f" The nearest: {listed(code(pin.name) for pin in nearest)}." if nearest else ""
    return Answer(
        summary=f"Not here: no manifest names {code(name)}, and no file imports it.{others}",
        certainty="likely",
        claims=[
            *listing.file_claims("Lines with the word", traces, codebase, _OTHERS_SHOWN, quotes=True),
            *_pin_claims("Nearest packages", nearest),
        ],
        advice="If the manifest calls it something else, ask again with that name.",
    )
