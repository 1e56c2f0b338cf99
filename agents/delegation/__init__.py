"""The released path of the delegation check's results."""
