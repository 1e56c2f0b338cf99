"""The parts of a brief that answer the request: its claims, its code, and how far to trust it."""

import sys
from itertools import groupby

from ..agents.core.results import Brief, Certainty, Claim
from .findings import first, quotes
from .outline import Item, Listing, Node, Section, Tone
from .places import places

_CLAIMS, _QUOTES, _PLACES, _EXCERPTS = 30, 12, 8, 3
_CERTAINTIES: dict[Certainty, tuple[str, Tone]] = {
    "sure": ("Sure.", "good"),
    "likely": ("Likely.", "plain"),
    "guess": ("A guess.", "warning"),
}


def claim_sections(brief: Brief, verbose: bool) -> list[Section]:
    return claims_as_sections([claim for claim in brief.answer if claim.model is None], verbose)


def claims_as_sections(claims: list[Claim], verbose: bool) -> list[Section]:
    return [_section(heading, list(own), verbose) for heading, own in groupby(claims, lambda claim: claim.heading)]


def code_section(brief: Brief, verbose: bool) -> Section:
    shown = brief.excerpts if verbose else brief.excerpts[:_EXCERPTS]
    listings = [Listing(f"{excerpt.path}:{excerpt.start}", excerpt.start, excerpt.text) for excerpt in shown]
    return Section("Code", [], listings=listings)


def unfollowed_section(brief: Brief, verbose: bool) -> Section:
    most = sys.maxsize if verbose else _PLACES
    items = [Item(f"{gap.text} {places([], gap.evidence, most)}".strip()) for gap in brief.unfollowed]
    return Section("Not followed", items)


def trust(brief: Brief) -> list[Item]:
    """How sure the answer is, what would make it better, and which code it could not read."""
    word, tone = _CERTAINTIES[brief.certainty]
    return [Item(f"{word} {brief.advice}".strip(), tone=tone), *unread(brief)]


def unread(brief: Brief) -> list[Item]:
    """A large gap is in the summary already."""
    text = brief.coverage.in_words
    return [] if text in brief.summary else [Item(text, tone="warning")]


def _section(heading: str, claims: list[Claim], verbose: bool) -> Section:
    links = [claim for claim in claims if claim.form == "chain"]
    tree = [Node(link.depth, link.text, link.evidence[0].place if link.evidence else "") for link in links]
    items = [_item(claim, verbose) for claim in claims if claim.form != "chain"]
    return Section(heading, items if verbose else first(items, _CLAIMS), claims[0].form == "ranked", tree=tree)


def _item(claim: Claim, verbose: bool) -> Item:
    if claim.form == "places" and not verbose:
        return Item(f"{claim.text}  {places([], claim.evidence, _PLACES)}".strip())
    shown = claim.evidence if verbose else claim.evidence[:_QUOTES]
    rest = claim.evidence[len(shown) :]
    details = [*quotes(shown), *([f"and {places([], rest, sys.maxsize)}"] if rest else [])]
    return Item(claim.text or places([place.path for place in claim.evidence], [], _PLACES), details)
