"""Telling commands from messages, scoring a task, and choosing its path, agents and specialists."""

from .commands import command_kind, extract_command, is_command, parse_parameters
from .router import route

__all__ = ["command_kind", "extract_command", "is_command", "parse_parameters", "route"]
