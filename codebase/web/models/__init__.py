"""The table of data models: each with its columns and its relations, as the packs say that they are declared.

`declarations` reads one file, with `classes` and `definitions` for the two ways to declare a model in code.
`prisma` and `sql` read schemas. `index` puts all files together.
"""

from .declarations import DECLARED
from .declared import Relation
from .index import Model, Models

__all__ = ["DECLARED", "Model", "Models", "Relation"]
