"""Learning a repository's conventions by counting, and finding the code that departs from them."""
