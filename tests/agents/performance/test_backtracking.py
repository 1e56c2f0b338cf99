import re

from hypothesis import given
from hypothesis import strategies as st

from hybridflow.agents.performance.waste.backtracking import attack_on


@given(
    st.lists(st.sampled_from([*"ab()|*+?^$.[]\\{}", "(?:", "(?=", r"\w", "{2,}", "(a+)+"]), max_size=12).map("".join)
)
def test_any_pattern_is_judged_and_an_attack_is_a_text_that_it_rejects(pattern):
    if attack := attack_on(pattern, ""):
        assert attack.repeated
        assert re.fullmatch(pattern, attack.start + attack.repeated * 4 + attack.end) is None
