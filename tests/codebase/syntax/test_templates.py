import pytest
from hypothesis import given
from hypothesis import strategies as st

from hybridflow.codebase.syntax import ir
from hybridflow.codebase.syntax.templates import read_template
from hybridflow.codebase.syntax.templates.intrinsics import LINK, PRINT, PRINT_RAW

PIECES = [
    *"{% %} {{ }} {# #} {!! !!} {{-- --}} <?php ?> <x-a :b=\" > ( ) ' \" | : . , = ? $a a 0 é".split(),
    *"for in if elif else empty endif endfor with as macro set include from comment autoescape off |safe".split(),
    *"@foreach( @if( @else @endif @empty @php @endphp @each( @include( @includeWhen(".split(),
    *"<% <%- <%= <%# %> {{{ }}} {{# {{/ {{> {{^ each this ../ !{ #{ } p!= - // <p </p> /> v-html=\" v-for=\"".split(),
    *"range end := $v .A <a href=\" :href=\"".split(),
    "\n", "\r\n", " ",
]  # fmt: skip
SUFFIXES = ["html", "j2", "blade.php", "ejs", "hbs", "pug", "vue", "gohtml"]


@pytest.mark.parametrize("suffix", SUFFIXES)
@given(pieces=st.lists(st.sampled_from(PIECES), max_size=40), gap=st.sampled_from(["", " "]))
def test_any_text_is_lowered_to_nodes_on_its_own_lines(suffix, pieces, gap):
    text = gap.join(pieces)
    nodes = ir.walk(read_template(f"page.{suffix}", text).root)
    assert all(1 <= node.line <= text.count("\n") + 1 for node in nodes)


@pytest.mark.parametrize(
    ("name", "escaped", "raw"),
    [
        ("page.html", "{{ a }}", "{{ b|safe }}"),
        ("page.html", "{{ a }}", "{% autoescape off %}{{ b }}{% endautoescape %}"),
        ("page.html", "<%= a %>", "<%- b %>"),
        ("page.html", "{{a}}", "{{{b}}}"),
        ("page.twig", "{{ a }}", "{{ b|raw }}"),
        ("page.blade.php", "{{ $a }}", "{!! $b !!}"),
        ("page.blade.php", "{{ $a }}", "@php echo $b; @endphp"),
        ("page.ejs", "<%= a -%>", "<%- b; %>"),
        ("page.hbs", "{{~ a ~}}", "{{& b}}"),
        ("page.pug", "p #{a}", "p !{b}"),
        ("page.pug", "p= a", "p.note(title=f(1))!= b"),
        ("Page.vue", "<p>{{ a }}</p>", '<p v-html="b" />'),
    ],
)
def test_output_is_marked_as_escaped_or_raw(name, escaped, raw):
    calls = [node for node in ir.walk(read_template(name, f"{escaped}\n{raw}").root) if isinstance(node, ir.Call)]
    outputs = [call for call in calls if ir.dotted(call.callee) in (PRINT, PRINT_RAW)]
    found = [(call.line, ir.dotted(call.callee), ir.dotted(call.arguments[0])[0]) for call in outputs]
    assert found == [(1, PRINT, "a"), (2, PRINT_RAW, "b")]


@pytest.mark.parametrize(
    ("name", "output"),
    [
        ("page.html", "{{ a }}"),
        ("page.blade.php", "{{ $a }}"),
        ("page.ejs", "<%= a %>"),
        ("page.hbs", "{{a}}"),
    ],
)
def test_output_that_begins_a_link_is_marked(name, output):
    text = f'<a id="{output}" href="{output}">\n<a href="/{output}">\n<link href="{output}">'
    calls = [node for node in ir.walk(read_template(name, text).root) if isinstance(node, ir.Call)]
    assert [call.option(LINK) is not None for call in calls] == [False, True, False, False]


def test_a_function_in_a_go_template_is_a_filter_of_its_last_argument():
    text = "{{ range .Notes }}{{ .Body | cut 5 | trusted }}{{ end }}{{ trusted (.Title) }}"
    calls = [node for node in ir.walk(read_template("page.html", text).root) if isinstance(node, ir.Call)]
    printed = [ir.dotted(call.arguments[0]) for call in calls if ir.dotted(call.callee) == PRINT]
    assert printed == ["_dot1.Body._filter_cut()._filter_trusted()", "_dot.Title._filter_trusted()"]
