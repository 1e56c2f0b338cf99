"""One step beyond a list: what its registrations run, who calls its thin helpers, and what registers its classes."""

from collections import Counter
from dataclasses import replace

from ....codebase.codebase import Codebase
from ....codebase.files.roles import role_of
from ....codebase.semantic.sources import Definition
from ....codebase.web.tables import handed_over
from ....config.wording import code
from .families import entries
from .fit import Fit
from .listing import Listing, Member, as_wrapper, own_paths, site

_MOST_FOLLOWED, _MOST_CALLERS, _HELPER_LINES = 16, 8, 30


def with_what_runs(listing: Listing, codebase: Codebase) -> Listing:
    """For a line that registers work, the function that does it. That is not a logger, which they all call."""
    members = listing.members
    if len(members) > _MOST_FOLLOWED:
        return listing
    given = [[] if member.also else handed_over(member.path, member.line, codebase) for member in members]
    counts = Counter(function for own in given for function in own)
    followed: list[Member] = []
    for member, own in zip(members, given, strict=True):
        if own:
            path, symbol = min(own, key=lambda found: (counts[found], found.symbol.line - found.symbol.end))
            member = member._replace(note=f"runs {code(symbol.qualified)}", also=(path, symbol.line))
        followed.append(member._replace(is_quoted=member.is_quoted or not member.note or bool(own)))
    return replace(listing, members=followed) if any(given) else listing


def with_callers(listing: Listing, fit: Fit, codebase: Codebase) -> Listing:
    """A short function that stands beside what it calls, or is named for it, only passes the work on."""
    home = listing.definition.path if listing.definition and listing.source == "calls" else ""
    holders = (
        Definition(member.path, holder)
        for member in listing.members
        if not member.aside and (holder := codebase.facts(member.path).symbol_at(member.line))
    )
    helpers = [
        holder
        for holder in dict.fromkeys(holders)
        if holder.symbol.kind != "class" and holder.symbol.end - holder.symbol.line <= _HELPER_LINES
        if holder.path == home or fit.is_telling(holder.symbol.name)
    ]
    callers = {helper: _callers(helper, listing, codebase) for helper in helpers[:_MOST_FOLLOWED]}
    wrappers = [helper for helper, own in callers.items() if own and helper.path == home]
    # A function that is mostly called from its own file is meant to be reached through the wrappers there.
    if listing.definition and wrappers and 2 * sum(one.path == home for one in listing.members) > len(listing.members):
        members = [*sorted(caller for wrapper in wrappers for caller in callers.pop(wrapper)), *listing.members]
        for wrapper in (listing.definition, *wrappers):
            members = [as_wrapper(member, wrapper) for member in members]
        members.sort(key=lambda member: member.path == home)
        listing = replace(listing, members=members, rule=f"{listing.rule} or its wrappers")
    further = [caller for own in callers.values() if len(own) <= _MOST_CALLERS for caller in own]
    return replace(listing, beside=listing.beside | {"Reached from": further})


def _callers(helper: Definition, listing: Listing, codebase: Codebase) -> list[Member]:
    """Those in other files that the list does not have yet."""
    known = {(member.path, member.line) for member in listing.members}
    return [
        site(user, codebase)
        for user in codebase.uses.users(*helper)
        if user.use.kind == "call" and role_of(user.path) == "source"
        if user.path != helper.path and (user.path, user.use.line) not in known
    ]


def with_registry(listing: Listing, codebase: Codebase) -> Listing:
    """The table that names most of some classes. It may have one that they do not include."""
    every = [*listing.members, *listing.rest]
    names, paths = {member.label for member in every}, {member.path for member in every}
    counts = Counter[Definition]()
    for path in own_paths(codebase):
        facts = codebase.facts(path)
        named = dict.fromkeys(
            (facts.holder(use), use.last) for use in facts.uses if use.last in names and use.kind != "base"
        )
        counts.update(Definition(path, holder) for holder, _ in named if holder and holder.kind != "class")
    for holder, count in counts.most_common(1):
        if count < 2 or 2 * count < len(names):
            continue
        rows = [row for row in entries(holder, codebase) if row.also]
        is_same = 2 * sum(row.label in names for row in rows) > len(rows)
        extra = [
            row._replace(also=None) for row in rows if is_same and row.label not in names and row.path not in paths
        ]
        place = Member(holder.symbol.qualified, holder.path, holder.symbol.line, ())
        return replace(listing, beside=listing.beside | {"Named together in": [place], "Also named there": extra})
    return listing
