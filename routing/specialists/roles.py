"""From points to roles, and how sure the choice is."""

from collections.abc import Container, Iterable

from .cards import Card, Clarification, Role, Selection, Specialist
from .context import TESTER

ROLES: dict[Role, int] = {"primary": 80, "secondary": 50, "optional": 30}
# A leader with this score, and this far ahead, leaves no doubt.
_SURE_SCORE, _SURE_LEAD = 120, 40
_SCORE_SHARE = 0.7
_PROMOTED = 0.75
_OFFERED = 3


def recommend(cards: Iterable[Card], intents: list[str], skipped: dict[str, str], present: Container[str]) -> Selection:
    ranked = sorted(cards, key=lambda card: (-card.score, -card.profile.priority, card.profile.name))
    chosen = [card for card in ranked if card.score >= ROLES["optional"]]
    if not (called := [card for card in chosen if card.is_called]):
        return Selection(intents=intents, skipped=skipped, clarification=_clarification(ranked, present))
    leaders = [card for card in chosen if card.score >= ROLES["primary"]]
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
    confidence = _SCORE_SHARE * min(1, leaders[0].score / _SURE_SCORE) + (1 - _SCORE_SHARE) * min(1, lead / _SURE_LEAD)
    specialists = [_specialist(card, "primary") for card in leaders]
    specialists += [
        _specialist(card, "secondary" if card.score >= ROLES["secondary"] else "optional") for card in others
    ]
    return Selection(
        intents=intents, specialists=specialists, confidence=round(certainty * confidence, 2), skipped=skipped
    )


def _clarification(ranked: list[Card], present: Container[str]) -> Clarification:
    def likelihood(card: Card) -> tuple[bool, bool, bool]:
        name = card.profile.name
        return (
            bool(card.profile.side) and name in present,
            name in present,
            card.profile.side in (None, "any"),
        )

    options = [card.profile.name for card in sorted(ranked, key=likelihood, reverse=True)[:_OFFERED]]
    return Clarification(
        question="What kind of work is it? Say what is to be done, or name a specialist.", options=options
    )


def _other_side(leader: Card, cards: list[Card]) -> list[Card]:
    """A front end and a back end lead together, and are no rivals."""
    wanted = ("frontend", "mobile") if leader.profile.side == "backend" else ("backend",)
    return [card for card in cards if card.profile.side in wanted][:1] if leader.profile.side else []


def _specialist(card: Card, role: Role) -> Specialist:
    points = sorted(card.points.values(), key=lambda award: -award.points)
    reasons = [f"+{award.points} {award.reason}" for award in points]
    return Specialist(name=card.profile.name, score=card.score, role=role, reasons=reasons, points=points)
