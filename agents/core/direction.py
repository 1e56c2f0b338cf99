"""Where to start, for a request that no agent answered."""

from ...config.wording import code, counted, listed
from .focus import Focus


def direction(focus: Focus, chosen: str | None) -> str:
    if feature := focus.feature:
        if focus.task.intent == "remove":
            return f"{feature.name} has {counted(len(feature.copies), 'file')} to delete, and others name it."
        if feature.already:
            return f"{feature.new_name} already exists, in {code(feature.already[0])}."
        return f"Model it on {feature.name}, starting from {code(next(iter(feature.copies)))}."
    if field := focus.new_field:
        follow = f", and follow {code(field.peer.name)} through the code" if field.peer else ""
        return f"Add it to {code(field.owner.name)} in {code(field.path)}{follow}."
    if focus.missing:
        lacks = listed((f'"{word}"' for word in focus.missing), 3)
        return f"No good match: no file has {lacks}. Name a file or a symbol."
    parts: list[str] = []
    if focus.existing:
        mechanism = focus.existing[0]
        if place := focus.registered_with(mechanism):
            where = code(f"{place.path}:{place.use.line}")
            return f"It is there already: {code(mechanism.symbol.name)} is registered in {where}."
        parts.append(f"{code(mechanism.symbol.qualified)} in {code(mechanism.path)} already exists.")
    if focus.guards:
        guard = focus.guards[0]
        parts.append(f"Hook in as {code(guard.mechanisms[0].symbol.name)} does, in {code(guard.path)}.")
    if focus.undefined:
        parts.append(f"No source file defines {code(focus.undefined)}.")
    first = focus.named[0][0] if focus.named and focus.task.intent in ("rename", "remove") else chosen
    if focus.matches and not focus.guards:
        match = next((match for match in focus.matches if match.path == first), focus.matches[0])
        parts.append(
            f"Start at {code(match.symbols[0].qualified) + ' in ' if match.symbols else ''}{code(match.path)}."
        )
    if focus.lacking:
        lacks = listed((f'"{word}"' for word in focus.lacking), 3)
        parts.append(f"This is a guess: the closest file lacks {lacks}.")
    return " ".join(parts)
