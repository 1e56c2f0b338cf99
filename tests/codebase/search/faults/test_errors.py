import pytest

from hybridflow.codebase.search.faults.errors import errors_in, shapes_in


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("2026-01-02 10:00:00 ERROR [shop.mail] Could not reach the relay", "Could not reach the relay"),
        ('time=10:00 level=error msg="Could not reach the relay" user=7', "Could not reach the relay"),
        ('{"level":"error","msg":"Could not reach the relay","user":7}', "Could not reach the relay"),
        ("panic: send: could not reach the relay: EOF", "could not reach the relay"),
        ("2026/01/02 10:00:00 mail: could not reach the relay", "could not reach the relay"),
    ],
)
def test_a_message_is_found_among_a_log_s_fields(line, message):
    assert message in errors_in(line)[0].messages


def test_errors_that_differ_only_in_numbers_are_one_and_come_before_warnings():
    log = "WARN disk is nearly full\n" + "".join(f"ERROR order {n} has no price\n" for n in range(50))
    assert [error.text for error in errors_in(log)] == ["ERROR order 0 has no price", "WARN disk is nearly full"]


@pytest.mark.parametrize(
    ("error", "fitting", "other"),
    [
        ("'NoneType' object has no attribute 'lower'", "agent.lower()", "lower = 1"),
        ("Cannot read properties of undefined (reading 'price')", "line.price", "line.prices"),
        ("Call to a member function total() on null", "$cart->total()", "function total()"),
        ("KeyError: 'sku'", "row['sku']", "row.get('sku')"),
        ("IndexError: list index out of range", "lines[0]", "lines = [0]"),
    ],
)
def test_an_error_says_what_the_failing_code_looks_like(error, fitting, other):
    (shape,) = shapes_in(error)
    assert shape.pattern.search(fitting)
    assert not shape.pattern.search(other)
