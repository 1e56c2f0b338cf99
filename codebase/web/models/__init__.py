"""The models of a repository and their relations, for the Django ORM, SQLAlchemy, Eloquent and Prisma."""

from .declarations import DECLARED, DJANGO, ELOQUENT, PRISMA, SQLALCHEMY, Relation
from .index import Model, Models

__all__ = ["DECLARED", "DJANGO", "ELOQUENT", "PRISMA", "SQLALCHEMY", "Model", "Models", "Relation"]
