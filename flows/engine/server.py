"""The engine's address, and its REST API without the cost of importing Prefect. `remote.py` has other servers."""

import base64
import http.client
import json
import time
import urllib.error
import urllib.request
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import count
from typing import Any

from ...config.errors import EngineError

LOOPBACK = "127.0.0.1"
_TIMEOUT_SECONDS = 30.0
_BUSY_RETRIES = 5
_PAGE = 200


@dataclass(frozen=True)
class Server:
    api_url: str
    auth: str = field(default="", repr=False)
    user_agent: str = "hybridflow"

    @property
    def ui_url(self) -> str:
        return self.api_url.removesuffix("/api") + "/v2"

    def run_url(self, run_id: str) -> str:
        return f"{self.ui_url}/runs/flow-run/{run_id}"

    def is_up(self, seconds: float = 2.0) -> bool:
        try:
            self.call("/health", timeout=seconds)
        except EngineError:
            return False
        return True

    def every(self, path: str, query: Mapping[str, object], page: int = _PAGE) -> Iterator[Any]:
        """All that a filter finds. The server gives one page at a time."""
        page = min(page, _PAGE)
        for offset in count(0, page):
            found = self.call(path, {**query, "limit": page, "offset": offset})
            yield from found
            if len(found) < page:
                return

    def call(self, path: str, body: object = None, *, method: str | None = None, timeout: float | None = None) -> Any:  # noqa: ANN401
        """GET, or POST when there is a body. Return the JSON reply."""
        data = None if body is None else json.dumps(body).encode()
        headers = {"Content-Type": "application/json", "User-Agent": self.user_agent}
        request = urllib.request.Request(self.api_url + path, data, headers, method=method)
        if self.auth:
            request.add_unredirected_header("Authorization", f"Basic {base64.b64encode(self.auth.encode()).decode()}")
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        attempt = 0
        while True:
            try:
                with opener.open(request, timeout=timeout or _TIMEOUT_SECONDS) as response:
                    return json.loads(response.read() or "null")
            except urllib.error.HTTPError as error:
                attempt += 1
                if error.code != 503 or attempt > _BUSY_RETRIES:
                    raise ServerRefused(self.api_url, error.code) from error
                time.sleep(0.2 * attempt)
            except (OSError, ValueError, http.client.HTTPException) as error:
                raise EngineSilent from error


class EngineSilent(EngineError):
    def __init__(self) -> None:
        super().__init__("The engine stopped answering. The next command that needs it starts a new one.")


class ServerSilent(EngineError):
    def __init__(self, api_url: str, cause: str, fix: str = "Start it, or unset PREFECT_API_URL.") -> None:
        super().__init__(f"No Prefect server answers at {api_url} ({cause}). {fix}")


class ServerRefused(EngineError):
    def __init__(self, api_url: str, status: int) -> None:
        fix = (
            "Set PREFECT_API_AUTH_STRING or PREFECT_API_KEY."
            if status in (401, 403)
            else "Check the address and its log."
        )
        super().__init__(f"The Prefect server at {api_url} answered {status}. {fix}")
        self.status = status
