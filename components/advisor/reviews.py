"""Subagents: reviews of one kind that are asked for again and again."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain
from typing import NamedTuple

from ...config.wording import listed
from . import texts
from .events import Event, Session
from .patterns import REPEATS, Pattern, slug


class _Domain(NamedTuple):
    agent: str
    # Words that name it, and those that only someone who knows it would use.
    names: str
    terms: str


_DOMAINS = {
    "accessibility": _Domain(
        "a11y-auditor",
        "accessibility, a11y, wcag",
        "wcag, aria, contrast, alt text, screen reader, keyboard navigation, focus order, tab order, landmark",
    ),
    "security": _Domain(
        "security-auditor",
        "security, vulnerability, owasp, xss, csrf, sql injection",
        "owasp, xss, csrf, ssrf, injection, cors, cve, idor, privilege escalation, path traversal",
    ),
    "performance": _Domain(
        "performance-auditor",
        "performance, latency, web vitals",
        "p95, p99, lcp, bundle size, query plan, memory leak, allocation, throughput, flame graph",
    ),
    "translation": _Domain(
        "i18n-auditor", "i18n, l10n, translation, localization, localisation", "locale, plural, rtl, icu, gettext"
    ),
    "migration": _Domain(
        "migration-reviewer", "migration, schema change", "backfill, rollback, table lock, concurrently, downtime"
    ),
    "compatibility": _Domain(
        "compatibility-reviewer", "breaking change, backward compatibility", "semver, deprecation, openapi, abi"
    ),
    "privacy": _Domain("privacy-auditor", "privacy, gdpr, pii, hipaa", "gdpr, pii, consent, retention, hipaa, ccpa"),
    "licensing": _Domain("licence-auditor", "licence, license", "spdx, gpl, copyleft, sbom, attribution"),
    "seo": _Domain("seo-auditor", "seo", "canonical, sitemap, meta description, structured data, hreflang"),
}
_REVIEW = re.compile(r"\b(?:review|audit|check(?:list)?|verify|validate|inspect|go through|scan)\b", re.IGNORECASE)
_TICKED = re.compile(r"^\s*(?:[-*] \[[ xX]\]|(?:[-*] )?[\u2705\u274c\u2713\u2717]) *(.+)", re.MULTILINE)
_LEAST_ITEMS, _LEAST_TERMS, _LEAST_HEADINGS = 3, 3, 2


@dataclass
class _Review:
    prompt: Event
    answers: list[Event] = field(default_factory=list[Event])

    @property
    def request(self) -> str:
        return texts.prose(self.prompt.text)

    @property
    def checklist(self) -> list[str]:
        """The user's own, or else one that the assistant worked through."""
        inline = re.split(r",|;| and ", re.split(r"\.\s|\n", self.request.partition(": ")[2])[0])
        lists = [texts.items(self.request), [item.strip(" .") for item in inline if 0 < len(item.split()) <= 8]]
        lists.append(texts.items("\n".join(f"- {answer.text}" for answer in self.answers if answer.kind == "task")))
        for answer in self.answers:
            lists.append(texts.items(answer.text) if answer.kind == "todo" else _TICKED.findall(answer.text))
        return next((entries for entries in lists if len(entries) >= _LEAST_ITEMS), list[str]())


def find(sessions: list[Session]) -> Iterator[Pattern]:
    by_domain: defaultdict[str | None, list[_Review]] = defaultdict(list)
    for review in _reviews(sessions):
        by_domain[_domain_of(review)].append(review)
    for name, reviews in by_domain.items():
        checklists = ((review, texts.stems(" ".join(review.checklist))) for review in reviews)
        groups = texts.alike((review, stems) for review, stems in checklists if stems)
        if name is None:
            yield from (_described(_general(group), group, group) for group in groups)
        elif len(reviews) >= REPEATS:
            yield _described(_specialised(name, reviews), reviews, max(groups, key=len, default=list[_Review]()))


def _reviews(sessions: list[Session]) -> list[_Review]:
    reviews: dict[int, _Review] = {}
    for event in chain.from_iterable(sessions):
        if event.kind == "prompt" and _REVIEW.search(texts.prose(event.text)[:300]):
            reviews[event.turn] = _Review(event)
        elif event.kind in ("reply", "todo", "task") and event.turn in reviews:
            reviews[event.turn].answers.append(event)
    return list(reviews.values())


def _domain_of(review: _Review) -> str | None:
    """Its first line decides, since a general checklist may have an item on anything."""
    opening, listing = review.request.strip().partition("\n")[0][:300], " ".join(review.checklist)
    named = (name for name, domain in _DOMAINS.items() if _among(domain.names, opening))
    shown = (name for name, domain in _DOMAINS.items() if len(_among(domain.terms, listing)) >= _LEAST_TERMS)
    return next(named, None) or next(shown, None)


def _among(phrases: str, text: str) -> list[str]:
    return [phrase for phrase in phrases.split(", ") if texts.mentions(text, phrase)]


def _specialised(name: str, reviews: list[_Review]) -> Pattern:
    domain = _DOMAINS[name]
    pattern = Pattern("subagent", domain.agent, f"{name} reviews", known_as=tuple(domain.names.split(", ")))
    pattern.reasons["specialised_validation"] = f"A check of {name} was asked for {len(reviews)} times."
    said = "\n".join(event.text for review in reviews for event in (review.prompt, *review.answers))
    if len(terms := _among(domain.terms, said)) >= _LEAST_TERMS:
        pattern.reasons["narrow_expertise"] = f"It takes an expert's knowledge: {listed(terms)}."
        pattern.sections["Knowledge to apply"] = texts.bullets(terms)
    return pattern


def _general(reviews: list[_Review]) -> Pattern:
    openings = (
        texts.content_words(_REVIEW.sub("", re.split(r"[:\n]", review.request.strip())[0])) for review in reviews
    )
    counts = Counter(word for opening in openings for word in dict.fromkeys(opening))
    shared = [word for word, count in counts.items() if count == len(reviews)][:2]
    subject = " ".join(shared or texts.content_words(" ".join(reviews[0].checklist))[:2])
    return Pattern("subagent", slug(subject, "reviewer"), f"{subject} reviews")


def _described(pattern: Pattern, reviews: list[_Review], listing: list[_Review]) -> Pattern:
    pattern.saw(review.prompt for review in reviews)
    pattern.benefits.append(f"A review that was asked for {len(reviews)} times runs in a context of its own.")
    if listing:
        entries = texts.usual([review.checklist for review in listing])
        entries = entries if len(entries) >= _LEAST_ITEMS else listing[-1].checklist
        pattern.reasons["manual_review"] = f"One checklist was applied {len(listing)} times."
        pattern.benefits.append(f"None of the checklist's {len(entries)} items is forgotten.")
        pattern.sections = {"Checklist": texts.bullets(entries, "- [ ]")} | pattern.sections
        pattern.parts = tuple(entries)
    else:
        pattern.sections["Requests to expect"] = texts.bullets(review.request[:200] for review in reviews[-5:])
    reports = [
        [heading for answer in review.answers if answer.kind == "reply" for heading in texts.headings(answer.text)]
        for review in reviews
    ]
    reports = [report for report in reports if len(report) >= _LEAST_HEADINGS]
    if len(reports) >= REPEATS and len(headings := texts.usual(reports)) >= _LEAST_HEADINGS:
        pattern.reasons["report_format"] = f"The reports share their headings: {listed(headings)}."
        pattern.benefits.append("Every report has the same form.")
        pattern.sections["Report"] = "Answer under these headings.\n\n" + texts.bullets(headings)
    return pattern
