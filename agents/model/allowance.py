"""All caps on what one run may spend on a model."""

import threading
import time

from ...config.settings import Settings
from ...config.wording import counted
from ..core.results import Usage

# Code has more tokens for its length than prose has.
CHARACTERS_PER_TOKEN = 3
# How often one agent may go back to its tools, and how often a request that the server turned away is made again.
TOOL_ROUNDS, RETRIES = 6, 2
# In an audit: how many new findings are reviewed, and how many at once.
REVIEWED, REVIEWED_AT_ONCE = 40, 5


class ModelFault(Exception):
    """The model gave no answer that can be used. The message says why, and holds no key."""


class Allowance:
    """Requests that are under way may finish, so tokens and cost may end a little above their caps."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._lock = threading.Lock()
        self._deadline: float | None = None
        self.spent = Usage()

    @property
    def characters(self) -> int:
        """How much of its own analysis an agent may show."""
        return self._settings.model_context * CHARACTERS_PER_TOKEN

    @property
    def reply_tokens(self) -> int:
        return self._settings.model_reply

    def seconds_left(self) -> float:
        """The clock starts when it is first read."""
        self._deadline = self._deadline or time.monotonic() + self._settings.model_seconds
        return self._deadline - time.monotonic()

    def out_of_time(self) -> ModelFault:
        return _reached("model_seconds", f"{self._settings.model_seconds:g} s")

    def begin_request(self, characters: int, own: Usage) -> None:
        settings = self._settings
        with self._lock:
            if self.seconds_left() <= 0:
                raise self.out_of_time()
            if self.spent.requests >= settings.model_requests:
                raise _reached("model_requests", counted(settings.model_requests, "request"))
            if self.spent.tokens + characters // CHARACTERS_PER_TOKEN > settings.model_tokens:
                raise _reached("model_tokens", counted(settings.model_tokens, "token"))
            if (self.spent.dollars or 0) >= settings.model_dollars:
                raise _reached("model_dollars", f"${settings.model_dollars:g}")
            for usage in (self.spent, own):
                usage.add(Usage(requests=1))

    def record(self, used: Usage, own: Usage) -> None:
        with self._lock:
            for usage in (self.spent, own):
                usage.add(used)


def _reached(setting: str, amount: str) -> ModelFault:
    return ModelFault(f"the run reached its cap of {amount}. The setting `{setting}` raises it")
