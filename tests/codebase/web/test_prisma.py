from hypothesis import given
from hypothesis import strategies as st

from hybridflow.codebase.web.models import prisma

PIECES = ["model A {", "model", "{", "}", "a", "B[]", "@id", "//", "é", "\n", "\r\n"]


@given(st.lists(st.sampled_from(PIECES), max_size=40).map(" ".join))
def test_a_schema_keeps_its_last_model_whatever_comes_before(text):
    *_, last = prisma.declared(f"{text}\nmodel Post {{\r\n  tags Tag[]\r\n}}")
    assert (last.name, [(field.name, field.target, field.is_many) for field in last.relations]) == (
        "Post",
        [("tags", "Tag", True)],
    )
