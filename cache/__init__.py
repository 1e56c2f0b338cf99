"""The snapshot of a repository, the keys made from it, and the store that they open."""
