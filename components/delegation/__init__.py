"""The delegation check: which of a coding assistant's agents both direct work and do it themselves."""
