"""Validation: handlers that use a request's data without the checks that their siblings make."""

import re
from collections.abc import Iterator

from ...codebase.files.words import words_of
from ...codebase.libraries.conventions import conversions
from ...codebase.semantic.calls import Reference
from ...codebase.syntax.facts import Use
from ...codebase.syntax.usage import TESTED
from ...codebase.web.handlers import Handler, Handlers
from ...config.wording import code
from ..core.conventions import PREVAILING_SHARE, Census, CodeSite, Departure
from ..core.siblings import ALIKE_SIBLINGS, CLOSE_SIBLINGS, Siblings, lacking, siblings_by_place
from . import catalogue
from .marks import MARKS
from .survey import Survey, site_of

_VALIDATES = re.compile(r"(?i)(^|[._])(validat(e\w*|or\.\w+)|is_?valid\w*)$|schema\.(parse|load)$")
_ASSIGNS = re.compile(r"^\s*\$_\w+(\[[^\]]*\])* = ")
# How the classes end that carry a request's data.
_CARRIERS = frozenset({"Form", "Request", "Serializer", "Schema", "Dto", "Input"})
_STORES = frozenset({"create", "update", "insert"})
_ASKS = re.compile(r"""\)\.Has\(|[)\]] [=!]==? ["']\w""")
_OPENS = re.compile(r"Decode|Read|Unmarshal|Parse")
_RAW, _CHECKED = "raw", "checked"


def departures(survey: Survey) -> Iterator[Departure]:
    handlers = survey.application.handlers

    def validates(use: Use) -> bool:
        return use.kind != "read" and (_VALIDATES.search(use.name) is not None or survey.means(use.name, "validates"))

    checks = {
        handler: handlers.reaches(handlers.own_uses(handler), validates)
        for handler in handlers.comparable
        if {endpoint.route.method for endpoint in handler.endpoints} != {"GET"}
    }
    yield from _unvalidated(survey, handlers, checks)
    validating = [handler for handler, check in checks.items() if check]
    yield from _raw(survey, _fields(survey, handlers, validating), "the validated data")
    yield from _raw(survey, _globals(survey), "the framework's request")
    yield from _raw(survey, _parameters(survey, handlers), "the project's helpers")


def _unvalidated(survey: Survey, handlers: Handlers, checks: dict[Handler, Reference | None]) -> Iterator[Departure]:
    def is_body(use: Use) -> bool:
        return survey.means(use.name, "body")

    inputs: dict[Handler, Use] = {}
    for handler in checks:
        used = [
            reference
            for reference in handlers.own_uses(handler)
            if not (is_body(reference.use) and _is_unread(survey, reference))
        ]
        used = [
            reference
            for reference in used
            if reference.use.kind != "decorator" and not reference.use.name.startswith("self._")
        ]
        if read := handlers.reaches(used, is_body, depth=1):
            inputs[handler] = read.use
    having = {handler: check and site_of(*check) for handler, check in checks.items() if check or handler in inputs}
    for handler, group, norm in lacking(
        having, lambda handler: _siblings(survey, handlers, handler, inputs.get(handler))
    ):
        if norm.support > len(norm.departing):
            read = inputs[handler]
            is_due = norm.is_strict and norm.is_overwhelming
            is_due |= group.is_close and norm.support >= CLOSE_SIBLINGS and len(norm.departing) == 1
            # Taking all fields at once lets the caller set any, so less agreement speaks against it.
            if survey.means(read.name, "whole_body"):
                is_due |= norm.support >= max(ALIKE_SIBLINGS, PREVAILING_SHARE * norm.total)
            is_due &= handler.changes_data or not _tests_by_hand(survey, handler)
            usual = f"{norm.share(group.noun)} validate their input"
            message = f"{code(handler.name)} uses {code(read.name)} unchecked, while {usual}."
            yield Departure(catalogue.UNVALIDATED, site_of(handler.path, read), norm, message, is_due, handler.name)


def _tests_by_hand(survey: Survey, handler: Handler) -> bool:
    """That is enough for a preview or a search, which stores nothing."""
    own = (call for call in survey.usage(handler.path).calls if handler.line <= call.line <= handler.end)
    return any(TESTED in call.fates and survey.means(call.name, "body") for call in own)


def _siblings(survey: Survey, handlers: Handlers, handler: Handler, read: Use | None) -> list[Siblings]:
    """Besides the usual ones: those that get their input the same way, and those that store it the same way."""
    calls = [reference for reference in handlers.own_uses(handler) if reference.use.kind == "call"]
    verbs = {verb.lower() for reference in calls for verb in words_of(reference.use.last)[:1]}
    endings = {
        word for reference in calls if handlers.definition(reference) for word in words_of(reference.use.last)[1:][-1:]
    }
    nouns = [f"handlers that read {code(read.name)}"] if read else []
    nouns += [f"handlers that call {code(verb + '…')}" for verb in sorted(verbs & _STORES)]
    nouns += [f"handlers that use a {code('…' + ending)}" for ending in sorted(endings & _CARRIERS)]
    return siblings_by_place(handler, survey) + [Siblings(noun, "") for noun in nouns]


def _raw(survey: Survey, sites: list[CodeSite], source: str) -> Iterator[Departure]:
    census = Census(sites, survey.kinds)
    for site in census.of(_RAW):
        norm, is_due = census.judge(site, strict=True)
        message = f"This reads input raw through {code(site.word)}, while {norm.share('reads')} go through {source}."
        yield Departure(catalogue.RAW_INPUT, site, norm, message, is_due)


def _is_unread(survey: Survey, reference: Reference) -> bool:
    """Asking whether a field is there or is one word does not use it, and nor does handing a stream on unopened."""
    name, text = reference.use.name, survey.text_at(site_of(*reference))
    return f" in {name}" in text or bool(_ASKS.search(text)) or (".Body" in name and not _OPENS.search(text))


def _fields(survey: Survey, handlers: Handlers, validating: list[Handler]) -> list[CodeSite]:
    """Reads of single fields in handlers that use a class which declares, and so validates, those fields."""
    sites: list[CodeSite] = []
    for handler in validating:
        path, forms = handler.path, filter(None, map(handlers.definition, handlers.own_uses(handler)))
        declared = {
            symbol.name
            for home, form in forms
            for symbol in survey.codebase.facts(home).symbols
            if symbol.parent == form.name and symbol.kind == "field"
        }
        for mark in survey.codebase.result(MARKS, path):
            is_raw = mark.kind == "raw field" and mark.detail in declared
            if handler.line <= mark.line <= handler.end and (is_raw or mark.kind == "clean field"):
                sites.append(CodeSite(path, mark.line, mark.name.rpartition(".")[2], _RAW if is_raw else _CHECKED))
    return sites


def _globals(survey: Survey) -> list[CodeSite]:
    sites = survey.mark_sites("global", "request_globals", _RAW)
    sites = [site for site in sites if not _ASSIGNS.search(survey.text_at(site))]
    return sites + survey.sites_doing("body", _CHECKED, "call") if sites else []


def _parameters(survey: Survey, handlers: Handlers) -> list[CodeSite]:
    """Parts of the URL that the handlers' files read themselves, or through a function that does it for them."""
    converting = conversions(survey.codebase.packs, survey.family)

    def is_raw(use: Use) -> bool:
        return survey.means(use.name, "url_parameters")

    sites: list[CodeSite] = []
    served = {handler.path for handler in handlers.comparable}
    for reference in (reference for uses in survey.uses.values() for reference in uses if reference.path in served):
        if handlers.reaches([reference], is_raw) and not _is_unread(survey, reference):
            # A part of the path is always there, so a helper adds nothing unless it has to be converted.
            text = survey.text_at(site_of(*reference), 2)
            if survey.means(reference.use.name, "path_parameters") and not any(sign in text for sign in converting):
                continue
            sites.append(site_of(*reference, _RAW if is_raw(reference.use) else _CHECKED))
    return sites
