"""The part of the repository that a task is about. Every agent starts from the same one."""

from .focus import Focus, find_focus

__all__ = ["Focus", "find_focus"]
