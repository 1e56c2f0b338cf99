"""Errors, split by who can fix them. Each message is one line that names the cause and the fix."""

from collections.abc import Iterable


class HybridflowError(Exception):
    """The base of every error that hybridflow raises on purpose."""

    exit_status = 3


class InputError(HybridflowError):
    """The prompt, a flag, a setting or a rule file is wrong."""

    exit_status = 2


class EngineError(HybridflowError):
    """The Prefect server could not be started or reached."""


class StorageError(HybridflowError):
    """hybridflow could not write to its own folders."""


def suggest(wrong: str, choices: Iterable[str]) -> str:
    """Return a sentence with the nearest valid name, or with all of them when none is near."""
    # Every command imports this module, and few need that one.
    import difflib

    names = sorted(choices)
    nearest = difflib.get_close_matches(wrong, names, n=1)
    return f"Did you mean {nearest[0]!r}?" if nearest else f"Use one of: {', '.join(names)}."
