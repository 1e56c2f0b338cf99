"""A prompt as it is stored and compared, however it arrived."""

import re

from .errors import InputError
from .limits import MAX_PROMPT_CHARACTERS

# How the messages begin that an assistant sends in the user's place.
_FROM_A_MACHINE = re.compile(
    r"<(?:(?:task|system|local|command|bash|teammate|ide|user-prompt|agent|tool)[-_][\w-]+|tick|channel)[\s>]"
    r"|\[(?:Request interrupted|SYSTEM)|Caveat: The messages below|This session is being continued from"
    r"|Stop hook feedback"
)


def is_from_a_machine(prompt: str) -> bool:
    return bool(_FROM_A_MACHINE.match(prompt))


def clean_prompt(prompt: str) -> str:
    if len(prompt) > MAX_PROMPT_CHARACTERS:
        raise InputError(
            f"The prompt has {len(prompt):,} characters and the limit is {MAX_PROMPT_CHARACTERS:,}. Shorten it."
        )
    cleaned = prompt.encode(errors="replace").decode().replace("\r\n", "\n").replace("\0", "").lstrip("\ufeff").strip()
    if not cleaned:
        raise InputError('The prompt is empty. Describe the task, as in "Add rate limiting to the API".')
    return cleaned
