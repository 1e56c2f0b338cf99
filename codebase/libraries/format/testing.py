"""How tests are written and run."""

from .entry import Entry
from .texts import Markers, Text, Texts


class Sign(Entry):
    """It holds of a test when all the keys that it has do."""

    # A manifest asks for it.
    package: str = ""
    # One of these stands in the test's folder, or above it.
    files: Texts = ()
    # The test's path, with a slash before it, has one of these. So has its text, with a line break before it.
    path: Texts = ()
    text: Texts = ()


class Runner(Entry):
    # `{paths}`, `{modules}` and `{folders}` are a word for each test. `{path_list}` and `{class_list}` have commas.
    command: Text
    # One has to hold, if it has any.
    when: tuple[Sign, ...] = ()
    unless: tuple[Sign, ...] = ()
    # It is run in the folder of the nearest of these files, and otherwise at the top.
    root: Texts = ()
    # Of the runners that fit, the one with the lowest is taken.
    rank: int = 0
    # Whether no other runner can run its tests.
    exclusive: bool = False


class Style(Entry):
    """Tests are read as text."""

    label: str
    text: Markers
    # Whether the text counts only at the start of an indented line.
    starts_line: bool = False
    # Whether the language's own `assert` statement is this style too.
    statement: bool = False


class Testing(Entry):
    runners: tuple[Runner, ...] = ()
    assertions: tuple[Style, ...] = ()
    # Ways to declare a test.
    forms: tuple[Style, ...] = ()
    # The calls and decorators that declare one.
    cases: Texts = ()
    # The method that prepares each test.
    set_up: Texts = ()
    # It served a retired rule, and a repository's own pack may still have it.
    fixed_files: Texts = ()
