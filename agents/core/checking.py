"""Evidence or nothing: every claim is held against the files before anyone sees it."""

from collections.abc import Callable
from typing import TypeVar

from ...codebase.codebase import Codebase
from ...codebase.files.evidence import Evidence
from ...codebase.search.matches import File
from .excerpts import is_current
from .results import Answer, Report, Stance, Step

Statement = TypeVar("Statement")


def check(report: Report, codebase: Codebase) -> tuple[Report, int]:
    """Return the claims that the files bear out, and how many they did not."""
    dropped = 0

    def keep(claims: list[Statement], holds: Callable[[Statement], bool]) -> list[Statement]:
        nonlocal dropped
        kept = list(filter(holds, claims))
        dropped += len(claims) - len(kept)
        return kept

    def confirmed(evidence: list[Evidence]) -> bool:
        return all(map(codebase.confirms, evidence))

    def file_holds(file: File) -> bool:
        lines = codebase.lines(file.path)
        named = all(
            symbol.name.rpartition(".")[2] in "".join(lines[symbol.line - 1 : symbol.line]) for symbol in file.symbols
        )
        return file.path in codebase.files and named and confirmed([file.evidence] if file.evidence else [])

    def step_holds(step: Step) -> bool:
        exist = all(path in codebase.files for path in step.paths)
        evidence = [*step.evidence, *step.copies, *(place for option in step.options for place in option.evidence)]
        return exist and not any(path in codebase.files for path in step.new_paths) and confirmed(evidence)

    findings = keep(report.findings, lambda finding: confirmed([finding.evidence, *finding.trace]))
    standing = {finding.id for finding in findings}

    def stance_holds(stance: Stance) -> bool:
        is_backed = stance.opposes is None or bool(standing.intersection(stance.findings))
        return is_backed and all(position.evidence and confirmed(position.evidence) for position in stance.positions)

    def borne_out(answer: Answer) -> Answer:
        kept = {
            "claims": keep(answer.claims, lambda claim: confirmed(claim.evidence)),
            "unfollowed": keep(answer.unfollowed, lambda gap: confirmed(gap.evidence)),
            "excerpts": keep(answer.excerpts, lambda excerpt: is_current(excerpt, codebase)),
        }
        return answer.model_copy(update=kept)

    checked = Report(
        answer=report.answer and borne_out(report.answer),
        files=keep(report.files, file_holds),
        observations=keep(report.observations, lambda observation: confirmed(observation.evidence)),
        frameworks=keep(report.frameworks, lambda framework: confirmed([framework.evidence])),
        structure=report.structure,
        conventions=keep(
            report.conventions, lambda convention: bool(convention.examples) and confirmed(convention.examples)
        ),
        plan=keep(report.plan, step_holds),
        findings=findings,
        stances=keep(report.stances, stance_holds),
        examined=report.examined,
    )
    return checked, dropped
