"""Calls that are slow or that block, and what libraries do with rows. docs/packs-data.md is the reference."""

from typing import Literal

from pydantic import Field

from .calls import NO_WORDS, AnyCalls, Calls, Words
from .chains import Chains
from .entry import Entry

# What code wants of the rows or lines that it loads.
Purpose = Literal["count", "test", "first", "filter", "find", "page", "top", "total"]
Confidence = Literal["sure", "likely", "doubtful", "never"]


class Loader(Calls):
    """A call that returns all rows or lines. A function that splits a text is written as a method of that text."""

    # What to do instead. Other purposes are not reported.
    fixes: dict[Purpose, str]
    # The methods of its result that work in memory.
    methods: Words = NO_WORDS
    is_file: bool = False
    # Whether indexing it asks the database for one row.
    is_lazy: bool = False
    fills_argument: bool = False
    # For a name that arrays and helpers have too.
    is_awaited: bool = False


class CostlyCall(Calls):
    fix: str = ""
    # How sure a finding is in a request's handler, and in another async function or a loop.
    in_handler: Confidence = "likely"
    elsewhere: Confidence = "likely"


class BlockingCall(CostlyCall):
    # Of several in one function, the one with the highest is reported.
    cost: int = 0


class Setup(CostlyCall):
    # For the message, as in "compiles the same pattern".
    does: str
    # Whether it is costly only when it is given a file.
    parses: bool = False
    # How many of its arguments decide the costly part, if not all.
    arguments: int | None = None


class RegexCall(Calls):
    """A matcher that backtracks, and is given its pattern first."""

    has_raw_strings: bool = False
    has_delimiters: bool = False
    merges_choices: bool = False


class Fixes(Entry):
    search: str = ""
    copying: str = ""
    cache: str = ""
    method_cache: str = ""
    # The code that awaits several requests at once.
    together: str = ""


class RowHandling(Entry):
    """What functions and methods do with the rows of a query."""

    # Functions that return the rows which they are given, or some of them. Those of `pagers` get a size second.
    passing: Words = NO_WORDS
    pagers: Words = NO_WORDS
    # The same for the methods of a list, and the attributes in which a page or a filter keeps its rows.
    keeping: Words = NO_WORDS
    holding: Words = NO_WORDS
    # These give their callback each row, and these several at a time.
    iterating: Words = NO_WORDS
    chunking: Words = NO_WORDS
    # Functions that make a map of the variables whose names they are given, or of all. Calls that make one of maps.
    gathering: Words = NO_WORDS
    merging: Words = NO_WORDS
    # The attributes in which an object keeps the model that its base class was given as a type argument.
    model_attributes: Words = NO_WORDS
    # The last words of the names of models whose rows somebody sets up, and which so stay few.
    set_up: Words = NO_WORDS
    # Whether a function may be called from anywhere without an import.
    has_global_helpers: bool = False
    # A function with one of these words, in lower case, may get rows without naming a model.
    hints: Words = NO_WORDS
    # The options of a route's decorator that name the serialiser of its result.
    response_options: Words = NO_WORDS
    # Without such an option, the decorators under which the declared type of the result names it.
    typed_routes: Words = NO_WORDS


class Templates(Entry):
    # Calls that are given a template's name. Some give an object, to which others add variables.
    renders: Words = NO_WORDS
    makes_view: Words = NO_WORDS
    adds_variables: Words = NO_WORDS
    # Decorators that are given the name of the template to which a function's result goes.
    decorators: Words = NO_WORDS
    # Filters that give back their rows.
    keeping: Words = NO_WORDS
    # Where a repository's own filters and tags are, and the parameter by which one asks for the variables.
    helper_folder: str = ""
    context_parameter: str = ""
    # The decorators that make one of them, and the option, or else the first argument, that gives it another name.
    helper_decorators: Words = NO_WORDS
    name_option: str = ""


class Serialiser(Entry):
    """A class that reads rows as its fields declare."""

    # By their last names.
    bases: Words
    # The methods that are given rows. The constructor is too: first, by `row_option`, or as its fields' values.
    dumps: Words = NO_WORDS
    row_option: str = ""
    takes_fields: bool = False
    # Calls that are given rows, and that name the class in an argument or in the call before them.
    appliers: Words = NO_WORDS
    # The method that is given each row. With `row_attribute`, the object stands for the row and has no fields.
    method: str = ""
    row_attribute: str = ""
    # For a class that stands for all the rows: the attribute that holds them, and the one that names the class for
    # each. Without that, its own name does, with one of the `item_endings` in place of its `ending`.
    rows_attribute: str = ""
    item_attribute: str = ""
    ending: str = ""
    item_endings: tuple[str, ...] = ()
    # The attribute that lists further methods which are given each row, without their `method_prefix`.
    method_list: str = ""
    # The inner class and its attribute that list the fields, and whether a listed relation gives only its key.
    field_list: str = ""
    lists_keys: bool = False
    # In that inner class: the text that lists all of the model's fields, and the attributes that leave fields out,
    # that nest relations after all, and that hold options for each field.
    all_fields: str = ""
    exclusion_list: str = ""
    depth_attribute: str = ""
    options_attribute: str = ""
    # The constructor's options that pick fields, and that leave some out.
    only_options: Words = NO_WORDS
    exclude_options: Words = NO_WORDS
    # Whether a field that names a row's method calls it.
    calls_methods: bool = False
    # Fields that call a method: the one that an option or the first argument names, or else `<prefix><field>`.
    method_fields: Words = NO_WORDS
    method_option: str = ""
    method_prefix: str = ""
    # Fields that read only a key, unless `many_option` is given, those that turn a row into text, and those that
    # read nothing.
    key_fields: Words = NO_WORDS
    many_option: str = ""
    text_fields: Words = NO_WORDS
    unread_fields: Words = NO_WORDS
    # The method by which a repository's own field takes its value from the row. Its `method` is given that value.
    field_getter: str = ""
    # Options that name the attribute to read, and those with which none is read.
    source_options: Words = NO_WORDS
    unread_options: Words = NO_WORDS


class ListViews(Entry):
    """Classes that show rows as their attributes and methods declare."""

    # The last names of any view's direct bases, of the bases of those that show a list, and of those that show a row.
    bases: Words = NO_WORDS
    lists: Words = NO_WORDS
    details: Words = NO_WORDS
    rows_method: str = ""
    row_method: str = ""
    rows_attribute: str = ""
    model_attribute: str = ""
    serialiser_attribute: str = ""
    serialiser_method: str = ""
    # The methods that choose the serialiser, and the names of serialisers that they choose only for writing.
    choosing_methods: Words = NO_WORDS
    writing_serialisers: Words = NO_WORDS
    # The attribute that holds the name of the running method, and the methods that show a list and a row.
    action_attribute: str = ""
    list_action: str = ""
    detail_action: str = ""
    template_attribute: str = ""
    context_method: str = ""
    # The template's variables that hold the rows or the row, and the attribute that names one more.
    variables: Words = NO_WORDS
    detail_variables: Words = NO_WORDS
    variable_attribute: str = ""
    # These may hold `<app>` and `<model>`.
    default_template: str = ""
    default_variable: str = ""
    detail_template: str = ""
    detail_variable: str = ""


class Tables(Entry):
    """Classes that show a model's rows as a table, with a column for each name in a list. Rows come as in a view."""

    bases: Words = NO_WORDS
    # A decorator that is given the model, or a call that is given the model and the class.
    registers: Words = NO_WORDS
    columns_attribute: str = ""
    # The attribute that lists the relations to join. Without it, all are joined if one of them is a column.
    joins_attribute: str = ""


class Performance(Entry):
    blocking: tuple[BlockingCall, ...] = ()
    # Whether handlers that are not async run on the event loop too.
    has_one_thread: bool = False
    setups: tuple[Setup, ...] = ()
    regexes: tuple[RegexCall, ...] = ()
    # Reads over HTTP, and queries that each take their own connection.
    fetches: AnyCalls = ()
    pooled_reads: AnyCalls = ()
    # In lower case: calls that cost so much that a query beside them hardly matters.
    sends: Words = NO_WORDS
    # Methods that store or delete something, where nothing else is known of their object.
    changes: Words = NO_WORDS
    # Methods that run a query once for each object that they are called on.
    item_queries: Words = NO_WORDS
    # Methods that give their callback each item, and functions that are given the collection too.
    callback_methods: Words = NO_WORDS
    callback_functions: Words = NO_WORDS

    loaders: tuple[Loader, ...] = ()
    # Calls that return as much as a database, a file or a service holds.
    loads: AnyCalls = ()
    # Methods and options that ask for a page of rows, and options that ask for one.
    limits: Words = NO_WORDS
    limit_options: Words = NO_WORDS
    key_options: Words = NO_WORDS
    # Methods whose object is named for its table.
    table_methods: Words = NO_WORDS
    # What the methods of loaded rows are for, when they are given nothing and when they are given a column.
    bare_methods: dict[Purpose, Words] = {}
    column_methods: dict[Purpose, Words] = {}
    # Calls and options that make a query a part of another.
    subqueries: Words = NO_WORDS
    subquery_options: Words = NO_WORDS
    # Calls that build on a query and run nothing, not even a query that they are given.
    builders: Words = NO_WORDS
    # Nouns for things that pile up as a product is used, and for those of which somebody sets up a handful.
    records: Words = NO_WORDS
    handfuls: Words = NO_WORDS
    # Nouns for what holds any number of records, as an account does and an invoice does not.
    containers: Words = NO_WORDS

    # Linear searches, and for those that are functions the place of the list among the arguments.
    searches: Words = NO_WORDS
    search_functions: dict[str, Literal[0, 1]] = {}
    sorts: Words = NO_WORDS
    splits: Words = NO_WORDS
    # Calls that return a list, and calls that copy two into one.
    lists: AnyCalls = ()
    joins: AnyCalls = ()

    # How an empty map that outlives a request is made or typed, and the names by which a method reaches its class's.
    maps: Words = NO_WORDS
    class_aliases: Words = NO_WORDS
    # Decorators that keep every result, as in `lru_cache(None)`, and the methods that empty them.
    memoisers: Words = NO_WORDS
    memoiser_resets: Words = NO_WORDS
    # Names that only a browser has.
    browser_globals: Words = NO_WORDS

    # For telling that a setup is the same each time: settings, calls that read and write files, and pure functions.
    settings: Chains = ()
    file_reads: Words = NO_WORDS
    file_writes: Words = NO_WORDS
    pure: Words = NO_WORDS

    fixes: Fixes = Field(default_factory=Fixes)
    rows: RowHandling = Field(default_factory=RowHandling)
    templates: Templates = Field(default_factory=Templates)
    serialisers: tuple[Serialiser, ...] = ()
    views: ListViews = Field(default_factory=ListViews)
    tables: Tables = Field(default_factory=Tables)
