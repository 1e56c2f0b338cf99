import pytest
from hypothesis import given
from hypothesis import strategies as st

from hybridflow.codebase.syntax.types import read_type


def spelled(written):
    arguments = [spelled(argument) for argument in written.arguments]
    if written.name == "{}":
        arguments = [f"{field}: {kind}" for field, kind in zip(written.fields, arguments, strict=True)]
    return f"{written.name}({', '.join(arguments)})" if arguments else written.name


@pytest.mark.parametrize(
    ("written", "read"),
    [
        ("dict[str, list[a.Note]] | None", "|(dict(str, list(a.Note)), None)"),
        ("Promise<readonly Note[]>", "Promise(list(Note))"),
        ("(id: string) => Note", "->(Note)"),
        ("{ note?: Note; 'a-b': number\n tags: Tag[] }", "{}(note: Note, string: number, tags: list(Tag))"),
        ("'draft' | Note", "|(string, Note)"),
        ("map[string][]*store.Note", "dict(string, list(store.Note))"),
        ("(*Note, error)", "tuple(Note, error)"),
        ("func(id int) *Note", "->(Note)"),
        ("?\\App\\Note", "\\App\\Note"),
        ("Result<&mut store::Note, Error>", "Result(store.Note, Error)"),
        ("List<? extends Note>", "List(Note)"),
    ],
)
def test_each_languages_way_of_writing_a_type_is_read(written, read):
    assert spelled(read_type(written)) == read


def test_a_string_is_a_type_in_python_unless_it_is_a_literal():
    assert spelled(read_type("list['Note'] | Literal['Tag']", is_quoted=True)) == "|(list(Note), str)"


@given(
    st.lists(st.sampled_from([*"[](){}<>,;:|&*?'", "Note", "map", "func", "chan", "=>"]), max_size=60),
    st.integers(1, 60),
)
def test_any_text_is_read_to_an_end_and_yields_only_its_own_names(tokens, repeats):
    names = set(spelled(read_type(" ".join(tokens * repeats))).translate(str.maketrans("(),:", "    ")).split())
    assert names <= {"Note", "map", "func", "chan", "string", "list", "dict", "tuple", "|", "->", "{}"}
