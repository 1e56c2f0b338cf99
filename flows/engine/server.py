"""A Prefect server's address, and its REST API without the cost of importing Prefect."""

import base64
import http.client
import json
import os
import time
import urllib.error
import urllib.request
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import count
from typing import Any
from urllib.parse import unquote, urlsplit

from ...config.errors import EngineError, InputError

LOOPBACK = "127.0.0.1"
_TIMEOUT_SECONDS = 30.0
_BUSY_RETRIES = 5
_PAGE = 200


@dataclass(frozen=True)
class Server:
    api_url: str
    auth: str = field(default="", repr=False)
    api_key: str = field(default="", repr=False)
    # Where the UI is, when that is not beside the API.
    ui_elsewhere: str = ""
    user_agent: str = "hybridflow"

    @classmethod
    def from_environment(cls) -> "Server | None":
        """The user's own server, if they named one. Only the real environment counts, never a `.env` file."""
        given = os.environ.get("PREFECT_API_URL", "").strip().rstrip("/")
        if not given:
            return None
        try:
            address = urlsplit(given)
            is_valid = address.scheme in ("http", "https") and address.hostname and address.port != 0
        except ValueError:
            address, is_valid = urlsplit(""), False
        if not is_valid:
            raise InputError("PREFECT_API_URL is not an http or https address. Correct it, or unset it.")
        credentials, _, host = address.netloc.rpartition("@")
        return cls(
            address._replace(netloc=host).geturl(),
            os.environ.get("PREFECT_API_AUTH_STRING", unquote(credentials)),
            os.environ.get("PREFECT_API_KEY", ""),
            os.environ.get("PREFECT_UI_URL", "").rstrip("/"),
        )

    @property
    def ui_url(self) -> str:
        return self.ui_elsewhere or self.api_url.removesuffix("/api") + "/v2"

    def run_url(self, run_id: str) -> str:
        return f"{self.ui_url}/runs/flow-run/{run_id}"

    def is_up(self) -> bool:
        try:
            self.call("/health", timeout=2.0)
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

    def call(
        self, path: str, body: object = None, *, method: str | None = None, timeout: float = _TIMEOUT_SECONDS
    ) -> Any:  # noqa: ANN401
        """GET, or POST when there is a body. Return the JSON reply."""
        data = None if body is None else json.dumps(body).encode()
        headers = {"Content-Type": "application/json", "User-Agent": self.user_agent}
        request = urllib.request.Request(self.api_url + path, data, headers, method=method)
        if self.auth or self.api_key:
            basic = f"Basic {base64.b64encode(self.auth.encode()).decode()}"
            request.add_unredirected_header("Authorization", basic if self.auth else f"Bearer {self.api_key}")
        is_local = urlsplit(self.api_url).hostname in (LOOPBACK, "localhost", "::1")
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({} if is_local else None))
        attempt = 0
        while True:
            try:
                with opener.open(request, timeout=timeout) as response:
                    return json.loads(response.read() or "null")
            except urllib.error.HTTPError as error:
                attempt += 1
                if error.code != 503 or attempt > _BUSY_RETRIES:
                    raise ServerRefused(self.api_url, error.code) from error
                time.sleep(0.2 * attempt)
            except (OSError, ValueError, http.client.HTTPException) as error:
                cause = getattr(error, "reason", error)
                raise EngineError(
                    f"No Prefect server answers at {self.api_url} ({cause}). Start it, or unset PREFECT_API_URL."
                ) from error


class ServerRefused(EngineError):
    def __init__(self, api_url: str, status: int) -> None:
        fix = (
            "Set PREFECT_API_AUTH_STRING or PREFECT_API_KEY."
            if status in (401, 403)
            else "Check the address and its log."
        )
        super().__init__(f"The Prefect server at {api_url} answered {status}. {fix}")
        self.status = status
