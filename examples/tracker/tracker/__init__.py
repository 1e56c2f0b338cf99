"""A small ticket tracker. hybridflow reads it for the examples in its docs, and never runs it."""
