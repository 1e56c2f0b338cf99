"""The way that a name travels through a repository.

A new field, setting, option or provider has a *sibling*: one of its sort that is there already. The sibling's *way* is
the files that spell its name, and each of them is a *site*. A site that also has most of the sibling's peers *lists*
them all, as a form or a schema does, and will have to list the new one. Any other site only uses the sibling.
"""

import posixpath
import re
from collections import Counter
from dataclasses import dataclass, field, replace

from ....codebase.codebase import Codebase
from ....codebase.files import words
from ....codebase.files.layers import layer_of
from ....codebase.files.lines import is_comment
from ....codebase.files.roles import holds_models, is_changelog, role_of
from ....codebase.search.members import (
    Member,
    aliases_of,
    all_peers,
    members_of,
    owner_words,
    peers_of,
    sample_of_peers,
)
from ....codebase.search.spellings import Spellings, holders, lines_spelling, respelled, spells, without
from .phrasing import Sort

# A name in more files than this is a theme of the repository and not one thing.
MOST_SITES = 45
_MOST_OWN_FILES = 16
_MOST_ALIAS_SITES = 12
# Two names stand together when this few lines part them, and in one list when this few do.
_NEAR_LINES, _NEXT_LINES = 6, 2
_LISTING_SHARE, _MOST_OF_THEM, _PEERS_OF_A_COPY = 0.4, 0.6, 3
_DECLARATIONS_ASKED, _MOST_PEERS = 4, 24
_MOST_COPIES = 4
_LOGGED = re.compile(r"""(?i)\b(?:log\w*|console)(?:\.|::|->)\w+\(\s*(["'])[^"'{}$]*\1""")
# It stands for a name in a path.
_BLANK = "blankname"


@dataclass(frozen=True)
class Site:
    path: str
    lines: tuple[int, ...]
    # The share of the sibling's peers that the file has too.
    company: float = 0.0

    @property
    def is_listing(self) -> bool:
        return self.company >= _LISTING_SHARE


@dataclass(frozen=True)
class Way:
    # Empty for a class that is to get a field, and has none to follow.
    name: str
    # Where it is declared.
    path: str
    line: int
    sites: list[Site]
    # The files that are named for it, each with the path that the new thing's would have. None when that is not known.
    own: dict[str, str | None] = field(default_factory=dict[str, str | None])
    sort: Sort | None = None
    # Whether the request names it, or else whether it or its owner has some of the request's words.
    is_named: bool = False
    is_alike: bool = False
    new_name: str = ""

    @property
    def paths(self) -> list[str]:
        return list(dict.fromkeys([self.path, *self.own, *(site.path for site in self.sites)]))


def sites_of(name: str, codebase: Codebase) -> list[Site]:
    """Every line that spells a name, comments too. None for a theme."""
    paths = holders(name, codebase)
    if spread(paths, codebase) > MOST_SITES:
        return []
    return [Site(path, tuple(lines)) for path in paths if (lines := lines_spelling(name, path, codebase))]


def trace(member: Member, sort: Sort | None, near: list[str], own: list[str], codebase: Codebase) -> list[Site]:
    """The way of a member. An ordinary word such as `title` counts only beside a peer, in the files `near` the task."""
    paths = _written_by_hand(holders(member.name, codebase), codebase)
    is_common = spread(paths, codebase) > MOST_SITES or not (own or is_distinct(member.name, codebase))
    if is_common:
        paths = [path for path in paths if path in near or path == member.path]
    found = {path: _code_lines(member.name, path, codebase) for path in paths if not is_changelog(path)}
    # A line with only `oidc_allow_signup` is not about `allow_signup`, nor one with `JavaScript` about `Java`.
    if longer := _longer_names(member, sort, codebase):
        for path, lines in found.items():
            rest = {line: without(longer, codebase.lines(path)[line - 1]) for line in lines}
            found[path] = [line for line in lines if spells(member.name, rest[line])]
    found[member.path] = sorted({member.line, *found.get(member.path, ())})
    for alias in aliases_of(member, codebase):
        others = _written_by_hand(holders(alias, codebase), codebase)
        if spread(others, codebase) <= _MOST_ALIAS_SITES:
            for path in others:
                found[path] = sorted({*found.get(path, ()), *_code_lines(alias, path, codebase)})
    found = {path: lines for path, lines in sorted(found.items()) if lines}
    # Neighbouring settings are read by the same code, which need not read the new one. Few files have them all.
    sample = sample_of_peers(member, codebase) if sort in ("setting", "option") else []
    peers = {peer: set(holders(peer, codebase)) for peer in sample or _peers(member, found, own, codebase)}
    neighbours, sites = peers_of(member, codebase), list[Site]()
    for path, lines in found.items():
        held = [peer for peer, holding in peers.items() if path in holding]
        beside = [line for line in lines if _count_near([*held, *(neighbours if sample else ())], path, line, codebase)]
        if is_common and path != member.path:
            lines = [line for line in beside if _is_member_at(member.name, path, line, codebase)]
            # Many objects have a `title` and a `text`. Only more of a class's fields make one a copy of it.
            if sort == "field" and not set(owner_words(member, codebase)[-1:]) & set(words.stems(path)):
                lines = [line for line in lines if _count_near(neighbours, path, line, codebase) >= _PEERS_OF_A_COPY]
        company = 1.0 if path == member.path else len(held) / max(len(peers), 1)
        if sample and path != member.path and role_of(path) == "source":
            least = 1 if company >= _MOST_OF_THEM else 2
            listed = [line for line in lines if _count_near([*held, *neighbours], path, line, codebase) >= least]
            lines, company = listed or lines, company if listed else 0.0
        # Where a peer stands on a line nearby, the file lists them even if it leaves some out.
        if not sample and (beside or own) and len(held) > (0 if sort == "field" else 1):
            company = max(company, _LISTING_SHARE)
        if sort == "field" and path != member.path and _only_consumes(member, path, lines, codebase):
            company = 0.0
        if lines:
            sites.append(Site(path, tuple(lines), company))
    return sites


def about_owner(sites: list[Site], member: Member, near: list[str], codebase: Codebase) -> list[Site]:
    """Other classes may have a field of the same name. Keep the lines that can mean this one."""
    owner, is_shared = (
        owner_words(member, codebase),
        spread([site.path for site in sites], codebase) > _MOST_ALIAS_SITES,
    )

    def has_owner(name: str) -> bool:
        # The folder for a `Bookshelf` may be `shelves`.
        return any(
            word == stem or (len(stem) > 3 and word.endswith(stem)) for stem in words.stems(name) for word in owner
        )

    def is_own(path: str, line: int) -> bool:
        holder = codebase.outline(path).symbol_at(line)
        if holder and holds_models(path) and layer_of(path) == "storage":
            return has_owner(holder.qualified) or (path, line) == (member.path, member.line)
        if (
            role_of(path) not in ("source", "template")
            or codebase.is_migration(path)
            or path == member.path
            or has_owner(path)
        ):
            return True
        has_word = role_of(path) == "template" or any(path in codebase.index.holding("body", (word,)) for word in owner)
        return path in near if is_shared else has_word

    kept = (replace(site, lines=tuple(line for line in site.lines if is_own(site.path, line))) for site in sites)
    return [site for site in kept if site.lines]


def own_files(name: str, new_name: str, codebase: Codebase) -> dict[str, str | None]:
    """The files with a name in their path, the one that defines a class by that name first."""
    parts = words.parts(name)
    phrases = filter(None, (words.stems(" ".join(parts)), words.stems("".join(parts))))
    paths = {path for phrase in phrases for path in codebase.index.holding("location", phrase) if spells(name, path)}
    own = [path for path in paths if role_of(path) != "generated" and not codebase.is_migration(path)]
    if sum(role_of(path) != "test" for path in own) > _MOST_OWN_FILES:
        return {}

    def order(path: str) -> tuple[bool, bool, int, str]:
        defines = any(words.parts(symbol.name) == parts for symbol in codebase.outline(path).symbols)
        return role_of(path) != "source", not defines, -len(codebase.lines(path)), path

    return {path: respelled(path, name, new_name) if new_name else None for path in sorted(own, key=order)}


def spread(paths: list[str], codebase: Codebase) -> int:
    return sum(role_of(path) in ("source", "template") and not codebase.is_migration(path) for path in paths)


def _is_word(name: str) -> bool:
    return len(words.parts(name)) == 1


def is_distinct(name: str, codebase: Codebase) -> bool:
    """A name of several words, or a word that few files have, means one thing."""
    return not _is_word(name) or spread(holders(name, codebase), codebase) <= min(
        _MOST_ALIAS_SITES, codebase.index.size / 20
    )


def _only_consumes(member: Member, path: str, lines: list[int], codebase: Codebase) -> bool:
    """Whether functions act on a field there, and neither copy it nor list it with fields from outside its group."""
    outline, first = codebase.outline(path), words.parts(member.name)[:1]
    holders = [outline.symbol_at(line) for line in lines]
    if layer_of(path) == "clients" or not all(holder and holder.kind in ("function", "method") for holder in holders):
        return False
    others = [peer for peer in all_peers(member, codebase) if words.parts(peer)[:1] != first]
    is_copied = any(Spellings(member.name).count_in(codebase.lines(path)[line - 1]) > 1 for line in lines)
    return not is_copied and not any(_count_near(others, path, line, codebase, _NEXT_LINES) for line in lines)


def _written_by_hand(paths: list[str], codebase: Codebase) -> list[str]:
    """Many data files in one folder are translations or snapshots, whatever the folder is called."""
    data = Counter(posixpath.dirname(path) for path in paths if path.endswith(".json"))
    return [path for path in paths if not path.endswith(".json") or data[posixpath.dirname(path)] <= _MOST_COPIES]


def _longer_names(member: Member, sort: Sort | None, codebase: Codebase) -> list[str]:
    keys = (other for other in members_of(member.path, codebase) if other.key is None and other.line != member.line)
    names = [other.name for other in keys] if sort else peers_of(member, codebase)
    return [name for name in names if spells(member.name, name) and words.parts(name) != words.parts(member.name)]


def _code_lines(name: str, path: str, codebase: Codebase) -> list[int]:
    """An example of configuration has its settings in comments."""
    lines, text = lines_spelling(name, path, codebase), codebase.lines(path)
    lines = [line for line in lines if role_of(path) != "source" or not is_comment(text[line - 1], path)]
    if role_of(path) == "source" and all(_is_only_logged(name, text[line - 1]) for line in lines):
        return []
    # A provider may be registered by its import. A longer name is only a part of what is imported.
    is_only_imported = not _is_word(name) and {entry.line for entry in codebase.outline(path).imports} >= set(lines)
    return [] if is_only_imported else lines


def _is_only_logged(name: str, text: str) -> bool:
    """Whether a line has a name only as a word of a message for the log."""
    return not spells(name, _LOGGED.sub("", text))


def _peers(member: Member, found: dict[str, list[int]], own: list[str], codebase: Codebase) -> list[str]:
    """For a single word, the other lists that it stands in are asked too, and so are the folders of its files."""
    names = Counter(peers_of(member, codebase))
    others = [path for path in found if path != member.path and role_of(path) == "source"]
    for path in others[:_DECLARATIONS_ASKED] if _is_word(member.name) else []:
        twins = [other for other in members_of(path, codebase) if other.name.lower() == member.name.lower()]
        names.update(peer for twin in twins[:2] for peer in peers_of(twin, codebase))
    peers = [peer for peer, count in names.items() if count > 1]
    peers = peers if len(peers) > 1 else peers_of(member, codebase)
    family = [name for path in own if role_of(path) == "source" for name in _family(member.name, path, codebase)]
    peers = [
        name
        for name in dict.fromkeys([*peers, *family])
        if not own or spread(holders(name, codebase), codebase) <= MOST_SITES
    ]
    # Any file may have `id` and `name`, so beside a longer name such words prove nothing.
    telling = [peer for peer in peers if _is_word(member.name) or not _is_word(peer)]
    return (telling or peers)[:_MOST_PEERS]


def _family(name: str, path: str, codebase: Codebase) -> list[str]:
    """`notifiers/slack_client.py` has `notifiers/teams_client.py` beside it, and so `slack` has the peer `teams`."""
    around = re.split(_BLANK, respelled(path, name, _BLANK), flags=re.IGNORECASE)
    pattern = re.compile("([^/]+)".join(map(re.escape, around)))
    matches = (pattern.fullmatch(other) for other in codebase.paths("source") if other != path)
    return [match[1] for match in matches if match and match.groups()][:_MOST_PEERS]


def _count_near(names: list[str], path: str, line: int, codebase: Codebase, reach: int = _NEAR_LINES) -> int:
    """How many of some names stand around a line."""
    around = "\n".join(codebase.lines(path)[max(0, line - 1 - reach) : line + reach])
    return sum(spells(name, around) for name in dict.fromkeys(names))


def _is_member_at(name: str, path: str, line: int, codebase: Codebase) -> bool:
    return any(other.line == line and other.name.lower() == name.lower() for other in members_of(path, codebase))
