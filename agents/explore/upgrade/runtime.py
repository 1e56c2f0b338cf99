"""Moving to another version of a language."""

import re

from ....codebase.codebase import Codebase
from ....codebase.libraries.importers import Importers
from ....codebase.libraries.pins import Package
from ....codebase.libraries.runtimes import DROPPED_MODULES, RUNTIMES, runtime_lines
from ....codebase.search.usages import lines_with
from ....config.wording import code, listed
from ...core.results import Answer, Claim, Observation
from .. import listing
from ..listing import by_file, evidence_of, size_of

_FILES_SHOWN = 12


def runtime_upgrade(name: str, importers: Importers, codebase: Codebase) -> Answer:
    runtime, pins = RUNTIMES[name], runtime_lines(name, codebase)
    if not pins:
        summary = f"Not here: no manifest, image or job gives a version of {runtime.title}."
        return Answer(summary=summary, certainty="likely")
    lines = by_file((place.path, place.line) for place, _ in pins)
    asking = re.compile("|".join(map(re.escape, runtime.checks)))
    checks = listing.split(by_file(lines_with(codebase, asking, runtime.checks)), codebase)[0]
    claims = list(listing.file_claims("Where the version is set", lines, codebase, _FILES_SHOWN, quotes=True))
    for version, modules in DROPPED_MODULES.get(name, {}).items():
        imported = [one for module in modules for one in importers.of(Package(module, name)) if one.root == module]
        if evidence := evidence_of(by_file((one.path, one.entry.line) for one in imported), codebase):
            text = f"Gone since {version}"
            claims.append(Claim(heading="Modules that were dropped", text=text, evidence=evidence, form="quotes"))
    claims += listing.file_claims("Code that asks for the version", checks, codebase, _FILES_SHOWN, quotes=True)
    versions = listed((code(version) for _, version in pins), 4)
    unread = f"{runtime.title}'s changelog was not read, nor which versions of it the dependencies support."
    return Answer(
        summary=f"The version of {runtime.title} is set at {code(pins[0][0].place)}. "
        f"In all it is given on {size_of(lines)}, as {versions}.",
        certainty="sure",
        claims=claims,
        unfollowed=[Observation(text=unread, evidence=[])],
        is_exhaustive=True,
    )
