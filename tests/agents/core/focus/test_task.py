"""Reading a prompt as a task."""

import pytest

from hybridflow.agents.core.focus.task import read_task


@pytest.mark.parametrize(
    ("prompt", "expected"),
    [
        ("Add caching to all admin endpoints, like the ETag check.", ("add", "caching", "", "the ETag check", "admin")),
        ("Add an expiry date to API keys and reject old ones", ("add", "expiry date", "API keys", "", None)),
        ("I'd like you to fix the footer", ("fix", "", "", "", None)),
        ("Why does adding a row fail?", ("review", "", "", "", None)),
    ],
)
def test_reading_a_task(prompt, expected):
    task = read_task(prompt)
    assert (task.intent, task.thing, task.target, task.model, task.routes) == expected
