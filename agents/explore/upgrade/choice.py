"""Which of the packages that a request names are to move, and which go with them."""

import re

from ....codebase.libraries.package_names import GENERIC_PARTS, parts_of, plain
from ....codebase.libraries.pins import Mention, Package, Pins
from ....codebase.search.vocabulary import STOP_WORDS

# What may stand between two that move together: "acme 2 / acme-ui 2".
_JOINS = re.compile(r"`?(?: v?[\d.x]+)?(?:,|,? and| ?[/+&]) ?`?")
_ABOUT_VERSIONS = frozenset(
    "bump breaking current dependencies dependency deps last latest libraries library major migrate minor move newer "
    "newest next old outdated package packages patch proper release security stable update upgrade version".split()
)


def moving(mentions: list[Mention], text: str) -> list[Mention]:
    """The likeliest, with those that are joined to it. A phrase that is not marked counts when nothing else does."""
    by_name = [one for one in mentions if one.is_by_name and one.text.lower() not in STOP_WORDS and not one.runtime]
    known = [mention for mention in mentions if mention.is_clear]
    if all(mention.is_successor and not mention.is_marked for mention in known):
        known += [mention for mention in by_name if not mention.is_everyday]
    if not known and not wanted(mentions):
        known = [mention for mention in mentions if mention.packages and mention.text.lower() not in STOP_WORDS]
    if not known:
        return []
    chosen = [min(known, key=lambda mention: mention.rank)]
    for mention in by_name:
        if mention.start > chosen[-1].end and _JOINS.fullmatch(text[chosen[-1].end : mention.start]):
            chosen.append(mention)
    return chosen


def wanted(mentions: list[Mention]) -> list[Mention]:
    """The phrases that are written as a package's name is, though no manifest has them."""
    unknown = [
        mention
        for mention in mentions
        if mention.is_marked and not (mention.packages or mention.runtime) and len(mention.text) > 2
        if mention.text.lower() not in STOP_WORDS and plain(mention.text) not in GENERIC_PARTS | _ABOUT_VERSIONS
    ]
    return sorted(unknown, key=lambda mention: (mention.is_successor, -mention.mark))


def successors(mentions: list[Mention], chosen: list[Mention]) -> list[Package]:
    own = {package for mention in chosen for package in mention.packages}
    named = (mention for mention in mentions if mention.is_clear and mention.is_successor)
    return [package for mention in named for package in mention.packages if package not in own]


def companions(packages: list[Package], pins: Pins) -> list[Package]:
    """Plugins, adapters, types and siblings: those of the same scope, and those that are named after it."""
    found: list[Package] = []
    for package in packages:
        scope = package.name.partition("/")[0] + "/" if package.name.startswith("@") else None
        own = [part for part in parts_of(package.name if scope else _last(package.name)) if part not in GENERIC_PARTS]
        name = "".join(dict.fromkeys(own)) or "".join(parts_of(package.name)[:1])
        for other in pins.packages:
            is_related = (scope and other.name.startswith(scope)) or _is_named_after(other.name, name)
            if is_related and other.ecosystem == package.ecosystem and other not in packages:
                found.append(other)
    return list(dict.fromkeys(found))


def _last(name: str) -> str:
    return re.sub(r"/v\d+$", "", name).rpartition("/")[2]


def _is_named_after(other: str, name: str) -> bool:
    parts = parts_of(other)
    runs = {"".join(parts[start:end]) for start in range(len(parts)) for end in range(start + 1, len(parts) + 1)}
    return len(name) > 1 and (name in runs or f"{name}js" in runs)
