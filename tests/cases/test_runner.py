"""The runner reads the format as documented, and fails a case that is wrong."""

import textwrap

import pytest

from .casefile import FormatError, read_cases
from .findings import mismatches


@pytest.fixture
def read(tmp_path):
    def run(markdown):
        source = tmp_path / "cases.md"
        source.write_text(textwrap.dedent(markdown).lstrip("\n"))
        return read_cases(source)

    return run


@pytest.fixture
def problems(read, codebase_of, tmp_path):
    """What is wrong with a case of one view, whose two lines are lines 5 and 6 of the Markdown."""

    def run(first, second):
        (case,) = read(f"# A view\n\n```python\ndef view(request):\n    {first}\n    {second}\n```\n")
        return [line.removeprefix(f"{tmp_path}/") for line in mismatches("security", case, codebase_of(case))]

    return run


READ, RUN = "code = request.GET['code']", "eval(code)"


def test_a_case_that_is_right_passes(problems):
    assert problems(f"{READ}  # trace", f"{RUN}  # finding: code-injection  # severity: critical") == []


def test_a_missing_finding_fails(problems):
    assert problems(READ, "print(code)  # finding: code-injection") == [
        "cases.md:6: expected `finding: code-injection`, but found none (app.py:3)"
    ]


def test_an_unexpected_finding_fails(problems):
    (problem,) = problems(READ, RUN)
    assert problem.startswith("cases.md:6: unexpected `finding: code-injection`: Input from")


def test_a_finding_on_another_line_fails(problems):
    missing, unexpected = problems(f"{READ}  # finding: code-injection", RUN)
    assert missing.startswith("cases.md:5: expected") and unexpected.startswith("cases.md:6: unexpected")


def test_a_misspelt_rule_fails(problems):
    assert problems(READ, f"{RUN}  # finding: code-injection, code-injecton") == [
        "cases.md:6: expected `finding: code-injecton`, but that is no rule (app.py:3)"
    ]


def test_a_shown_finding_is_not_a_doubtful_one(problems):
    missing, unexpected = problems(READ, f"{RUN}  # doubtful: code-injection")
    assert "expected `doubtful: code-injection`" in missing and "unexpected `finding: code-injection`" in unexpected


def test_a_line_that_the_trace_does_not_pass_fails(problems):
    (problem,) = problems("limit = 1  # trace", "eval(request.GET['code'])  # finding: code-injection")
    assert problem.startswith("cases.md:5: expected a trace through this line, but found ['app.py:3'")


def test_a_fix_that_says_something_else_fails(problems):
    (problem,) = problems(READ, f"{RUN}  # finding: code-injection  # fix: Reboot")
    assert problem.startswith("cases.md:6: expected a fix with 'Reboot', but found [")


def test_a_file_that_does_not_parse_fails(problems):
    with pytest.raises(AssertionError, match=r"cases\.md:4: app\.py does not parse"):
        problems(READ, "def ) (")


@pytest.mark.parametrize(
    "comment",
    [
        "# means: a -> b.py:a",
        "// means: a -> b.py:a",
        "/* means: a -> b.py:a */",
        "{/* means: a -> b.py:a */}",
        "{# means: a -> b.py:a #}",
        "<!-- means: a -> b.py:a -->",
        "{{-- means: a -> b.py:a --}}",
    ],
)
def test_an_expectation_is_taken_out_of_the_code(read, comment):
    (case,) = read(f"# A case\n\n`a.txt`:\n\n```\nfirst  # traced by hand\nsecond  {comment}\n```\n")
    assert case.files == {"a.txt": "first  # traced by hand\nsecond\n"}
    assert case.expectations == [("a.txt", 2, "means", "a -> b.py:a")]


def test_blocks_are_named_shared_repeated_and_joined(read):
    inside, outside = read("""
        # Group

        ## Shared files

        `lib/<fruit>.py`, for 2 fruits:

        ```python
        class <Fruit>: pass
        ```

        ## Inside

        Prose, and then a path.
        `lib/berry.py`:
        ```python
        more = 1  # trace
        ```

        # Outside

        ```python
        first = 1
        ```

        This is no path, though it ends in `code`:

        ```python
        second = 2
        ```
    """)
    assert inside.titles == ("Group", "Inside")
    assert inside.files == {"lib/apple.py": "class Apple: pass\n", "lib/berry.py": "class Berry: pass\nmore = 1\n"}
    assert inside.expectations == [("lib/berry.py", 2, "trace", "")]
    assert inside.where("lib/berry.py", 2).endswith("cases.md:16")
    assert outside.files == {"app.py": "first = 1\n", "app2.py": "second = 2\n"}


@pytest.mark.parametrize(
    ("markdown", "error"),
    [
        ("# Only prose\n\nNo block.\n", "there is no case"),
        ("```python\n```\n", ":1: a block needs a heading"),
        ("# A\n```html\n```\n", ":2: a block of 'html' needs a path"),
        ("# A\n```python\n```\n# A\n```python\n```\n", ":4: another case has this heading"),
        ("# A\n`<fruit>.py`, for 99 fruits:\n```python\n```\n", ":3: there are only 24 fruits"),
    ],
)
def test_a_malformed_file_is_an_error(read, markdown, error):
    with pytest.raises(FormatError, match=error):
        read(markdown)
