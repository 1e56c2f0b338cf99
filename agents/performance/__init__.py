"""Performance: queries that multiply with the rows, and other wasted memory, work and waiting."""

from ...codebase.web.models.index import is_schema
from .agent import ANALYSES, examine, performance
from .rules import RULES

__all__ = ["ANALYSES", "RULES", "examine", "is_schema", "performance"]
