"""The full-text index, the history, and the ranking of files for a task."""
