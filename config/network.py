"""What the user's proxy and certificate variables mean for one address.

httpx reads them all whenever a client is made, so one that it cannot use would fail even a request to this machine.
"""

import os
from contextlib import suppress
from importlib.util import find_spec
from ipaddress import ip_address, ip_network
from pathlib import Path
from typing import TypedDict
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

from .errors import InputError

_SOCKS = ("socks5", "socks5h")


class TransportOptions(TypedDict):
    proxy: str | None
    trust_env: bool


def transport_options(url: str) -> TransportOptions:
    """For an httpx transport, whose `trust_env` concerns only certificates."""
    is_secure = urlsplit(url).scheme == "https"
    if is_secure:
        check_certificates("SSL_CERT_FILE")
    return {"proxy": proxy_for(url), "trust_env": is_secure}


def is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    return host in ("localhost", "::1") or _is_within(host, "127.0.0.0/8")


def is_direct(url: str) -> bool:
    """Whether the address is on this machine, or NO_PROXY names it. urllib knows no ranges of addresses."""
    address, exempt = urlsplit(url), getproxies().get("no", "").split(",")
    is_in_range = any(_is_within(address.hostname or "", entry.strip()) for entry in exempt)
    return is_loopback(url) or is_in_range or bool(proxy_bypass(address.netloc.rpartition("@")[2]))


def proxy_for(url: str) -> str | None:
    address, proxies = urlsplit(url), getproxies()
    kind = address.scheme if address.scheme in proxies else "all"
    if kind not in proxies or is_direct(url):
        return None
    proxy = proxies[kind] if "://" in proxies[kind] else f"http://{proxies[kind]}"
    # No message repeats the value, which may hold a password.
    name, otherwise = f"{kind.upper()}_PROXY", f"or add {address.hostname} to NO_PROXY."
    with suppress(ValueError):
        parts = urlsplit(proxy)
        if parts.scheme in _SOCKS and not find_spec("socksio"):
            raise InputError(f"{name} names a SOCKS proxy. Install `socksio` beside hybridflow, {otherwise}")
        if parts.scheme in ("http", "https", *_SOCKS) and parts.hostname and parts.port != 0:
            return proxy
    raise InputError(f"{name} is not an http, https or socks5 address. Correct it, {otherwise}")


def check_certificates(variable: str) -> None:
    if lacks_certificates(variable):
        raise InputError(f"{variable} names {os.environ[variable]}, which holds no certificates. Correct or unset it.")


def lacks_certificates(variable: str) -> bool:
    """Whether the variable is set to what cannot be a PEM file. Loading the file would take up to 0.2 s."""
    if not (path := os.environ.get(variable)):
        return False
    try:
        return b"CERTIFICATE-----" not in Path(path).read_bytes()
    except OSError:
        return True


def _is_within(host: str, addresses: str) -> bool:
    try:
        return ip_address(host) in ip_network(addresses, strict=False)
    except ValueError:
        return False
