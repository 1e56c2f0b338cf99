"""A server that is reached through Prefect's own client: the user's, or that of the flow which is running.

That client knows CSRF tokens, private certificates, custom headers and rate limits. The engine needs none of them.
"""

import json
import os
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, cast
from urllib.parse import unquote, urlsplit

from ...config.errors import InputError
from ...config.home import Home
from ...config.network import check_certificates, is_loopback
from .loading import applied, load_prefect
from .server import Server, ServerSilent

if TYPE_CHECKING:
    from prefect.client.orchestration import SyncPrefectClient
    from prefect.settings import Settings


@dataclass(frozen=True)
class Remote(Server):
    # Without these, the environment's are read on first need.
    given_settings: "Settings | None" = field(default=None, repr=False, compare=False)

    @classmethod
    def from_environment(cls) -> "Remote | None":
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
        auth = os.environ.get("PREFECT_API_AUTH_STRING", unquote(credentials))
        return cls(address._replace(netloc=host).geturl(), auth)

    @cached_property
    def settings(self) -> "Settings":
        if self.given_settings:
            return self.given_settings
        # Plain HTTP elsewhere may be redirected to HTTPS.
        needs_tls = self.api_url.startswith("https:") or not is_loopback(self.api_url)
        settings = load_prefect(Home.locate(), self, needs_tls=needs_tls)
        if needs_tls and not settings.api.tls_insecure_skip_verify:
            own = "PREFECT_API_SSL_CERT_FILE"
            check_certificates(own if os.environ.get(own) else "SSL_CERT_FILE")
        from . import clients

        clients.connect(self.api_url)
        return settings

    def without_retries(self) -> "Remote":
        client = self.settings.client.model_copy(update={"max_retries": 0})
        return replace(self, given_settings=self.settings.model_copy(update={"client": client}))

    @property
    def ui_url(self) -> str:
        """Prefect knows where Cloud's UI is. Beside the API, its default is the older of two UIs."""
        given = (self.settings.ui_url or "").rstrip("/")
        return super().ui_url if given in ("", self.api_url.removesuffix("/api")) else given

    def call(self, path: str, body: object = None, *, method: str | None = None, timeout: float | None = None) -> Any:  # noqa: ANN401
        settings = self.settings
        import httpx

        from . import clients

        try:
            with applied(settings):
                response = self._client.request(
                    cast("Any", method or ("GET" if body is None else "POST")),
                    cast("Any", path),
                    content=None if body is None else json.dumps(body),
                    headers={"Content-Type": "application/json"},
                    timeout=timeout or settings.api.request_timeout,
                )
            return json.loads(response.content or "null")
        except httpx.HTTPError as error:
            raise clients.explained(error, self.api_url) from error
        except (json.JSONDecodeError, UnicodeDecodeError) as error:
            raise ServerSilent(self.api_url, "the reply is not JSON", "The address usually ends in /api.") from error

    @cached_property
    def _client(self) -> "SyncPrefectClient":
        from prefect.client.orchestration import get_client

        return get_client(sync_client=True)
