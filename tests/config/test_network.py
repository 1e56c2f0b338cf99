import os

import pytest

from hybridflow.config import network
from hybridflow.config.errors import InputError

PROXY = "http://127.0.0.1:9"


@pytest.fixture
def options(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy") or name == "SSL_CERT_FILE"]:
        monkeypatch.delenv(name)
    monkeypatch.setattr(network, "find_spec", lambda _: None)

    def under(url, variables):
        for name, value in variables.items():
            monkeypatch.setenv(name, value)
        return network.transport_options(url)

    return under


@pytest.mark.parametrize(
    ("url", "variables", "proxy"),
    [
        ("http://127.0.0.1:1/api", {"ALL_PROXY": "socks4://nonsense", "SSL_CERT_FILE": "/missing"}, None),
        ("http://[::1]:1", {"HTTP_PROXY": PROXY}, None),
        ("http://localhost:1", {"HTTP_PROXY": PROXY}, None),
        ("https://a.invalid", {"HTTP_PROXY": PROXY}, None),
        ("https://a.invalid", {"HTTPS_PROXY": PROXY, "ALL_PROXY": "socks5://127.0.0.1:9"}, PROXY),
        ("https://a.invalid", {"ALL_PROXY": "127.0.0.1:9", "NO_PROXY": "localhost,fd00::/8"}, PROXY),
        ("https://a.b.invalid:8443", {"ALL_PROXY": "socks5://127.0.0.1:9", "NO_PROXY": "x, .b.invalid"}, None),
        ("https://[fd00::5]", {"ALL_PROXY": PROXY, "NO_PROXY": "localhost,fd00::/8"}, None),
        ("https://192.0.2.7", {"ALL_PROXY": PROXY, "NO_PROXY": "192.0.2.0/24"}, None),
    ],
)
def test_the_proxy_for_an_address(options, url, variables, proxy):
    assert options(url, variables)["proxy"] == proxy


@pytest.mark.parametrize(
    ("variables", "said"),
    [
        ({"ALL_PROXY": "socks5://me:hunter2@127.0.0.1:9"}, "ALL_PROXY names a SOCKS proxy. Install `socksio`"),
        ({"HTTPS_PROXY": "ftp://me:hunter2@127.0.0.1:9"}, "HTTPS_PROXY is not an http"),
        ({"HTTPS_PROXY": "http://me:hunter2"}, "HTTPS_PROXY is not an http"),
        ({"SSL_CERT_FILE": "/missing"}, "SSL_CERT_FILE names /missing"),
    ],
)
def test_a_bad_value_that_is_needed_is_named(options, variables, said):
    with pytest.raises(InputError, match=said) as raised:
        options("https://a.invalid", variables)
    assert "hunter2" not in str(raised.value)
