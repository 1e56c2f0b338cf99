"""Finding the secrets in a text, and masking them before anything else sees it."""

from ....config.credentials import MASK
from .masking import Masked, Secret, masked, quotable
from .original import Original
from .values import DOUBTFUL, LIKELY

__all__ = ["DOUBTFUL", "LIKELY", "MASK", "Masked", "Original", "Secret", "masked", "quotable"]
