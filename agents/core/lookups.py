"""Looking things up for a person or a model. These see the files of the snapshot and nothing else."""

import difflib
import posixpath
from collections.abc import Callable
from typing import Any, NamedTuple

from ...codebase.codebase import Codebase
from ...codebase.files.evidence import Evidence
from ...codebase.files.roles import role_of
from ...codebase.search.lookup import definitions
from ...codebase.search.matches import File, SymbolRef, search
from ...codebase.semantic.sources import Definition
from ...config.errors import InputError
from ...config.wording import code, counted
from .results import Reply

_LINES_AT_ONCE = 2000
_USES_SHOWN = 40


class Found(NamedTuple):
    summary: str
    files: list[File]
    result: Reply


def _search(codebase: Codebase, query: str, limit: int = 10) -> Found:
    files = [match.file for match in search(codebase, query, int(limit))]
    reply = Reply(text="", data={"files": [file.model_dump() for file in files]})
    return Found(f"{counted(len(files), 'file')}." if files else "No file matches.", files, reply)


def _symbol(codebase: Codebase, name: str) -> Found:
    defined = sorted(_defined(codebase, name), key=lambda found: role_of(found.path) != "source")
    lines: list[str] = []
    entries: list[Any] = []
    files: list[File] = []
    for definition in defined:
        path, symbol = definition
        place, found = codebase.evidence(path, symbol.line), codebase.uses.of(definition)
        uses = [codebase.evidence(user.path, user.use.line) for user in found.sure]
        unresolved = [*((user.path, user.use.line) for user in found.possible), *codebase.uses.in_text(definition)]
        possible = [codebase.evidence(*at) for at in sorted(unresolved)]
        files.append(
            File(
                path=path,
                reason=f"defines {code(name)}",
                symbols=[SymbolRef(name=symbol.qualified, line=symbol.line)],
                evidence=place,
            )
        )
        entries.append(
            {
                "name": symbol.qualified,
                "kind": symbol.kind,
                **place.model_dump(),
                "uses": [use.model_dump() for use in uses],
                "possible_uses": [use.model_dump() for use in possible],
            }
        )
        lines += [f"{place.place}  {place.quote}", *_listed(counted(len(uses), "use"), uses)]
        if possible:
            lines += _listed(f"{counted(len(possible), 'possible use')}, where the name was not resolved", possible)
    summary = f"{code(name)} has {counted(len(defined), 'definition') if defined else 'no definition here'}."
    return Found(summary, files, Reply(text="\n".join(lines), data={"definitions": entries}))


def _defined(codebase: Codebase, name: str) -> list[Definition]:
    """`Note.parse` may also be inherited, or assigned to the class from outside it."""
    owner, _, last = name.replace("::", ".").rpartition(".")
    if own := [found for found in definitions(codebase, last) if owner in ("", found.symbol.parent)]:
        return own
    homes = definitions(codebase, owner) if owner else []
    members = (codebase.resolver.resolve(path, 0, f"{owner}.{last}").known for path, _ in homes)
    return list(dict.fromkeys(found for known in members for found in known))


def _listed(heading: str, places: list[Evidence]) -> list[str]:
    lines = [f"  {heading}", *(f"    {use.place}  {use.quote}" for use in places[:_USES_SHOWN])]
    if len(places) > _USES_SHOWN:
        lines.append("    (--format json has the rest)")
    return lines


def _read(codebase: Codebase, path: str, start: int = 1, end: int | None = None) -> Found:
    wanted = posixpath.normpath(path).removeprefix(f"{codebase.root.as_posix()}/")
    if wanted not in codebase.files:
        why = next(
            (f"It is skipped: {entry.reason}." for entry in codebase.snapshot.skipped if entry.path == wanted), None
        )
        near = (
            f"Did you mean {close!r}?" for close in difflib.get_close_matches(wanted, codebase.files, n=1, cutoff=0.7)
        )
        raise InputError(
            f"{path!r} is no file that hybridflow reads. {why or next(near, 'Give a path within the repository.')}"
        )
    everything = codebase.text(wanted).removesuffix("\n").split("\n")
    first, last = int(start), min(len(everything), int(end or start + _LINES_AT_ONCE - 1))
    if first > last:
        raise InputError(
            f"{wanted} has {counted(len(everything), 'line')}, and none in that range. Change start or end."
        )
    shown = everything[first - 1 : last]
    text = "\n".join(f"{number:>{len(str(last))}}  {line}" for number, line in enumerate(shown, first))
    reply = Reply(text=text, data={"path": wanted, "start": first, "end": last, "content": "\n".join(shown)})
    return Found(f"{code(wanted)}, lines {first:,} to {last:,} of {len(everything):,}.", [], reply)


BY_NAME: dict[str, Callable[..., Found]] = {"search": _search, "symbol": _symbol, "read": _read}
