"""Scoring the specialists. The prompt has to call for one before anything else counts for it."""

import re
from dataclasses import dataclass
from itertools import islice

from ...codebase.files import words
from ...config.patterns import matches
from ...config.specialists import BACKEND, DEVELOPER, Catalogue, Intent, Profile
from ..speech import Heard, Utterance
from .cards import EARLIER_MENTION, Card, Selection
from .context import TESTER, OwnAgent, Presence, Survey
from .conversation import Turn
from .roles import recommend

# The first few times that an intent is voiced show which clauses are about it.
_HEARINGS = 6
_DESCRIPTION_WORDS = 2
_FILE_NAME = re.compile(r"(?<![\w./-])[\w./-]{1,200}\.[A-Za-z]\w{0,7}\b")
_FILES_LOOKED_AT = 5
_OWN_AGENT_PRIORITY = 100


@dataclass(frozen=True)
class Surroundings:
    survey: Survey
    # The project around the working directory.
    project: str
    agents: list[OwnAgent]
    turns: list[Turn]


def select(utterance: Utterance, catalogue: Catalogue, around: Surroundings, is_complex: bool) -> Selection:
    board = _Board(utterance, catalogue, around)
    board.match_domains()
    board.match_intents()
    board.match_own_agents()
    board.weigh_tester()
    board.add_context(is_complex)
    return recommend(
        board.cards.values(), [intent.name for intent in board.intents], board.skipped, around.survey.present
    )


class _Board:
    def __init__(self, utterance: Utterance, catalogue: Catalogue, around: Surroundings) -> None:
        self._utterance, self._catalogue, self._around = utterance, catalogue, around
        self._present = around.survey.present
        self.cards = {name: Card(profile) for name, profile in catalogue.specialists.items()}
        self._files: list[str] = _FILE_NAME.findall(utterance.prose)[:_FILES_LOOKED_AT]
        self.intents: list[Intent] = []
        # Those whom an intent names as support. That earns no points, but lets the repository speak for them.
        self._support: dict[str, str] = {}
        self.skipped: dict[str, str] = {}

    def match_domains(self) -> None:
        """Technologies, keywords and domain words."""
        asked = self._utterance.asked
        sides = {side: asked.find(phrases) for side, phrases in self._catalogue.sides.items()}
        for name, card in self.cards.items():
            profile, is_here = card.profile, name in self._present
            heirs = [
                other
                for other in self.cards.values()
                if name in other.profile.replaces and other.profile.name in self._present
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
        asked, tester = self._utterance.asked, self.cards[TESTER].profile
        heard = {
            intent.name: list(islice(asked.find_all(intent.keywords, intent.unless), _HEARINGS))
            for intent in self._catalogue.intents.values()
        }
        for intent in self._catalogue.intents.values():
            if intent.pasted_errors and self._utterance.error and not any(heard.values()):
                heard[intent.name] = [Heard(self._utterance.error, 0, 0)]
        if declined := self._utterance.said.find(tester.declined_by, tester.unless):
            self.skipped[TESTER] = f'the task says "{declined}"'
        intents = [
            intent
            for intent in self._catalogue.intents.values()
            if heard[intent.name] and intent.lead not in self.skipped
        ]
        special = [intent for intent in intents if intent.lead != DEVELOPER]
        developers = self._developers()
        for intent in special:
            self._lead(intent, heard[intent.name][0], [self.cards[intent.lead]])
            helpers = [
                card
                for card in developers
                if intent.support == DEVELOPER or card.profile.side == intent.support == BACKEND
            ]
            self._support |= {card.profile.name: intent.name for card in helpers}
        # In "add a migration", the verb says nothing about who should do it.
        taken = {asked.clause(phrase) for intent in special for phrase in heard[intent.name]}
        is_named = any("mention" in card.points for card in developers)
        for intent in intents:
            if intent.lead != DEVELOPER:
                continue
            if free := next(
                (phrase for phrase in heard[intent.name] if is_named or asked.clause(phrase) not in taken), None
            ):
                self._lead(intent, free, developers)
            elif any(other.support for other in special):
                self.intents.append(intent)

    def match_own_agents(self) -> None:
        text = self._utterance.asked.text if self._around.agents else ""
        said = frozenset(words.stems(text))
        for agent in self._around.agents:
            if agent.name in self.cards:
                continue
            card = Card(Profile(name=agent.name, priority=_OWN_AGENT_PRIORITY))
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
                self.cards[agent.name] = card

    def weigh_tester(self) -> None:
        """Unless tests are asked for, the tester joins only work on code, in a repository that has tests."""
        card = self.cards[TESTER]
        intent = max(self.intents, key=lambda intent: intent.tests, default=None)
        if TESTER in self.skipped:
            card.points.clear()
        elif intent and intent.tests and not card.is_called:
            if TESTER in self._present:
                card.award(
                    "tests", f"{intent.name} work, and `{self._present[TESTER][0].shown_by}` shows tests", intent.tests
                )
            else:
                self.skipped[TESTER] = "the repository has no tests"

    def add_context(self, is_complex: bool) -> None:
        turns = self._around.turns
        for name, card in self.cards.items():
            if not card.points and name not in self._support:
                continue
            if name in self._present and "tests" not in card.points:
                supports = "" if card.is_called else f", and it supports {self._support[name]} work"
                card.award("context", f"`{self._place(name).shown_by}` shows it in use{supports}")
            if not card.is_called and "tests" not in card.points:
                continue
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

    def _lead(self, intent: Intent, heard: Heard, cards: list[Card]) -> None:
        self.intents.append(intent)
        for card in cards:
            card.award("keyword", f'"{heard.text}" asks for {intent.name} work')

    def _developers(self) -> list[Card]:
        """Those that the prompt points at, or else those of the nearest project."""
        stacks = [card for card in self.cards.values() if card.profile.side]
        here = [card for card in stacks if card.profile.name in self._present]
        near = [card for card in here if self._place(card.profile.name).folder.startswith(self._around.project)]
        named = [card for card in stacks if "mention" in card.points]
        pointed = [card for card in here if card.is_called or self._named_file(card)]
        # A word such as "page" fits every front end, and so the named or the nearest one is meant.
        for card in pointed:
            closer = [other for other in named or near if other.profile.side == card.profile.side]
            if closer and card not in closer:
                card.points.clear()
        pointed = [card for card in pointed if card.is_called or self._named_file(card)]
        return (
            [*named, *(card for card in pointed if card not in named)]
            or near
            or [card for card in stacks if card.profile.side == "any"]
        )

    def _place(self, name: str) -> Presence:
        return min(self._present[name], key=lambda presence: not presence.folder.startswith(self._around.project))

    def _named_file(self, card: Card) -> str | None:
        return next((file for file in self._files if matches(card.profile.files, file)), None)

    def _can_work(self, profile: Profile) -> bool:
        return self._around.survey.has_interface or not profile.needs_interface
