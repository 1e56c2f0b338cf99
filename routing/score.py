"""The complexity score: (matched rules + signals) x declared risks."""

import math
from collections.abc import Iterable

from pydantic import BaseModel

from ..codebase.files import words
from ..codebase.search.vocabulary import STOP_WORDS
from ..config.errors import InputError, suggest
from ..config.rules import Rule, Rules, risk_name
from .reading import Reading
from .signals import Signal, pinpointed, small_edit
from .speech import Heard, Utterance

NO_SUBJECT = -4.0
_ABOUT_WHAT_IS = ("explain", "locate", "other")
# A prompt that is longer than this has a subject.
_STOCK_CHARACTERS = 300


class Trigger(BaseModel):
    rule: str
    weight: float
    matched: str


class Multiplier(BaseModel):
    name: str
    factor: float


class Score(BaseModel):
    base: float
    total: float
    triggers: list[Trigger]
    signals: list[Signal]
    multipliers: list[Multiplier]


def score_prompt(utterance: Utterance, rules: Rules, risks: Iterable[str], reading: Reading) -> Score:
    matched = _matched(utterance, rules)
    if reading.kind in _ABOUT_WHAT_IS:
        # "How does the XSS filter work?" asks for no security check.
        matched = [(rule, heard) for rule, heard in matched if not (rule.is_shipped and rule.always_research)]
    triggers = [Trigger(rule=rule.name, weight=rule.weight, matched=heard.text) for rule, heard in matched]
    signals = _signals(utterance, [rule for rule, _ in matched], reading.signals)
    multipliers = [_multiplier(name, rules) for name in dict.fromkeys(map(risk_name, risks))]
    base = sum(trigger.weight for trigger in triggers)
    total = max(0.0, base + sum(signal.value for signal in signals)) * math.prod(
        multiplier.factor for multiplier in multipliers
    )
    return Score(base=base, total=round(total, 4), triggers=triggers, signals=signals, multipliers=multipliers)


def _matched(utterance: Utterance, rules: Rules) -> list[tuple[Rule, Heard]]:
    """A repository's rule may be a shipped one under another name, so the words that it matches count for it alone."""
    matched: dict[str, Heard] = {}
    claimed: set[int] = set()
    for rule in sorted((rule for rule in rules.rules if rule.weight), key=lambda rule: rule.is_shipped):
        for heard in utterance.asked.find_all(rule.triggers, rule.unless):
            if not rule.is_shipped:
                matched.setdefault(rule.name, heard)
                if not rule.requires_context:
                    claimed.update(range(heard.start, heard.end))
            elif claimed.isdisjoint(range(heard.start, heard.end)):
                matched[rule.name] = heard
                break
    found = [(rule, matched[rule.name]) for rule in rules.rules if rule.name in matched]
    has_context = sum(not rule.requires_context for rule, _ in found) >= 2
    return [(rule, heard) for rule, heard in found if has_context or not rule.requires_context]


def _signals(utterance: Utterance, matched: list[Rule], from_repository: list[Signal]) -> list[Signal]:
    if empty := _no_subject(utterance.prose, matched):
        return [empty]
    small = small_edit(utterance.asked) if matched else None
    return list(filter(None, (*from_repository, small, pinpointed(utterance.prose))))


def _multiplier(name: str, rules: Rules) -> Multiplier:
    if name not in rules.multipliers:
        raise InputError(
            f"{name!r}, from --risk or the setting `risks`, is no risk. {suggest(name, rules.multipliers)}"
        )
    return Multiplier(name=name, factor=rules.multipliers[name])


def _no_subject(prompt: str, matched: list[Rule]) -> Signal | None:
    """Stock phrases with nothing to apply them to."""
    if not matched or len(prompt) > _STOCK_CHARACTERS or any(rule.always_research for rule in matched):
        return None
    if not {stem for stem in words.stems(prompt) if len(stem) > 1} <= set(words.stems(" ".join(STOP_WORDS))):
        return None
    return Signal(name="no_subject", value=NO_SUBJECT, reason="stock phrases with no subject")
