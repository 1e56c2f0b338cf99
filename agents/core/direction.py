"""Where to start, for a request that no agent answered."""

from ...config.wording import code, listed
from .focus import Focus


def direction(focus: Focus, chosen: str | None) -> str:
    if focus.missing:
        lacks = listed((f'"{word}"' for word in focus.missing), 3)
        return f"No good match: no file has {lacks}. Name a file or a symbol."
    if focus.guards:
        guard = focus.guards[0]
        return f"Hook in as {code(guard.mechanisms[0].symbol.name)} does, in {code(guard.path)}."
    parts = [f"No file has {code(focus.undefined)}."] if focus.undefined else []
    if focus.matches:
        match = next((match for match in focus.matches if match.path == chosen), focus.matches[0])
        symbol = f"{code(match.symbols[0].qualified)} in " if match.symbols else ""
        parts.append(f"Start at {symbol}{code(match.path)}.")
    if focus.lacking:
        lacks = listed((f'"{word}"' for word in focus.lacking), 3)
        parts.append(f"The closest file lacks {lacks}.")
    return " ".join(parts)
