"""Reading a prompt as a task."""

import pytest

from hybridflow.agents.core.focus.phrasing import without_exclusions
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


@pytest.mark.parametrize(
    ("prompt", "intent", "model", "sorts"),
    [
        ("People have to delete it. Let's make it editable the way ntfy is.", "change", "ntfy is", ()),
        ("It has shut down, so we should get rid of Trello. Where would I start?", "remove", "", ()),
        ("Let users rename their tags", "add", "", ()),
        ("Add a notes column to suppliers. Orders already have one.", "add", "Orders already have one", ("field",)),
        ("Validate the config at startup, and tidy the settings page", "change", "", ()),
        ("Make the column longer", "change", "", ()),
        ("I'd like an env var for it, next to the mail settings", "add", "the mail settings", ("setting",)),
        ("Add --watch, something like watch=5", "add", "", ("option",)),
    ],
)
def test_a_request_for_a_change_may_be_chatty(prompt, intent, model, sorts):
    task = read_task(prompt, is_change=True)
    assert (task.intent, task.model, task.sorts) == (intent, model, sorts)


def test_it_means_what_an_earlier_sentence_spoke_of():
    assert read_task("Nobody uses the RSS importer any more. Remove it.", is_change=True).thing == "RSS importer"


def test_what_is_to_be_left_alone_is_not_searched_for():
    assert without_exclusions("Share the code. Leave the OIDC part alone for now.") == "Share the code.."
