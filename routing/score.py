"""The complexity score: (matched rules + signals) x declared risks."""

import math
from collections.abc import Iterable

from pydantic import BaseModel

from ..codebase import words
from ..codebase.codebase import Codebase
from ..codebase.lookup import definitions
from ..codebase.query import parse_query
from ..codebase.roles import role_of
from ..codebase.vocabulary import STOP_WORDS
from ..config.errors import InputError, suggest
from ..config.rules import Rule, Rules, risk_name
from . import speech

NO_SUBJECT = -4.0
# Points for naming a symbol that at least this many source files mention.
WIDE_USE = ((50, 7.0), (25, 5.0), (10, 2.0))
_NAMES_LOOKED_UP = 10


class Trigger(BaseModel):
    rule: str
    weight: float
    matched: str


class Signal(BaseModel):
    name: str
    value: float
    reason: str


class Multiplier(BaseModel):
    name: str
    factor: float


class Score(BaseModel):
    base: float
    total: float
    triggers: list[Trigger]
    signals: list[Signal]
    multipliers: list[Multiplier]


def score_prompt(prompt: str, rules: Rules, risks: Iterable[str], codebase: Codebase) -> Score:
    said = speech.spoken(prompt)
    matched = [
        (rule, text) for rule in rules.rules if rule.weight and (text := speech.find(said, rule.triggers, rule.unless))
    ]
    if sum(not rule.requires_context for rule, _ in matched) < 2:
        matched = [(rule, text) for rule, text in matched if not rule.requires_context]
    triggers = [Trigger(rule=rule.name, weight=rule.weight, matched=text) for rule, text in matched]
    signals = [
        found for found in (_no_subject(prompt, [rule for rule, _ in matched]), _wide_use(prompt, codebase)) if found
    ]
    multipliers = [_multiplier(name, rules) for name in dict.fromkeys(map(risk_name, risks))]
    base = sum(trigger.weight for trigger in triggers)
    total = max(0.0, base + sum(signal.value for signal in signals)) * math.prod(each.factor for each in multipliers)
    return Score(base=base, total=round(total, 4), triggers=triggers, signals=signals, multipliers=multipliers)


def _multiplier(name: str, rules: Rules) -> Multiplier:
    if name not in rules.multipliers:
        raise InputError(
            f"{name!r}, from --risk or the setting `risks`, is no risk. {suggest(name, rules.multipliers)}"
        )
    return Multiplier(name=name, factor=rules.multipliers[name])


def _no_subject(prompt: str, matched: list[Rule]) -> Signal | None:
    """Stock phrases with nothing to apply them to."""
    if not matched or any(rule.always_research for rule in matched):
        return None
    if not {stem for stem in words.stems(prompt[:2000]) if len(stem) > 1} <= set(words.stems(" ".join(STOP_WORDS))):
        return None
    return Signal(name="no_subject", value=NO_SUBJECT, reason="stock phrases with no subject")


def _wide_use(prompt: str, codebase: Codebase) -> Signal | None:
    counts = {
        name: sum(role_of(path) == "source" for path in codebase.index.holding("identifiers", (name,)))
        for name in parse_query(prompt.strip().partition("\n")[0]).names[:_NAMES_LOOKED_UP]
    }
    for name, count in sorted(counts.items(), key=lambda item: -item[1]):
        points = next((points for least, points in WIDE_USE if count >= least), 0.0)
        if points and 0 < len(definitions(codebase, name)) <= 2:
            return Signal(name="widely_used_symbol", value=points, reason=f"`{name}` appears in {count} source files")
    return None
