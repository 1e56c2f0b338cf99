"""Steps for adding something that the repository has done before: a feature or a field."""

import posixpath
import re
from collections.abc import Iterator

from ...codebase.codebase import Codebase
from ...codebase.files import words
from ...codebase.files.evidence import Evidence
from ...codebase.files.families import family_of
from ...codebase.files.roles import Role, is_changelog, role_of
from ...config.wording import code, listed
from ..core.focus import Focus
from ..core.focus.precedent import Feature, NewField
from ..core.results import Step
from .options import column_or_document

_NUMBERED = re.compile(r"(?<![^/])(?P<number>\d+)(?P<rest>[^/]*)(?P<inner>/[^/\d][^/]*)?$")
_DATE = re.compile(r"[-_]\d\d[-_]")
_COUNTER_DIGITS = 4
_SITE_ACTIONS: dict[tuple[Role, ...], str] = {
    ("source",): "Add it wherever the code names {name}",
    ("template", "style"): "Add it to the templates that name {name}",
    ("config", "docs"): "Describe it where the configuration and docs name {name}",
}


def copy_feature(focus: Focus, feature: Feature, codebase: Codebase) -> Iterator[Step]:
    name = feature.new_name or focus.task.thing or "the new feature"
    if feature.already:
        yield Step(
            action=f"Read what the repository already has for {name}, before adding to it.", paths=feature.already
        )
        return

    def copy(action: str, *, tests: bool) -> Iterator[Step]:
        if own := [path for path in feature.copies if (role_of(path) == "test") == tests]:
            yield Step(action=action, paths=own, new_paths=[new for path in own if (new := feature.copies[path])])

    if feature.helpers:
        helpers = listed((code(symbol.name) for _, symbol in feature.helpers), 3)
        yield Step(
            action=f"Give {name} what {feature.name} has in {helpers}.",
            paths=list(dict.fromkeys(path for path, _ in feature.helpers)),
            evidence=[codebase.evidence(path, symbol.line) for path, symbol in feature.helpers],
        )
    yield from copy(f"Write {name} on the model of {feature.name}.", tests=False)
    if migrations := [site for site, _ in feature.sites if role_of(site.path) == "migration"]:
        site = max(migrations, key=lambda place: place.path)
        yield from migration(site.path, feature.new_name, f"{feature.name} has one", codebase, site)
    yield from _sites(feature.sites, feature.name)
    yield from copy(f"Write its tests on the model of those for {feature.name}.", tests=True)


def remove_feature(feature: Feature, codebase: Codebase) -> Iterator[Step]:
    """What names it goes first, so that nothing is left pointing at deleted files."""
    sites = [site for site, _ in feature.sites if role_of(site.path) != "migration" and not is_changelog(site.path)]
    for action, is_code in (
        (f"Take {feature.name} out of the code.", True),
        ("Take it out of the other files.", False),
    ):
        if places := [site for site in sites if (role_of(site.path) == "source") == is_code]:
            yield Step(action=action, paths=[site.path for site in places], evidence=places)
    yield Step(action="Delete its own files.", paths=list(feature.copies))
    if site := next((place for place, _ in feature.sites if role_of(place.path) == "migration"), None):
        yield from migration(site.path, f"remove {feature.name}", f"an earlier one names {feature.name}", codebase)


def add_field(focus: Focus, field: NewField, codebase: Codebase) -> Iterator[Step]:
    owner = code(field.owner.name)
    beside = f", beside {code(field.peer.name)}" if field.peer else ""
    place = codebase.evidence(field.path, (field.peer or field.owner).line)
    name = re.sub(r"(?i)\s+(field|column|attribute|property)$", "", focus.task.thing)
    yield Step(action=f'Add "{name}" to {owner}{beside}.', paths=[field.path], evidence=[place])
    variant = re.compile(rf"{re.escape(field.owner.name)}(Base|Create|Update|Public|In|Out|Dict|Schema|\w+Request)$")
    if variants := [symbol for symbol in codebase.facts(field.path).symbols if variant.match(symbol.name)]:
        yield Step(
            action=f"Decide whether {listed(code(symbol.name) for symbol in variants)} should have it too.",
            paths=[field.path],
            evidence=[codebase.evidence(field.path, symbol.line) for symbol in variants],
        )
    for step in migration(field.path, f"{field.owner.name} {name}", f"if {owner} is stored", codebase):
        yield step.model_copy(update={"options": column_or_document(field, codebase)})
    if field.peer:
        yield from _sites(
            [(site, count) for site, count in field.sites if site.path != field.path or count > 1],
            code(field.peer.name),
        )
    covered = {field.path, *(site.path for site, _ in field.sites)}
    rest = [match for match in focus.matches if match.path not in covered and match.file.evidence]
    if rest:
        yield Step(
            action=f"Carry it through the other code for {owner}.",
            paths=[match.path for match in rest],
            evidence=[match.file.evidence for match in rest if match.file.evidence],
        )


def _sites(sites: list[tuple[Evidence, int]], name: str) -> Iterator[Step]:
    for roles, action in _SITE_ACTIONS.items():
        places = [site for site, _ in sites if role_of(site.path) in roles]
        places = [site for site in places if roles[0] == "source" or not is_changelog(site.path)]
        if places:
            yield Step(action=action.format(name=name) + ".", paths=[site.path for site in places], evidence=places)
    translated = [site for site, _ in sites if role_of(site.path) == "translation"]
    if site := next((place for place in translated if "en" in words.parts(place.path)), None):
        yield Step(action=f"Add its strings beside those for {name}.", paths=[site.path], evidence=[site])


def migration(near: str, name: str, why: str, codebase: Codebase, like: Evidence | None = None) -> Iterator[Step]:
    migrations = [
        path
        for path in codebase.paths("migration")
        if codebase.text(path).strip() and (family_of(path) or path.endswith(".sql"))
    ]
    if not migrations:
        return
    shared = {path: len(posixpath.commonpath([posixpath.dirname(near), path])) for path in migrations}
    closest = max(shared.values())
    nearby = [path for path in migrations if shared[path] == closest]
    # The number is in the file's name or, as with Prisma, in its folder's.
    numbered = {path: found for path in nearby if (found := _NUMBERED.search(path))}
    latest = _alembic_head(nearby, codebase) or max(numbered or nearby, key=_natural_order)
    new: list[str] = []
    if (found := numbered.get(latest)) and len(found["number"]) <= _COUNTER_DIGITS and not _DATE.match(found["rest"]):
        number = str(int(found["number"]) + 1).zfill(len(found["number"]))
        ending = found["inner"] or posixpath.splitext(latest)[1]
        new = [f"{latest[: found.start('number')]}{number}_{'_'.join(words.parts(name))}{ending}"]
    where = "at the end of the list" if len(nearby) == 1 and not numbered else "after the latest"
    yield Step(
        action=f"Add a migration {where} ({why}).",
        paths=[latest],
        new_paths=new,
        evidence=[like] if like and like.path == latest else [],
    )


def _natural_order(path: str) -> list[str]:
    found = _NUMBERED.search(path)
    return [part.zfill(20) for part in re.split(r"(\d+)", found[0] if found else posixpath.basename(path))]


def _alembic_head(migrations: list[str], codebase: Codebase) -> str | None:
    """Alembic's files are in no order. Each names the one before it, and nobody names the last."""
    texts = {path: codebase.text(path) for path in migrations}
    parents = " ".join(found for text in texts.values() for found in re.findall(r"(?m)^down_revision\b.*", text))
    revisions = {path: re.search(r"(?m)^revision\b.*?=\s*['\"](\w+)", text) for path, text in texts.items()}
    return next((path for path, found in revisions.items() if found and found[1] not in parents), None)
