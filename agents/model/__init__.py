"""Letting the agents reason with a model, and holding what it says to the evidence.

Only `client` imports the library for models, which is an extra and takes seconds to load.
"""
