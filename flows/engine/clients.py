"""How Prefect's own clients reach the server that hybridflow uses.

Prefect makes HTTP and websocket clients in many places, some in background threads, and has no setting for their
proxy. Changing the environment would take the user's proxy from git and from a model too. So their constructors are
wrapped, and treat only the addresses given to `connect` differently:

- A proxy is used only where `config/network.py` says so.
- Once the server is known to be gone, requests fail at once. Prefect would try each for a minute, and each event too.
"""

import ssl
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, wraps
from typing import Any
from urllib.parse import urlsplit

import httpx
from prefect._internal import websockets
from prefect.client.base import PrefectHttpxAsyncClient, PrefectHttpxSyncClient
from websockets.asyncio import client as websocket

from ...config.errors import EngineError
from ...config.network import is_direct, proxy_for
from .server import EngineSilent, Server, ServerRefused, ServerSilent

# Long enough for a run to wind up. After that, the flows of a program that called hybridflow may try again.
_GIVEN_UP_SECONDS = 60.0
_PROBE_SECONDS = 10.0


@dataclass
class _Link:
    api_url: str
    proxy: str | None
    # Nobody restarts the engine behind a run's back. The user's own server gets all of Prefect's patience.
    engine: Server | None
    given_up_until: float = 0.0

    def give_up(self) -> None:
        self.given_up_until = time.monotonic() + _GIVEN_UP_SECONDS

    def check(self, *, is_retry: bool) -> None:
        if is_retry and self.engine and not self._is_given_up() and not self.engine.is_up(_PROBE_SECONDS):
            self.give_up()
        if self._is_given_up():
            raise EngineSilent() if self.engine else ServerSilent(self.api_url, "it stopped answering")

    def before_request(self, request: httpx.Request) -> None:
        self.check(is_retry="hybridflow.sent" in request.extensions)
        request.extensions["hybridflow.sent"] = True

    def _is_given_up(self) -> bool:
        return time.monotonic() < self.given_up_until


_links: dict[tuple[str | None, int], _Link] = {}


def connect(api_url: str, engine: Server | None = None) -> None:
    """Call before Prefect makes a client for this address. `engine` is the server there, if that is the engine."""
    _wrap_constructors()
    # Clients that outlive a run, such as the one for logs, keep the link that they were made with.
    link = _links.setdefault(_origin(api_url), _Link(api_url, None, engine))
    link.proxy, link.engine, link.given_up_until = proxy_for(api_url), engine, 0.0


def give_up(api_url: str) -> None:
    if link := _links.get(_origin(api_url)):
        link.give_up()


def explained(error: httpx.HTTPError, api_url: str) -> EngineError:
    if isinstance(error, httpx.HTTPStatusError):
        return ServerRefused(api_url, error.response.status_code)
    link, cause = _links.get(_origin(api_url)), str(error) or type(error).__name__
    if link and link.engine:
        return EngineSilent()
    if _is_about_certificate(error):
        return ServerSilent(api_url, cause, "Set PREFECT_API_SSL_CERT_FILE to its authority's certificate.")
    if link and link.proxy:
        return ServerSilent(api_url, cause, "Check it and your proxy, or add its host to NO_PROXY.")
    return ServerSilent(api_url, cause)


def _is_about_certificate(error: BaseException | None) -> bool:
    return error is not None and (
        isinstance(error, ssl.SSLCertVerificationError) or _is_about_certificate(error.__cause__ or error.__context__)
    )


def _origin(url: str) -> tuple[str | None, int]:
    address = urlsplit(url)
    return address.hostname, address.port or (443 if address.scheme in ("https", "wss") else 80)


@cache
def _wrap_constructors() -> None:
    def asynchronous(link: _Link) -> Callable[[httpx.Request], object]:
        async def before_request(request: httpx.Request) -> None:
            link.before_request(request)

        return before_request

    _wrap(PrefectHttpxSyncClient, lambda link: link.before_request)
    _wrap(PrefectHttpxAsyncClient, asynchronous)
    setattr(websockets, "connect", _Websocket)  # noqa: B010


def _wrap(kind: type[Any], hook: Callable[[_Link], Callable[[httpx.Request], object]]) -> None:
    construct = kind.__init__

    @wraps(construct)
    def linked(client: httpx.Client | httpx.AsyncClient, *arguments: object, **options: object) -> None:
        link = _links.get(_origin(str(options.get("base_url", ""))))
        defaults = {"proxy": link.proxy, "trust_env": False} if link else {}
        construct(client, *arguments, **defaults | options)
        if link:
            client.event_hooks["request"].append(hook(link))

    setattr(kind, "__init__", linked)  # noqa: B010


class _Websocket(websocket.connect):
    def __init__(self, uri: str, **options: Any) -> None:  # noqa: ANN401
        self._link, self._was_tried = _links.get(_origin(uri)), False
        if self._link and is_direct(uri):
            options.setdefault("proxy", None)
        super().__init__(uri, **options)

    async def __aenter__(self) -> websocket.ClientConnection:
        if self._link:
            self._link.check(is_retry=self._was_tried)
        self._was_tried = True
        return await super().__aenter__()
