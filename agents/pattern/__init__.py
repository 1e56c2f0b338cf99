"""Pattern: a repository's conventions, learned by counting, and the code that departs from them."""
