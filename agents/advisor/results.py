"""The released path of what the advisor returns."""

from ...components.advisor.results import Advice, Metrics, Occurrence, Signal, Sources, Suggestion, Withheld

__all__ = ["Advice", "Metrics", "Occurrence", "Signal", "Sources", "Suggestion", "Withheld"]
