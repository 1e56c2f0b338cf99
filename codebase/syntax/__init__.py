"""From a file's text to the IR that all languages share, and to the facts that the file shows by itself."""
