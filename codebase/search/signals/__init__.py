"""What speaks for each file, given a task. Every signal has a name, and values from 0 to about 1."""

from .gathering import Gathered, gather
from .scale import Signal, Signals

__all__ = ["Gathered", "Signal", "Signals", "gather"]
