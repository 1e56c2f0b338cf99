"""What the checks know of each language family and its libraries."""

from .base import CostlyCall, LanguageProfile, Loader, Purpose
from .go import GO
from .javascript import JAVASCRIPT
from .php import PHP
from .python import PYTHON

__all__ = ["PROFILES", "CostlyCall", "LanguageProfile", "Loader", "Purpose"]

PROFILES = {"python": PYTHON, "javascript": JAVASCRIPT, "go": GO, "php": PHP}
