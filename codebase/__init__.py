"""What is in a repository: syntax, symbols, references, stack, history and search."""
