"""Secrets recognised by their shape: providers' tokens, private keys and passwords in URLs."""

import re
import string
from collections.abc import Iterator

from .values import DOUBTFUL, LIKELY, PLACEHOLDER, PLAUSIBLE, SURE, Span, look_of, words_of

# `tokens` tries these only near a word as long as `_LONG_WORD`, or a match of `_SHORT_TOKENS`. Each needs one.
_TOKENS = (
    ("an AWS access key", SURE, r"A[KS]IA[A-Z0-9]{16}"),
    ("a GitHub token", SURE, r"gh[pousr]_[A-Za-z0-9]{30,255}|github_pat_\w{50,255}"),
    ("a GitLab token", SURE, r"gl(?:pat|dt|rt)-[\w-]{20,255}"),
    ("a Slack token", SURE, r"x(?:ox[abeprs]|app)-\d{1,15}-[A-Za-z0-9-]{16,255}"),
    ("a Stripe key", SURE, r"[sr]k_live_[A-Za-z0-9]{20,255}|whsec_[A-Za-z0-9]{24,255}"),
    ("a Stripe test key", DOUBTFUL, r"[sr]k_test_[A-Za-z0-9]{20,255}"),
    ("an Anthropic key", SURE, r"sk-ant-[\w-]{32,255}"),
    ("an OpenAI key", SURE, r"sk-(?:proj|svcacct|admin)-[\w-]{32,255}|sk-[A-Za-z0-9]{32,64}"),
    ("a Google API key", PLAUSIBLE, r"AIza[\w-]{35}"),
    ("a Google OAuth secret", SURE, r"GOCSPX-[\w-]{28}"),
    ("a SendGrid key", SURE, r"SG\.[\w-]{22}\.[\w-]{43}"),
    ("an npm token", SURE, r"npm_[A-Za-z0-9]{36}"),
    ("a PyPI token", SURE, r"pypi-AgE[\w-]{50,500}"),
    ("a Hugging Face token", SURE, r"hf_[A-Za-z0-9]{34}"),
    ("a DigitalOcean token", SURE, r"do[opr]_v1_[0-9a-f]{64}"),
    ("a Shopify token", SURE, r"shp(?:at|ca|pa|ss)_[0-9a-fA-F]{32}"),
    ("a Docker Hub token", SURE, r"dckr_pat_[\w-]{27,64}"),
    ("a Vault token", SURE, r"hvs\.[\w-]{28,255}"),
    ("a Telegram bot token", SURE, r"\d{8,10}:AA[\w-]{33}"),
    ("a signed JSON Web Token", PLAUSIBLE, r"eyJ[\w-]{10,500}+\.eyJ[\w-]{10,4000}+\.[\w-]{28,1400}"),
)
_TOKEN = re.compile(rf"\b(?<!-)(?:{'|'.join(f'({shape})' for *_, shape in _TOKENS)})(?![\w-])", re.ASCII)
_WORDS = bytes(ord("w" if chr(code) in f"{string.ascii_letters}{string.digits}_-" else " ") for code in range(256))
_LONG_WORD = b"w" * 26
_SHORT_TOKENS = re.compile(r"A[KS]IA")
_UNBROKEN = re.compile(r"[\w.:-]*+", re.ASCII)
# Names such as `sk-admin-panel-heading-with-a-wide-border` have a token's shape, but no digit or double capital.
_CAPITALS = re.compile(rb"[A-Z][A-Z]")
_FARTHEST_START, _FEWEST_CHARACTERS = 600, 10

_URL = re.compile(
    r"""://(?:(?P<user>[^\s:/@"'`]{0,100}+):(?P<password>[^\s/"'`\\]{1,200})@(?P<host>[\w.${\[-]{1,100})"""
    r"|(?:hooks\.slack\.com/services/T\w{6,15}/B\w{6,15}|discord(?:app)?\.com/api/webhooks/\d{15,22})"
    r"/(?P<hook>[\w-]{20,100}))"
)
_STANDS_FOR_A_PASSWORD = re.compile(r"pass|pwd|secret|token|key|^(?:foo|bar|baz|test)")
_LOCAL = re.compile(r"[^.]*|127\..*|0\.0\.0\.0|.*\.(?:local|localhost|test|invalid)|(?:.*\.)?example\.\w+")

_KEY_HEADER = re.compile(r"-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----")
_KEY_LINE = re.compile(r"""\\[nr]|((?>(?:[A-Za-z0-9+/=]|\\/)+))(?=[\s"'`\\<-]|$)|[A-Za-z0-9+/=]++""")
_FULL_KEY_LINE, _LONGEST_KEY, _LONGEST_KEY_HEADING, _LONGEST_KEY_GAP = 40, 14_000, 250, 60


def tokens(text: str, plain: bytes) -> Iterator[Span]:
    """Trying the shapes everywhere would take ten times as long as finding the long words first."""
    shapes, starts, end, done = plain.translate(_WORDS) + b" ", list[int](), 0, 0
    while (at := shapes.find(_LONG_WORD, end)) >= 0:
        end = shapes.find(b" ", at)
        if not plain[at:end].translate(None, b"_-").isalpha() or _CAPITALS.search(plain, at, end):
            starts.append(at)
    if "IA" in text:
        starts += [found.start() for found in _SHORT_TOKENS.finditer(text)]
    for at in sorted(starts):
        if at < done or not (word := _UNBROKEN.match(text, at)):
            continue
        # Some tokens have short parts before their long one.
        start = max(done, at - _FARTHEST_START) if text[at - 1] in ".:" else at
        start, done = max(start, text.rfind(" ", start, at)), word.end()
        for found in _TOKEN.finditer(text, start, done):
            name, confidence, _ = _TOKENS[(found.lastindex or 1) - 1]
            if not PLACEHOLDER.search(found[0]) and len(set(found[0])) >= _FEWEST_CHARACTERS:
                yield Span(*found.span(), "token", name, confidence)


def urls(text: str) -> Iterator[Span]:
    for found in _URL.finditer(text):
        if found["hook"]:
            if look_of(found["hook"]):
                yield Span(*found.span("hook"), "token", "a webhook's secret address", SURE)
            continue
        password = found["password"]
        look = look_of(password)
        if look == "words" and _STANDS_FOR_A_PASSWORD.search(" ".join(words_of(password))):
            continue
        if look is not None:
            is_weak = look == "words" or password == found["user"]
            confidence = LIKELY if not is_weak else DOUBTFUL if _LOCAL.fullmatch(found["host"]) else PLAUSIBLE
            scheme = re.split(r"[^\w+]", text[max(0, found.start() - 30) : found.start()])[-1]
            yield Span(*found.span("password"), "url", scheme, confidence)


def private_keys(text: str) -> Iterator[Span]:
    """Yield each key as an empty span at its header, and its lines. The quotes and operators between them stay."""
    if "PRIVATE KEY" not in text:
        return
    for header in _KEY_HEADER.finditer(text):
        end = text.find("-----", header.end(), header.end() + _LONGEST_KEY)
        lines: list[Span] = []
        for found in _KEY_LINE.finditer(text, header.end(), end if end >= 0 else header.end() + _LONGEST_KEY):
            gap = found.start() - (lines[-1].end if lines else header.end())
            if gap > (_LONGEST_KEY_GAP if lines else _LONGEST_KEY_HEADING):
                break
            size = len(found[1] or "")
            is_last = lines and size >= 4 and 0 <= end - found.end() <= _LONGEST_KEY_GAP
            if is_last or (size >= _FULL_KEY_LINE and (lines or len(set(found[1])) >= _FEWEST_CHARACTERS)):
                lines.append(Span(*found.span(), "key", "a private key", SURE))
        if lines:
            yield from (lines[0]._replace(start=header.end(), end=header.end()), *lines)
