"""What one file declares about models. It is plain data, so that it can be cached."""

from typing import NamedTuple

# A prefix of a target: the relation is the named one with conditions, as in `return $this->posts()->where(...)`.
NARROWS = "@"
# In the name of a relation's other side: the model that has this side, which may inherit it.
OWN_NAME = "%(class)s"


class Relation(NamedTuple):
    name: str
    # The other model, as the source names it. Empty when it varies.
    target: str
    is_many: bool
    # The other model's name for it, and whether that side has many.
    back: str = ""
    is_back_many: bool = False
    # Whether it is loaded without being asked for, and whether it is a query and never a list.
    is_eager: bool = False
    is_query: bool = False
    # Whether this model's own column holds the key.
    has_column: bool = False
    # Whether `target` is a string that the ORM looks up, and no name in the language.
    is_quoted: bool = False
    # Whether it is only a field with a type, and so a column unless that type is a model.
    may_be_column: bool = False
    # Whether its column is the row's own key.
    is_primary: bool = False
    # The other model's columns that say to which row of this one a row belongs, if a query can leave them out.
    joined_by: tuple[str, ...] = ()
    # What filters and joins call it and its other side, where that is not their name.
    query_name: str = ""
    back_query_name: str = ""
    # Whether only the other model declares it.
    is_implied: bool = False
    # Whether only its name says how many rows it has.
    is_guessed: bool = False
    # The paths that its declaration loads with its rows.
    loads: tuple[str, ...] = ()


class QueryMethod(NamedTuple):
    """A method that builds on a query: a manager's, a queryset's or a scope."""

    name: str
    # The paths that it loads eagerly, and the methods that it calls.
    loads: tuple[str, ...]
    calls: tuple[str, ...]


class Declared(NamedTuple):
    """A model, a part of one, or a class that may be one or make their queries."""

    name: str
    line: int
    # The ORM that its own members show, if any does.
    orm: str = ""
    relations: tuple[Relation, ...] = ()
    columns: tuple[str, ...] = ()
    # What is loaded with every row.
    always: tuple[str, ...] = ()
    # Each manager's attribute, with the names in its value, among which are its classes.
    managers: tuple[tuple[str, tuple[str, ...]], ...] = ()
    query_methods: tuple[QueryMethod, ...] = ()
    inherits: bool = False
    # The name that the ORM is given for it, where a call makes it.
    label: str = ""


class Declarations(NamedTuple):
    classes: tuple[Declared, ...] = ()
    # The models that calls make, and what calls add to a model that is made elsewhere.
    made: tuple[Declared, ...] = ()
    added: tuple[Declared, ...] = ()
    # The paths of several steps that any query in the file loads.
    nested: tuple[str, ...] = ()
    # Whether it tells the ORM to load each relation for a whole collection at once.
    automates: bool = False
