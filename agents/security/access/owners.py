"""Records whose owner a pack declares. Loading one needs a check, whatever the handler's siblings do."""

import re
from collections.abc import Iterator

from ....codebase.files.families import family_of
from ....codebase.files.words import parts
from ....codebase.libraries.format.security import Owner
from ....codebase.web.guard_names import RIGHTS
from ....codebase.web.handlers import Handler
from ....config.wording import code
from ...core.identity import fingerprint_of
from ...core.results import Finding
from ...core.siblings import IN_FRONT
from .guarding import Guarding
from .ownership import ChosenId
from .unchecked import MISSING_OWNERSHIP_CHECK
from .vocabulary import kind_of

_SURE, _LIKELY, _DOUBTFUL = 0.8, 0.6, 0.3
# What stands after a model's name in that of the object which loads it.
_LOADER = re.compile(r" (model|repo|repository|store|dao|table|service)$")


def unchecked(guarding: Guarding) -> Iterator[Finding]:
    """At most one for each handler."""
    for handler, ownership in guarding.ownership.items():
        packs = guarding.program.packs.of(family_of(handler.path))
        owners = [owner for pack in packs for owner in pack.security.owners]
        loads = ((owner, chosen) for owner in owners for chosen in ownership.ids.values() if _loads(chosen, owner))
        missing = next(((owner, chosen) for owner, chosen in loads if not _is_tied(chosen, owner)), None)
        if missing and not guarding.application.guards.is_declared_open(handler):
            yield from _finding(guarding, handler, *missing)


def _loads(chosen: ChosenId, owner: Owner) -> bool:
    """By a name in the lookup. Where that names no model, by what the id is said to pick."""
    model = _singular(owner.model)
    if any(_singular(name) == model for name in chosen.loaders):
        return True
    return chosen.load is not None and not chosen.model and chosen.kind == model == kind_of(owner.model)


def _is_tied(chosen: ChosenId, owner: Owner) -> bool:
    """A tie that shows its fields has to go through one of the owner's."""
    way = set(parts(owner.through)) - {"id"}
    return chosen.check is not None and any(not fields or way & fields for fields in chosen.tied_through)


def _singular(name: str) -> str:
    return re.sub(r"ies$", "y", _LOADER.sub("", " ".join(parts(name)))).removesuffix("s")


def _finding(guarding: Guarding, handler: Handler, owner: Owner, chosen: ChosenId) -> Iterator[Finding]:
    if (load := chosen.load) is None:
        return
    right, evidence = guarding.guards[RIGHTS][handler], guarding.program.evidence
    # A route for staff is about anyone's records, and a record may be open to all on some condition.
    is_excused = (right and right.way == IN_FRONT) or guarding.ownership[handler].is_for_staff or chosen.gates
    confidence = _DOUBTFUL if is_excused else _LIKELY if chosen.check else _SURE
    label, way, place = guarding.label(handler), code(owner.through), evidence(load.path, load.line)
    message = f"{code(label)} loads {code(owner.model)} by the caller's id and does not check that {way} is the caller."
    fix = f"Limit the lookup to the records whose {way} is the caller."
    trace = [evidence(handler.path, handler.line), place]
    finding = MISSING_OWNERSHIP_CHECK.found(place, load.word, message, confidence, trace, fix)
    finding.fingerprint = fingerprint_of(finding.rule, label if handler.name.isupper() else handler.name)
    yield finding
