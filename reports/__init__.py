"""Results as terminal text, Markdown, SARIF and HTML."""
