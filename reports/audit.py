"""An audit as an outline."""

import sys

from ..agents.audit.results import Audit, Imported, Known
from ..agents.core.results import Finding, GuardedRoute, Observation
from ..config.wording import code, counted, listed
from .findings import finding_item, first, gaps, quotes, skipped_items, skipped_line, usage_line
from .markdown import to_markdown
from .outline import Code, Item, Outline, Section

_ON_A_SCREEN = 15
_IN_AN_ARTIFACT = 300
_LIMITS_SHOWN = 3


def audit_outline(audit: Audit, *, verbose: bool = False, routes: bool = False) -> Outline:
    """What is new, and what is fixed. What remains is only counted, unless all is asked for."""
    return _outline(audit, sys.maxsize if verbose else _ON_A_SCREEN, verbose, "--verbose", routes)


def audit_markdown(audit: Audit, *, verbose: bool = False, routes: bool = False) -> str:
    return to_markdown(_outline(audit, sys.maxsize, verbose, "", routes))


def artifact_markdown(audit: Audit) -> str:
    return to_markdown(_outline(audit, _IN_AN_ARTIFACT, True, "`hybridflow runs show ID --verbose`"))


def lead(audit: Audit) -> list[Item]:
    items = gaps(audit.agents, audit.files.skipped)
    items += [Item(failure_of(run), tone="bad") for run in audit.imports if run.error]
    if audit.compared and not audit.complete:
        items.append(Item("Nothing is called fixed until an audit finishes.", tone="bad"))
    if (gate := audit.gate) and gate.failing:
        items.append(
            Item(f"The gate fails: {counted(gate.failing, 'finding')} at {gate.fail_on} or above.", tone="bad")
        )
    elif gate and audit.complete:
        new = "new " if audit.compared else ""
        where, tone = (" in what was analysed", "warning") if audit.coverage.has_large_gap else ("", "good")
        items.append(Item(f"The gate passes: no {new}finding at {gate.fail_on} or above{where}.", tone=tone))
    return items + [Item(note, tone="warning") for note in audit.notes]


def failure_of(run: Imported) -> str:
    return f"Incomplete: {code(run.tool)} failed, according to {code(run.file)}. {run.error}"


def coverage(audit: Audit) -> list[str]:
    """What was looked at and what was not, so that silence is not taken for more than it is."""
    files, seen = audit.files, audit.coverage
    routes, unresolved = counted(seen.entry_points, "route"), seen.unresolved_entry_points
    names = listed(run.name.title() for run in audit.agents if run.examined or run.status == "ok")
    left_out = ", ".join(f"{reason} ({count:,})" for reason, count in files.left_out.items())
    reused = f", {files.reused:,} of them from the cache" if files.reused else ""
    imported = ", ".join(f"{counted(run.results, 'result')} of {code(run.tool)}" for run in audit.imports)
    doubtful = counted(audit.low_confidence, "finding")
    sentences = (
        f"{names or 'No agent'} read {counted(files.analysed, 'file')}{reused}.",
        f"Left out: {left_out}." if left_out else "",
        "" if seen.has_large_gap else seen.in_words,
        f"No handler was found for {unresolved:,} of {routes}." if unresolved else "",
        skipped_line(files.skipped),
        usage_line(audit.model),
        f"Silenced by comments or settings: {counted(audit.silenced, 'finding')}." if audit.silenced else "",
        f"Imported {imported}." if imported else "",
        f"Not shown: {doubtful} of low confidence (`--low-confidence`)." if audit.low_confidence else "",
    )
    return list(filter(None, sentences))


def place_of(audit: Audit) -> str:
    at = " at ".join(code(name) for name in (audit.branch, audit.commit and audit.commit[:10]) if name)
    return f"{code(audit.repository)}, {at}" if at else code(audit.repository)


def route_cells(route: GuardedRoute) -> tuple[str, ...]:
    guards = ", ".join(dict.fromkeys(guard.name for guard in route.guards))
    method = route.method or ("RPC" if route.kind == "procedure" else "ANY")
    handler = route.handler if route.handler_place else f"{route.handler} (not found)"
    return method, route.pattern or "/", guards or "no guard", route.evidence.place, handler


def routes_title(audit: Audit) -> str:
    unguarded = sum(not route.guards for route in audit.routes)
    return f"{counted(len(audit.routes), 'route')}, {unguarded:,} with no guard"


def _outline(audit: Audit, most: int, verbose: bool, how: str, routes: bool = False) -> Outline:
    found = [finding_item(finding, whole=True) for finding in audit.findings]
    sections = [
        Section("New" if audit.compared else "Findings, what to fix first on top", first(found, most, how)),
        Section("Fixed", first(list(map(_brief, audit.fixed)), most, how)),
    ]
    if verbose:
        sections.append(Section("Remaining", first(list(map(_brief, audit.remaining)), most, how)))
        sections.append(Section("Skipped", skipped_items(audit.files.skipped)))
    limits = [_limit(limit, verbose) for limit in audit.gave_up]
    shown = first(limits, most, how) if verbose else first(limits, _LIMITS_SHOWN)
    sections.append(Section("Where the analysis gave up", shown))
    if routes and audit.routes:
        sections.append(Section(routes_title(audit), [], rows=list(map(route_cells, audit.routes))))
    elif routes:
        looked = any(run.name == "security" and run.status == "ok" for run in audit.agents)
        sections.append(Section("Routes", [Item("None was found." if looked else "Security has to run to list them.")]))
    footer = [f"{place_of(audit)}. {' '.join(coverage(audit))}", *([f"Run: {audit.run_url}"] if audit.run_url else [])]
    return Outline(audit.summary, lead(audit), sections, [Item(line, tone="quiet") for line in footer])


def _limit(limit: Observation, verbose: bool) -> Item:
    shown = limit.evidence if verbose else limit.evidence[:_LIMITS_SHOWN]
    more = len(limit.evidence) - len(shown)
    return Item(limit.text, [*quotes(shown), *([f"and {more:,} more (--verbose)"] if more else [])])


def _brief(finding: Known | Finding) -> Item:
    return Item(
        f"{finding.severity}: {finding.message} ({finding.rule})",
        [Code(finding.quote, f"{finding.path}:{finding.line}")],
    )
