"""Prompts that are no research: `/help`, `/audit` and tool calls."""
