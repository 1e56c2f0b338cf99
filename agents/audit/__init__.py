"""Auditing a whole repository: which files, which findings, and which of them are new."""
