"""A small shop, with faults on purpose. hybridflow reads it for `make demo` and in tests, and never runs it."""
