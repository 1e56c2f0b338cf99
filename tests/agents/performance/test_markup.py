from hypothesis import given
from hypothesis import strategies as st

from hybridflow.agents.performance.rows.markup import lowered
from hybridflow.codebase.syntax import ir
from hybridflow.codebase.web.models import prisma

PIECES = [
    *"{% %} {{ }} {# #} {!! !!} {{-- --}} <?php ?> <x-a :b=\" > ( ) ' \" | : . , = $a a 0 é".split(),
    *"for in if elif else empty endif endfor with as macro set include from comment".split(),
    *"@foreach( @if( @else @endif @empty @php @endphp @each( @include( @includeWhen(".split(),
    "\n", "\r\n", " ", "model A {", "}",
]  # fmt: skip
TEXTS = st.lists(st.sampled_from(PIECES), max_size=40).map(" ".join)


@given(TEXTS, st.booleans())
def test_any_text_is_lowered_to_nodes_on_its_own_lines(text, is_blade):
    nodes = list(ir.walk(lowered(text, is_blade=is_blade).root))
    assert all(1 <= each.line <= text.count("\n") + 1 for each in nodes)


@given(TEXTS)
def test_a_schema_keeps_its_last_model_whatever_comes_before(text):
    *_, last = prisma.declared(f"{text}\nmodel Post {{\r\n  tags Tag[]\r\n}}")
    assert (last.name, [each[:3] for each in last.relations]) == ("Post", [("tags", "Tag", True)])
