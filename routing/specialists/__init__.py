"""Choosing who should lead a task, and who should help."""
