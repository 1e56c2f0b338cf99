"""Scoring the specialists. The prompt has to call for one before anything else counts for it."""

import re
from dataclasses import dataclass, field
from typing import Literal

from pydantic import BaseModel

from ...codebase import words
from ...config.patterns import matches
from ...config.specialists import BACKEND, DEVELOPER, Catalogue, Intent, Profile
from ..speech import Heard, Utterance
from .context import TESTER, OwnAgent, Presence, Survey
from .conversation import Turn

Criterion = Literal["mention", "keyword", "context", "semantic", "complexity", "history", "files", "tests"]
Role = Literal["primary", "secondary", "optional"]

WEIGHTS: dict[Criterion, int] = {
    "mention": 60,
    "keyword": 50,
    "context": 40,
    "semantic": 35,
    "complexity": 30,
    "history": 25,
    "files": 20,
}
EARLIER_MENTION = 20
ROLES: dict[Role, int] = {"primary": 80, "secondary": 50, "optional": 30}
_FROM_THE_PROMPT: tuple[Criterion, ...] = ("mention", "keyword", "semantic")
# A leader with this score, and this far ahead, leaves no doubt.
_SURE_SCORE, _SURE_LEAD = 120, 40
_SCORE_SHARE = 0.7
_PROMOTED = 0.75
_OFFERED = 3
_DESCRIPTION_WORDS = 2
_FILE_NAME = re.compile(r"(?<![\w./-])[\w./-]{1,200}\.[A-Za-z]\w{0,7}\b")
_FILES_LOOKED_AT = 5
_OWN_AGENT_PRIORITY = 100


class Points(BaseModel):
    criterion: Criterion
    points: int
    reason: str


class Specialist(BaseModel):
    name: str
    score: int
    role: Role
    # Each begins with its points.
    reasons: list[str]
    points: list[Points]

    def has(self, *criteria: Criterion) -> bool:
        return any(each.criterion in criteria for each in self.points)


class Clarification(BaseModel):
    question: str
    options: list[str]


class Selection(BaseModel):
    intents: list[str] = []
    specialists: list[Specialist] = []
    confidence: float = 0.0
    # Those that might have been expected, each with the reason why it is absent.
    skipped: dict[str, str] = {}
    clarification: Clarification | None = None


@dataclass(frozen=True)
class Surroundings:
    survey: Survey
    # The project around the working directory.
    project: str
    agents: list[OwnAgent]
    turns: list[Turn]


@dataclass
class _Card:
    profile: Profile
    points: dict[Criterion, Points] = field(default_factory=dict[Criterion, Points])

    def award(self, criterion: Criterion, reason: str, points: int | None = None) -> None:
        """Each criterion counts once."""
        self.points.setdefault(
            criterion, Points(criterion=criterion, points=points or WEIGHTS[criterion], reason=reason)
        )

    @property
    def score(self) -> int:
        return sum(each.points for each in self.points.values())

    @property
    def is_called(self) -> bool:
        return any(criterion in self.points for criterion in _FROM_THE_PROMPT)


def select(utterance: Utterance, catalogue: Catalogue, around: Surroundings, is_complex: bool) -> Selection:
    board = _Board(utterance, catalogue, around)
    board.match_domains()
    board.match_intents()
    board.match_own_agents()
    board.weigh_tester()
    board.add_context(is_complex)
    return board.recommend()


class _Board:
    def __init__(self, utterance: Utterance, catalogue: Catalogue, around: Surroundings) -> None:
        self._utterance, self._catalogue, self._around = utterance, catalogue, around
        self._present = around.survey.present
        self._cards = {name: _Card(profile) for name, profile in catalogue.specialists.items()}
        self._files: list[str] = _FILE_NAME.findall(utterance.prose)[:_FILES_LOOKED_AT]
        self._intents: list[Intent] = []
        # Those whom an intent names as support. That earns no points, but lets the repository speak for them.
        self._support: dict[str, str] = {}
        self._skipped: dict[str, str] = {}

    def match_domains(self) -> None:
        """Technologies, keywords and domain words."""
        asked = self._utterance.asked
        sides = {side: asked.find(phrases) for side, phrases in self._catalogue.sides.items()}
        for name, card in self._cards.items():
            profile, is_here = card.profile, name in self._present
            heirs = [
                each
                for each in self._cards.values()
                if name in each.profile.replaces and each.profile.name in self._present
            ]
            said = asked.find((*profile.technologies, name), profile.unless)
            said = said or (asked.find(profile.ordinary, profile.unless) if is_here or heirs else None)
            if said := said or next((link for link in profile.links if link in self._utterance.prose), None):
                # In a Next.js project, "React" means Next.js.
                (heirs[0] if heirs and not is_here else card).award("mention", f'the task names "{said}"')
            if self._can_work(profile) and (said := asked.find(profile.keywords, profile.unless)):
                card.award("keyword", f'"{said}" is one of its keywords')
            said = sides.get(profile.side) if is_here and profile.side not in (None, "any") else None
            if said := said or (asked.find(profile.domain, profile.unless) if is_here or not profile.side else None):
                card.award("semantic", f'"{said}" belongs to its domain')

    def match_intents(self) -> None:
        asked, tester = self._utterance.asked, self._cards[TESTER].profile
        heard = {
            each.name: list(asked.find_all(each.keywords, each.unless)) for each in self._catalogue.intents.values()
        }
        if declined := self._utterance.said.find(tester.declined_by, tester.unless):
            self._skipped[TESTER] = f'the task says "{declined}"'
        intents = [
            each for each in self._catalogue.intents.values() if heard[each.name] and each.lead not in self._skipped
        ]
        special = [each for each in intents if each.lead != DEVELOPER]
        developers = self._developers()
        for intent in special:
            self._lead(intent, heard[intent.name][0], [self._cards[intent.lead]])
            helpers = [
                card
                for card in developers
                if intent.support == DEVELOPER or card.profile.side == intent.support == BACKEND
            ]
            self._support |= {card.profile.name: intent.name for card in helpers}
        # In "add a migration", the verb says nothing about who should do it.
        taken = {asked.clause(each) for intent in special for each in heard[intent.name]}
        is_named = any("mention" in card.points for card in developers)
        for intent in (each for each in intents if each.lead == DEVELOPER):
            if free := next((each for each in heard[intent.name] if is_named or asked.clause(each) not in taken), None):
                self._lead(intent, free, developers)
            elif any(each.support for each in special):
                self._intents.append(intent)

    def match_own_agents(self) -> None:
        text = self._utterance.asked.text if self._around.agents else ""
        said = frozenset(words.stems(text))
        for agent in (each for each in self._around.agents if each.name not in self._cards):
            card = _Card(Profile(name=agent.name, priority=_OWN_AGENT_PRIORITY))
            if agent.name in self._utterance.prose and re.search(
                rf"(?<![\w/-]){re.escape(agent.name)}(?![\w/-])", self._utterance.prose
            ):
                card.award("mention", f'the task names "{agent.name}"')
            if agent.titled and agent.titled <= said:
                card.award("keyword", "the task has the words of its name")
            if len(shared := said & (agent.described | agent.titled)) >= _DESCRIPTION_WORDS or said & agent.titled:
                card.award("semantic", f"its name or description shares {', '.join(sorted(shared)[:4])} with the task")
            if card.is_called:
                card.award("context", f"the repository defines it in `{agent.path}`")
                self._cards[agent.name] = card

    def weigh_tester(self) -> None:
        """Unless tests are asked for, the tester joins only work on code, in a repository that has tests."""
        card = self._cards[TESTER]
        intent = max(self._intents, key=lambda each: each.tests, default=None)
        if TESTER in self._skipped:
            card.points.clear()
        elif intent and intent.tests and not card.is_called:
            if TESTER in self._present:
                card.award(
                    "tests", f"{intent.name} work, and `{self._present[TESTER][0].shown_by}` shows tests", intent.tests
                )
            else:
                self._skipped[TESTER] = "the repository has no tests"

    def add_context(self, is_complex: bool) -> None:
        turns = self._around.turns
        for name, card in self._cards.items():
            if not card.points and name not in self._support:
                continue
            if name in self._present and "tests" not in card.points:
                supports = "" if card.is_called else f", and it supports {self._support[name]} work"
                card.award("context", f"`{self._place(name).shown_by}` shows it in use{supports}")
            if is_complex and card.is_called:
                card.award("complexity", "the task is complex")
            if any(name in turn.led for turn in turns):
                card.award("history", "it led one of your last prompts")
            elif any(name in turn.mentioned for turn in turns):
                card.award("history", "one of your last prompts named its technology", EARLIER_MENTION)
            if file := self._named_file(card):
                card.award("files", f"the task names `{file}`")
            elif file := self._around.survey.recent.get(name):
                card.award("files", f"`{file}` changed recently")

    def recommend(self) -> Selection:
        ranked = sorted(self._cards.values(), key=lambda card: (-card.score, -card.profile.priority, card.profile.name))
        chosen = [card for card in ranked if card.score >= ROLES["optional"]]
        intents = [intent.name for intent in self._intents]
        if not (called := [card for card in chosen if card.is_called]):
            return Selection(intents=intents, skipped=self._skipped, clarification=self._clarification(ranked))
        leaders = [card for card in called if card.score >= ROLES["primary"]]
        certainty = 1.0 if leaders else _PROMOTED
        leaders = leaders or [called[0], *_other_side(called[0], called)]
        leaders += [
            card for card in called if card.profile.name == TESTER and "keyword" in card.points and card not in leaders
        ]
        others = [card for card in chosen if card not in leaders]
        rival = next(
            (card for card in chosen if card is not leaders[0] and card not in _other_side(leaders[0], leaders)), None
        )
        lead = max(0, leaders[0].score - (rival.score if rival else 0))
        confidence = _SCORE_SHARE * min(1, leaders[0].score / _SURE_SCORE) + (1 - _SCORE_SHARE) * min(
            1, lead / _SURE_LEAD
        )
        specialists = [_specialist(card, "primary") for card in leaders]
        specialists += [
            _specialist(card, "secondary" if card.score >= ROLES["secondary"] else "optional") for card in others
        ]
        return Selection(
            intents=intents, specialists=specialists, confidence=round(certainty * confidence, 2), skipped=self._skipped
        )

    def _lead(self, intent: Intent, heard: Heard, cards: list[_Card]) -> None:
        self._intents.append(intent)
        for card in cards:
            card.award("keyword", f'"{heard.text}" asks for {intent.name} work')

    def _developers(self) -> list[_Card]:
        """Those that the prompt points at, or else those of the nearest project."""
        stacks = [card for card in self._cards.values() if card.profile.side]
        here = [card for card in stacks if card.profile.name in self._present]
        near = [card for card in here if self._place(card.profile.name).folder.startswith(self._around.project)]
        named = [card for card in stacks if "mention" in card.points]
        pointed = [card for card in here if card.is_called or self._named_file(card)]
        # A word such as "page" fits every front end, and so the named or the nearest one is meant.
        for card in pointed:
            closer = [each for each in named or near if each.profile.side == card.profile.side]
            if closer and card not in closer:
                card.points.clear()
        pointed = [card for card in pointed if card.is_called or self._named_file(card)]
        return (
            [*named, *(card for card in pointed if card not in named)]
            or near
            or [card for card in stacks if card.profile.side == "any"]
        )

    def _place(self, name: str) -> Presence:
        return min(self._present[name], key=lambda each: not each.folder.startswith(self._around.project))

    def _named_file(self, card: _Card) -> str | None:
        return next((file for file in self._files if matches(card.profile.files, file)), None)

    def _can_work(self, profile: Profile) -> bool:
        return self._around.survey.has_interface or not profile.needs_interface

    def _clarification(self, ranked: list[_Card]) -> Clarification:
        def likelihood(card: _Card) -> tuple[bool, bool, bool]:
            name = card.profile.name
            return (
                bool(card.profile.side) and name in self._present,
                name in self._present,
                card.profile.side in (None, "any"),
            )

        options = [card.profile.name for card in sorted(ranked, key=likelihood, reverse=True)[:_OFFERED]]
        return Clarification(
            question="What kind of work is it? Say what is to be done, or name a specialist.", options=options
        )


def _other_side(leader: _Card, cards: list[_Card]) -> list[_Card]:
    """A front end and a back end lead together, and are no rivals."""
    wanted = ("frontend", "mobile") if leader.profile.side == "backend" else ("backend",)
    return [card for card in cards if card.profile.side in wanted][:1] if leader.profile.side else []


def _specialist(card: _Card, role: Role) -> Specialist:
    points = sorted(card.points.values(), key=lambda each: -each.points)
    reasons = [f"+{each.points} {each.reason}" for each in points]
    return Specialist(name=card.profile.name, score=card.score, role=role, reasons=reasons, points=points)
