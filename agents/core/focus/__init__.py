"""The part of the repository that a task is about. Every agent starts from the same one."""

from .finder import find_focus
from .focus import Focus, is_within

__all__ = ["Focus", "find_focus", "is_within"]
