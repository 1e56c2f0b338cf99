"""The advisor's suggestions as an outline."""

from ..components.advisor.results import Advice, Metrics, Sources, Suggestion
from ..config.wording import code, counted, listed
from .outline import Code, Item, Outline, Section

_OCCURRENCES_SHOWN = 5


def advice_outline(advice: Advice, *, verbose: bool) -> Outline:
    headline = f"{counted(len(advice.suggestions), 'suggestion')}." if advice.suggestions else "Nothing to suggest."
    lead = [Item(f"Incomplete: {code(name)} cannot be read.", tone="bad") for name in advice.sources.unreadable]
    lead += [Item(note, tone="warning") for note in advice.notes]
    withheld = [
        Item(f"{pattern.type} {code(pattern.name)}, score {pattern.score}. {pattern.reason}")
        for pattern in advice.withheld
    ]
    sections = [
        *(_section(suggestion, verbose) for suggestion in advice.suggestions),
        Section("Not suggested", withheld if verbose else []),
    ]
    footer = [_sources(advice.sources)]
    if withheld and not verbose:
        footer.append(f"--verbose lists {counted(len(withheld), 'other pattern')}.")
    return Outline(headline, lead, sections, [Item(line, tone="quiet") for line in footer])


def metrics_outline(metrics: Metrics) -> Outline:
    rows = [
        ("Patterns detected", f"{metrics.patterns_detected:,}"),
        ("Suggestions issued", f"{metrics.suggestions_issued:,}"),
        ("Suggestions accepted", f"{metrics.suggestions_accepted:,}"),
        ("Adoption rate", "none yet" if metrics.adoption_rate is None else f"{metrics.adoption_rate:.0%}"),
    ]
    return Outline("", [], [Section("The advisor in this repository", [], rows=list(rows))])


def _section(found: Suggestion, verbose: bool) -> Section:
    shown = found.occurrences[: None if verbose else _OCCURRENCES_SHOWN]
    places: list[str | Code] = [Code(occurrence.text, f"{occurrence.source}:{occurrence.line}") for occurrence in shown]
    if len(shown) < len(found.occurrences):
        places.append(f"and {len(found.occurrences) - len(shown)} more")
    return Section(
        f"{found.type.capitalize()} {found.name}: score {found.score}, confidence {found.confidence}/10",
        [
            *(Item(f"{signal.points:+}  {signal.reason}") for signal in found.signals),
            Item("Seen at", places),
            Item("To expect", list(found.benefits)),
            Item(f"To write a draft to {code(found.path)}", [Code(f"hybridflow advise accept {found.name}")]),
        ],
    )


def _sources(sources: Sources) -> str:
    read = f"Read {counted(sources.prompts, 'prompt')} of the history"
    read += f" and {counted(sources.transcripts, 'transcript')}." if sources.transcripts else "."
    skipped = (
        (sources.broken_lines, "broken line"),
        (sources.unknown_rows, "unknown row"),
        (sources.skipped_files, "binary or huge file"),
    )
    lost = listed(counted(number, noun) for number, noun in skipped if number)
    if lost:
        read += f" Skipped {lost}."
    if not sources.transcripts:
        read += " --transcripts DIR reads your assistant's .jsonl files too."
    return read
