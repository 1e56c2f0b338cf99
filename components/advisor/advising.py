"""The advisor of one repository."""

import shutil
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from ...cache.git import find_root
from ...config.errors import InputError, suggest
from ...config.home import Home
from ...config.settings import Settings
from ...config.specialists import Catalogue
from ...config.wording import code
from . import drafts, history, ledger, requests, reviews, sequences, topics
from .existing import ExistingFiles
from .ledger import Ledger, LedgerEntry
from .patterns import Pattern
from .results import Advice, Metrics, Sources, Suggestion, Withheld
from .transcripts import Transcripts


@dataclass(frozen=True)
class Advisor:
    root: Path
    home: Home
    settings: Settings
    catalogue: Catalogue

    @classmethod
    def open(cls, repo: Path | None) -> "Advisor":
        root, home = find_root(repo), Home.locate()
        return cls(root, home, Settings.load(home, root), Catalogue.load(home.config, root))

    @property
    def folder(self) -> Path:
        return history.folder_of(self.home, self.root)

    def advise(self, transcripts: Path | None = None) -> Advice:
        existing, notes = ExistingFiles(self.root, self.catalogue), list(self.settings.notes)
        patterns, sources = self._patterns(existing, transcripts)
        suggestions, withheld = list[Suggestion](), list[Withheld]()
        with ledger.opened(self.folder, notes) as stored:
            for pattern in patterns:
                record = stored.records.setdefault(pattern.key, LedgerEntry(name=pattern.name))
                if reason := self._reason_to_withhold(pattern, record, existing):
                    withheld.append(Withheld(type=pattern.type, name=pattern.name, score=pattern.score, reason=reason))
                else:
                    suggestions.append(self._issue(pattern, stored))
        return Advice(suggestions=suggestions, withheld=withheld, sources=sources, notes=notes)

    def news(self) -> list[str]:
        """One line about the best suggestion that has not been made yet, if there is one."""
        existing, notes = ExistingFiles(self.root, self.catalogue), list[str]()
        if patterns := self._patterns(existing, None)[0]:
            with ledger.opened(self.folder, notes) as stored:
                for pattern in patterns:
                    record = stored.records.setdefault(pattern.key, LedgerEntry(name=pattern.name))
                    if record.state == "detected" and not self._reason_to_withhold(pattern, record, existing):
                        found = self._issue(pattern, stored)
                        advice = f"`hybridflow advise` has a draft of the {found.type} {code(found.name)}."
                        return [*notes, f"{found.pattern} {advice}"]
        return notes

    def accept(self, name: str, transcripts: Path | None = None) -> Suggestion:
        """Write a suggestion's draft. Nothing is overwritten."""
        fresh = {suggestion.name: suggestion for suggestion in self.advise(transcripts).suggestions}
        with ledger.opened(self.folder, []) as stored:
            record = _named(stored, name)
            # Prefer the stored draft: it may come from transcripts, which say more than the history alone.
            found = (None if transcripts else record.suggestion) or fresh.get(name) or record.suggestion
            if found is None:
                raise InputError(f"No draft of {name!r} is kept. Name its transcripts again with --transcripts.")
            path = self.root / found.path
            if not path.resolve().is_relative_to(self.root):
                raise InputError(f"{found.path} is behind a link that leaves the repository. Remove the link.")
            try:
                path.parent.mkdir(parents=True, exist_ok=True)
                with path.open("x", encoding="utf-8", newline="") as file:
                    file.write(found.draft)
            except FileExistsError as error:
                raise InputError(f"{error.filename} exists, and was left as it is. Move it away first.") from error
            record.state = "accepted"
        return found

    def dismiss(self, name: str, transcripts: Path | None = None) -> None:
        self.advise(transcripts)
        with ledger.opened(self.folder, []) as stored:
            record = _named(stored, name)
            if record.state == "accepted":
                raise InputError(f"{name!r} was accepted, and is not suggested again. Remove its file to be rid of it.")
            record.state = "dismissed"

    def metrics(self) -> Metrics:
        with ledger.opened(self.folder, []) as stored:
            states = Counter(record.state for record in stored.records.values())
        issued = states.total() - states["detected"]
        return Metrics(
            patterns_detected=states.total(),
            suggestions_issued=issued,
            suggestions_accepted=states["accepted"],
            adoption_rate=round(states["accepted"] / issued, 2) if issued else None,
            suggestions_dismissed=states["dismissed"],
        )

    def forget(self) -> None:
        with history.lock(self.folder):
            shutil.rmtree(self.folder)

    def _patterns(self, existing: ExistingFiles, transcripts: Path | None) -> tuple[list[Pattern], Sources]:
        read = Transcripts.read(transcripts) if transcripts else Transcripts()
        entries, broken = history.read(self.folder) if self.settings.advisor_history else ([], 0)
        # The hook records prompts that the transcripts also hold. Count them once.
        entries = [entry for entry in entries if entry.session not in read.sessions]
        read.sources.prompts, read.sources.broken_lines = len(entries), read.sources.broken_lines + broken
        sessions = [*read.sessions.values(), *history.sessions(entries)]
        found = [
            *sequences.find(sessions, existing.documents),
            *topics.find(sessions, existing.knows),
            *reviews.find(sessions),
        ]
        found = sorted(
            requests.merged(found, sessions), key=lambda pattern: (-pattern.score, -len(pattern.occurrences))
        )
        return [pattern for pattern in found if pattern.name], read.sources

    def _reason_to_withhold(self, pattern: Pattern, record: LedgerEntry, existing: ExistingFiles) -> str | None:
        threshold: int = getattr(self.settings.advisor, f"{pattern.type}_threshold")
        if record.state in ("accepted", "dismissed"):
            return f"It was {record.state}."
        if pattern.score < threshold:
            return f"Its score is under {threshold}."
        covering = existing.covering(pattern)
        return covering and f"{code(covering)} covers it."

    def _issue(self, pattern: Pattern, stored: Ledger) -> Suggestion:
        """No two patterns share a name, since the user picks one by it."""
        record = stored.records[pattern.key]
        taken = {other.name for other in stored.records.values() if other is not record and other.state != "detected"}
        names = (pattern.name, *(f"{pattern.name}-{number}" for number in range(2, len(taken) + 2)))
        pattern.name = record.name = next(name for name in names if name not in taken)
        found = drafts.suggestion(pattern)
        record.state = "issued"
        if self.settings.advisor_history and (record.suggestion is None or record.suggestion.score <= found.score):
            record.suggestion = found
        return found


def _named(stored: Ledger, name: str) -> LedgerEntry:
    issued = {record.name: record for record in stored.records.values() if record.state != "detected"}
    if name not in issued:
        advice = suggest(name, issued) if issued else "`hybridflow advise` lists them."
        raise InputError(f"There is no suggestion called {name!r}. {advice}")
    return issued[name]
