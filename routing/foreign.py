"""Telling a prompt that is not in English, which neither the rules nor the classifier can read."""

import re

from .speech import Utterance

_ENGLISH = frozenset(
    "the a an to of in on is are it and or for with that this we i you how what why when where which not does".split()
)
# The commonest short words of German, French, Spanish, Portuguese, Italian and Dutch that are no English words.
_EUROPEAN = frozenset(
    """
    der das und ist nicht wie ein eine wir ich mit von zu den wenn wird
    le la les et est une pour dans pas nous des du je que qui
    el los las una para por con del cuando como se es de um uma os ao em
    il di che non per della het een niet van voor
    """.split()
)
_WORD = re.compile(r"[^\W\d_]+")
# Chinese and Japanese have no spaces, and about two characters to a word.
_UNSPACED = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]{1,2}")
_LEAST_WORDS = 7


def is_foreign(utterance: Utterance) -> bool:
    """Whether it is in another language, and longer than a greeting or a small edit."""
    said = _WORD.findall(_UNSPACED.sub(r" \g<0> ", utterance.said.text.lower()))
    foreign = sum(word in _EUROPEAN or not word.isascii() for word in said)
    return len(said) >= _LEAST_WORDS and foreign > max(1, 2 * sum(word in _ENGLISH for word in said))
