"""Data models and queries. docs/packs-data.md is the reference."""

import re
from functools import cached_property
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from ....config.errors import suggest
from .calls import NO_WORDS, AnyCalls, Calls, Words, WordSet
from .chains import Chains
from .entry import Entry
from .names import Patterns

_SLOT = re.compile(r"<(\w+)>")


def _with_slots(*known: str) -> AfterValidator:
    def checked(text: str) -> str:
        for name in _SLOT.findall(text):
            if name not in known:
                raise ValueError(f"nothing is filled in for <{name}>. {suggest(name, known)}")
        return text

    return AfterValidator(checked)


def filled(template: str, **values: str) -> str:
    """Slots are written as `<name>`, since code is full of braces and dollar signs."""
    return _SLOT.sub(lambda slot: values.get(slot[1], slot[0]), template)


class QueryCalls(Entry):
    """The methods of one kind of object: a connection, a model's class or a query. Without an owner, functions."""

    # The qualified names of its types.
    on: Patterns = ()
    # How it is spelled where its type is not known. The second only counts if a manifest has the library.
    written: Chains = ()
    written_if_used: Chains = ()
    unless: Chains = ()
    # These run nothing, and give an object with the same methods.
    builds: Words = NO_WORDS
    reads: Words = NO_WORDS
    writes: Words = NO_WORDS
    # These read or write, as their SQL says.
    runs: Words = NO_WORDS
    # Whether its statements are SQL text, given now or prepared before.
    takes_sql: bool = False
    # Whether nothing runs until the chain is awaited or returned, or one of `run_by` is called.
    is_awaitable: bool = False
    run_by: Words = NO_WORDS
    # Reads that the library sends as one when they are started together.
    merges: Words = NO_WORDS
    # What conventions call this way to query, if not by the ORM's name.
    name: str = ""

    @cached_property
    def methods(self) -> WordSet:
        return self.builds | self.reads | self.writes | self.runs | self.run_by


class Results(Entry):
    """How a model's type gets through the library's calls. All by the last part of a name, or the last two."""

    # Methods of a query that give the same rows, and those that give one of them.
    same_rows: Words = NO_WORDS
    one_row: Words = NO_WORDS
    # Functions that are given a model's class.
    rows_of_argument: Words = NO_WORDS
    row_of_argument: Words = NO_WORDS


class RelationCall(Calls):
    """What declares a relation."""

    # `author = call(User)`; a method that returns the call; a field's decorator; `Post.call(User)`; a record's entry.
    form: Literal["field", "method", "decorator", "statement", "entry"] = "field"
    # If this is left out, `many_option`, the field's type or else a plural name says it.
    is_many: bool | None = None
    many_option: str = ""
    # The options that only a relation to many rows has, unless `many_option` says otherwise.
    many_with: Words = NO_WORDS
    # Methods after the call that make it one row.
    one_methods: Words = NO_WORDS
    # The other model is the first of these options, the first argument, or the field's type.
    target_options: Words = NO_WORDS
    # False if the other model differs from row to row.
    has_target: bool = True
    # Whether this model's own column holds the key.
    has_column: bool = False
    # By option: the values with which that column is a row's own key, which no query can leave out.
    primary_if: dict[str, Words] = {}
    # Where the other model holds the key and declares no relation to this one: by option, each column's default name.
    key_options: dict[str, str] = {}
    # The option that names a relation which is no field.
    name_option: str = ""
    # The options that name the other side, and its name without them. `%(class)s` is this model, in lower case.
    back_options: Words = NO_WORDS
    default_back: str = ""
    # Where filters and joins have another name for that side: the option that gives it, and its name without any.
    back_query_option: str = ""
    default_back_query: str = ""
    # Whether the other side has many, if that is not the opposite of this side.
    is_back_many: bool | None = None
    # By option: the values with which it is always loaded, and those with which it is a query and never a list.
    eager_if: dict[str, Words] = {}
    query_if: dict[str, Words] = {}
    query_types: Words = NO_WORDS


class DefiningCall(Calls):
    """A call that is given a model's fields: as a record, a call or a variable that holds one, or a callback."""

    # Whether it makes a model, or adds to the one that it is called on or that its first argument names.
    model: Literal["new", "receiver", "argument"] = "new"
    fields_at: int = 1
    # For a callback: the methods of its parameter that are given a column's name, and those that name another table.
    column_methods: Words = NO_WORDS
    reference_methods: Words = NO_WORDS


class UserModel(Entry):
    """A model of the library's own, which a repository may replace."""

    name: str
    # The qualified names that give it, how a relation's target may spell it, and the bases of a replacement.
    given_by: Chains = ()
    targets: Words = NO_WORDS
    bases: Chains = ()


class ModelSyntax(Entry):
    """How models are declared. A class is one if it has any of these, except `fields`, or inherits from one."""

    # Base classes, with dots between the parts of their names.
    bases: Chains = ()
    decorators: AnyCalls = ()
    # The keys of a struct's tags. In such a model, a field whose type is a model is a relation.
    tags: Words = NO_WORDS
    # What a column is assigned, or decorated with. `fields` are found in forms and the like too.
    columns: AnyCalls = ()
    fields: AnyCalls = ()
    # The options by which a column names another model.
    reference_options: Words = NO_WORDS
    relations: tuple[RelationCall, ...] = ()
    definitions: tuple[DefiningCall, ...] = ()
    # Where else they are declared: in a Prisma schema, by `CREATE TABLE` in SQL files, or by calls in migrations.
    declared_in: Literal["", "prisma", "sql", "migrations"] = ""
    user: UserModel | None = None
    # The methods that each relation gives to a row, and that run a query.
    getters: tuple[Annotated[str, _with_slots("Relation")], ...] = ()
    # Methods that make a relation of another one, as in `return $this->posts()->where(...)`.
    narrowing: Words = NO_WORDS
    # The field that lists what is loaded with every row, and the methods whose eager loading holds for all queries.
    always_field: str = ""
    always_methods: Words = NO_WORDS
    # Classes whose methods build on a query, the attribute that holds one by default, and its first method.
    query_classes: Words = NO_WORDS
    default_manager: str = ""
    default_query: str = ""
    # What makes a model's own method one that builds on a query.
    scope_prefix: str = ""
    scope_decorators: Words = NO_WORDS
    # With one of these as a base class or a call, each relation is loaded for a whole collection at once.
    automated_by: AnyCalls = ()


class EagerCall(Entry):
    """Methods that load relations together with their rows. Without an argument they load all."""

    methods: Words
    # What they are given: the relations' names; calls such as `joined(Post.author)`; or one name and its rows.
    takes: Literal["names", "options", "value"] = "names"
    # Whether it is a function whose first argument is the rows.
    is_function: bool = False
    # Between the steps of a path.
    separator: str = "."
    # A call that stands for a name, with its options for an inner query and for another attribute to fill.
    wrapper: str = ""
    query_option: str = ""
    attribute_option: str = ""
    # Options that load no relation.
    ignores: Words = NO_WORDS


class LazyRows(Entry):
    """For an ORM that loads a relation when it is read. All are the names of methods, unless they say otherwise."""

    # Where a query starts: at an attribute or a method of the model's class, or at a function that is given the class.
    attributes: Words = NO_WORDS
    class_methods: Words = NO_WORDS
    selects: Words = NO_WORDS
    selects_one: Words = NO_WORDS
    # What gives a new query on any row.
    row_queries: Words = NO_WORDS

    writes: Words = NO_WORDS
    gives_one: Words = NO_WORDS
    gives_one_once_run: Words = NO_WORDS
    gives_no_rows: Words = NO_WORDS
    runs: Words = NO_WORDS
    limits: Words = NO_WORDS
    # These give one row if a keyword is among the `keys`, which are columns.
    key_filters: Words = NO_WORDS
    keys: Words = NO_WORDS
    # After an equality in one of these, all rows share the parent, which is loaded once.
    parent_filters: Words = NO_WORDS
    # Whether a row that is in memory is found there, when a relation leads to it.
    shares_rows: bool = False
    # A keyword of a filter that keeps only the rows without a relation.
    null_filter: Annotated[str, _with_slots("relation")] = ""
    only: Words = NO_WORDS
    defers: Words = NO_WORDS
    # Those that are given callbacks which build on the query, and those that are given the names of scopes.
    conditionals: Words = NO_WORDS
    scope_lists: Words = NO_WORDS
    # Whether building on a query changes it, and what loads a relation into rows that are already there.
    changes_in_place: bool = False
    loads_in_place: Words = NO_WORDS
    tests_loading: Words = NO_WORDS
    # What gives a relation only if it is loaded, and what runs a query without its eager loading.
    gives_if_loaded: Words = NO_WORDS
    ignores_eager: Words = NO_WORDS
    # The methods of loaded rows that read from each the path which they are given.
    reads_path: Words = NO_WORDS

    # Whether a relation is a query when it is called, and whether one to many rows always is.
    relations_are_methods: bool = False
    many_are_queries: bool = False
    # Of such a query: what gives all its rows, what else loads them, and what counts them.
    whole: Words = NO_WORDS
    loads: Words = NO_WORDS
    counts: Words = NO_WORDS
    # Once the relation is loaded: what uses those rows, and what asks again.
    uses_loaded: Words = NO_WORDS
    ignores_loaded: Words = NO_WORDS
    # After a relation's name, these show that it is a query even where its row is not known.
    telling: Words = NO_WORDS

    # The method that runs when an attribute is read.
    accessor: Annotated[str, _with_slots("Name")] = ""
    # A method with an attribute's name may return one of these calls, whose option `get` runs when it is read.
    accessor_makers: Chains = ()
    # What turns rows into plain data, and the field that lists the accessors which it reads.
    exports: Words = NO_WORDS
    exported_field: str = ""
    # A row's method that wraps it in the class which a field names, and the attributes in which that keeps the row.
    presenter_method: str = ""
    presenter_field: str = ""
    presenter_attributes: Words = NO_WORDS
    # Calls that are given an ability and a row, and the class whose method of that name decides.
    policy_checks: Words = NO_WORDS
    policy: Annotated[str, _with_slots("model")] = ""
    # Whether a template calls a method by naming it.
    templates_call: bool = False


_Call = Annotated[str, _with_slots("paths")]
_OfRelation = Annotated[str, _with_slots("model", "relation")]


class Fixes(Entry):
    """Advice in the ORM's own terms. The first two are sentences, and the others are code."""

    query: str = ""
    write: str = ""
    # What loads one relation in a query, if it has many rows or one, and what counts it.
    include: _OfRelation = ""
    include_one: _OfRelation = ""
    include_count: _OfRelation = ""

    # The calls that load some paths: any, those that a join can fetch, and counts. Then the same for loaded rows.
    load: _Call = ""
    join: _Call = ""
    count: _Call = ""
    load_later: _Call = ""
    count_later: _Call = ""
    # How such a call is given several paths, one path, and each step of it.
    several: _Call = "<paths>"
    path: Annotated[str, _with_slots("steps")] = "<steps>"
    separator: str = "."
    step: _OfRelation = "<relation>"
    step_to_many: _OfRelation = ""
    # How it is given a count, and the ending that a relation's name loses in the `<name>` of the result.
    counted: Annotated[str, _with_slots("model", "relation", "name")] = "<relation>"
    count_drops: str = ""
    # The methods of a query after which only `load` works, and those after which only `load_later` does.
    no_join_after: Words = NO_WORDS
    later_after: Words = NO_WORDS
    # The sentence for `load_later`, and by method, one that says what else `load` needs after it.
    later: Annotated[str, _with_slots("calls")] = "Add <calls> to the collection."
    load_needs: dict[str, str] = {}
    # Loading a path with conditions, and reading a relation that is loaded.
    load_some: Annotated[str, _with_slots("steps")] = ""
    read_loaded: _OfRelation = "<relation>"


class Data(Entry):
    # The ORM's name in reports, if it is not the pack's. Packs that give the same name describe one ORM together.
    orm: str = ""
    queries: tuple[QueryCalls, ...] = ()
    # Methods that run the SQL text which they are given, whatever they are called on.
    sql_methods: Words = NO_WORDS
    # Calls that load the rows for a whole list at once.
    batches: AnyCalls = ()
    results: Results = Field(default_factory=Results)
    models: ModelSyntax = Field(default_factory=ModelSyntax)
    eager: tuple[EagerCall, ...] = ()
    rows: LazyRows = Field(default_factory=LazyRows)
    fixes: Fixes = Field(default_factory=Fixes)
