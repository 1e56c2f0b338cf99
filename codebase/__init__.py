"""What is in a repository, floor by floor: its files, their syntax and meaning, data flow, web tables and search."""
