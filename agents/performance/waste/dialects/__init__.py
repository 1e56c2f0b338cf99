"""By language family."""

from .base import Costly, Dialect, Loader, Use
from .go import GO
from .javascript import JAVASCRIPT
from .php import PHP
from .python import PYTHON

__all__ = ["DIALECTS", "Costly", "Dialect", "Loader", "Use"]

DIALECTS = {"python": PYTHON, "javascript": JAVASCRIPT, "go": GO, "php": PHP}
