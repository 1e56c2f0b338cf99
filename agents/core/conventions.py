"""Counting the ways in which one thing is done, and deciding when the commonest is a convention.

A *site* is a line that does something in one of several *ways*. A `Norm` is the count for one way within a *scope*:
the sites that follow it, whose number is its *support*, and those that depart from it. If 20 functions in `app/` are
named in snake_case and one in camelCase, the norm's way is snake_case, its support is 20, and one site departs.
A `Census` holds many sites and gives the norm of any scope. A `Departure` is a site that a rule holds against a norm.
"""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple

from ...config.wording import code
from .findings import Rule

# Habits differ between the parts of a repository, so they are counted in the nearest folder with this many places.
ENOUGH_PLACES = 20
STRONG_SHARE = 0.9
# Fewer than this agree by chance.
UNANIMOUS = 6
# From this share on, other minorities do not excuse the only place that goes some further way.
PREVAILING_SHARE = 0.8
# In a matter of taste, what more files than this do is tolerated, however many do otherwise.
TOLERATED_FILES = 3
# A folder has a way of its own when that is its commonest, in this many files.
OWN_WAY_FILES = 2


class CodeSite(NamedTuple):
    """A place that does something in one of several ways. `word` is the name on the line that does it."""

    path: str
    line: int
    word: str
    way: str = ""


@dataclass(frozen=True)
class Norm:
    way: str
    # A folder or a pattern of paths. Empty for the whole repository.
    scope: str
    following: Sequence[CodeSite]
    departing: Sequence[CodeSite]

    @property
    def support(self) -> int:
        return len(self.following)

    @property
    def total(self) -> int:
        return len(self.following) + len(self.departing)

    @property
    def outnumbered(self) -> Sequence[CodeSite]:
        """The departing sites, provided that more sites follow than depart."""
        return self.departing if self.support > len(self.departing) else ()

    @property
    def is_strong(self) -> bool:
        """The place that is being judged is no evidence, so the share is that among the others."""
        return self.support >= max(UNANIMOUS, STRONG_SHARE * (self.total - 1))

    @cached_property
    def is_strict(self) -> bool:
        """For matters of taste: strong, with so few exceptions that nobody can be said to tolerate them."""
        is_tolerant = len({site.path for site in self.departing}) > TOLERATED_FILES
        return self.is_strong and not is_tolerant and (self.total >= ENOUGH_PLACES or self.is_overwhelming)

    @property
    def is_overwhelming(self) -> bool:
        """Whether it has its share with the judged place counted against it, or that place is the only exception."""
        return self.support >= STRONG_SHARE * self.total or len(self.departing) <= 1

    def is_near_unanimous(self, support: int, exceptions: int = 2) -> bool:
        """For conventions that are known only from counting. Each exception after the first takes 90% agreement."""
        count = len(self.departing)
        return self.support >= support and count <= exceptions and (count <= 1 or self.is_strong)

    def against(self, site: CodeSite) -> "Norm":
        """The norm without the other minorities, if it prevails and the site is alone in its way."""
        prevails = self.support >= PREVAILING_SHARE * self.total
        if prevails and [other for other in self.departing if other.way == site.way] == [site]:
            return Norm(self.way, self.scope, self.following, [site])
        return self

    def reaches(self, path: str) -> bool:
        """A top-level folder in which nothing follows the norm is a project of its own, such as a client library."""
        top = "".join(folders(path)[-2:])
        return any(site.path.startswith(top) for site in self.following)

    @cached_property
    def files(self) -> int:
        return len({site.path for site in self.following})

    def share(self, noun: str) -> str:
        """Such as: 20 of 21 functions in `app/`."""
        return f"{self.support:,} of {self.total:,} {noun} in {code(self.scope) if self.scope else 'the repository'}"

    def examples(self, path: str) -> list[CodeSite]:
        """The places to copy, nearest to `path` first."""
        if path not in self._examples:
            self._examples[path] = sorted(
                self.following, key=lambda site: -len(posixpath.commonprefix([site.path, path]))
            )
        return self._examples[path]

    @cached_property
    def _examples(self) -> dict[str, list[CodeSite]]:
        return {}


def split(way: str, scope: str, sites: Iterable[CodeSite], follows: Callable[[CodeSite], bool]) -> Norm:
    following, departing = list[CodeSite](), list[CodeSite]()
    for site in sites:
        (following if follows(site) else departing).append(site)
    return Norm(way, scope, following, departing)


def commonest(scope: str, sites: Sequence[CodeSite]) -> Norm:
    counts = Counter(site.way for site in sites)
    way = min(counts, key=lambda way: (-counts[way], way), default="")
    return split(way, scope, sites, lambda site: site.way == way)


@cache
def folders(path: str) -> tuple[str, ...]:
    """From the nearest to the repository itself, each with its slash."""
    folder = posixpath.dirname(path)
    return (f"{folder}/", *folders(folder)) if folder else ("",)


class Census:
    """Sites by the folders that hold them, and by the kinds of their files."""

    def __init__(self, sites: Iterable[CodeSite], kinds: Callable[[str], Sequence[str]] = lambda _: ()) -> None:
        self.sites = list(dict.fromkeys(sites))
        self._kinds = kinds
        self._norms: dict[str, Norm] = {}
        self._within: defaultdict[str, list[CodeSite]] = defaultdict(list)
        by_path: defaultdict[str, list[CodeSite]] = defaultdict(list)
        for site in self.sites:
            by_path[site.path].append(site)
        for path, own in by_path.items():
            for scope in (*folders(path), *kinds(path)):
                self._within[scope] += own

    def norm(self, scope: str) -> Norm:
        if scope not in self._norms:
            self._norms[scope] = commonest(scope, self._within[scope])
        return self._norms[scope]

    def nearest(self, path: str) -> Norm:
        return self.norm(next((folder for folder in folders(path) if len(self._within[folder]) >= ENOUGH_PLACES), ""))

    def judge(self, site: CodeSite, *, strict: bool = False) -> tuple[Norm, bool]:
        """Return the norm for a site, and whether it is one that the site must not depart from."""
        own = self.norm(folders(site.path)[0])
        if own.way != site.way or own.files < OWN_WAY_FILES:
            for norm in (self.nearest(site.path), *map(self.norm, self._kinds(site.path))):
                pair = norm.against(site)
                if norm.way != site.way and (pair.is_strict if strict else pair.is_strong):
                    return norm, norm.reaches(site.path)
        return self.nearest(site.path), False

    def departing(self) -> Iterator[CodeSite]:
        """The sites that do not go the way of their nearest folder."""
        ways = {path: self.nearest(path).way for path in {site.path for site in self.sites}}
        return (site for site in self.sites if site.way != ways[site.path])

    def of(self, *ways: str) -> Iterator[CodeSite]:
        return (site for site in self.sites if site.way in ways)


class Departure(NamedTuple):
    rule: Rule
    site: CodeSite
    norm: Norm
    message: str
    # False while the convention is too weak. The departure is then not reported, and does not count as fixed either.
    is_due: bool
    # What tells it from others of its rule, where the statement on its line would change with unrelated edits.
    subject: str = ""
    fix: str = ""
    # The part of its rule that found it, where that has a confidence of its own.
    form: str = ""
    # Departures from one rule that share it are shown as one.
    cause: str = ""
