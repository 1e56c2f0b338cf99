"""A prompt as it is stored and compared, however it arrived."""

from .errors import InputError
from .limits import MAX_PROMPT_CHARACTERS


def clean_prompt(prompt: str) -> str:
    if len(prompt) > MAX_PROMPT_CHARACTERS:
        raise InputError(
            f"The prompt has {len(prompt):,} characters and the limit is {MAX_PROMPT_CHARACTERS:,}. Shorten it."
        )
    cleaned = prompt.encode(errors="replace").decode().replace("\r\n", "\n").replace("\0", "").lstrip("\ufeff").strip()
    if not cleaned:
        raise InputError('The prompt is empty. Describe the task, as in "Add rate limiting to the API".')
    return cleaned
