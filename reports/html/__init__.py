"""An audit as one page that needs no network."""

from .page import to_html

__all__ = ["to_html"]
