"""The answer to a symptom, a log or a stack trace: the functions to suspect, each with its reason."""

from .answer import diagnose

__all__ = ["diagnose"]
