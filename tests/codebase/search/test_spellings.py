"""One name under its spellings."""

import pytest

from hybridflow.codebase.search.spellings import respelled, spells


@pytest.mark.parametrize("text", ["maxHops", "--max-hops", "APP_MAX_HOPS=1", "getMaxHops()", "maxhops"])
def test_a_name_is_found_in_any_case(text):
    assert spells("max_hops", text)


@pytest.mark.parametrize(("name", "text"), [("scala", "scalable"), ("scala", "SCALAR"), ("max_hops", "the max hops")])
def test_a_longer_word_or_a_sentence_is_not_the_name(name, text):
    assert not spells(name, text)


def test_a_new_name_takes_the_case_of_the_old():
    assert respelled("slack/SlackClient.ts", "slack", "Zulip") == "zulip/ZulipClient.ts"
