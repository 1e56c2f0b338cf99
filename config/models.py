"""Which model to use, where it is and with which key. Only the user decides that, and never a repository."""

import os
from dataclasses import dataclass, field
from importlib.util import find_spec
from urllib.parse import urlsplit

from .errors import InputError, suggest
from .settings import Settings

NONE = "none"
ANTHROPIC, OPENAI = "anthropic", "openai"
_HOSTED = {ANTHROPIC: "https://api.anthropic.com", OPENAI: "https://api.openai.com/v1"}
_FAST, _STRONG = "claude-haiku-5-5", "claude-sonnet-5-5"
_FAST_TIERS = ("fast", "haiku")


@dataclass(frozen=True)
class ModelChoice:
    provider: str
    # Empty for the provider's two tiers.
    name: str
    url: str
    key: str = field(repr=False)

    def for_tier(self, tier: str) -> str:
        return self.name or (_FAST if any(word in tier.lower() for word in _FAST_TIERS) else _STRONG)

    @property
    def is_hosted(self) -> bool:
        return self.url == _HOSTED[self.provider]

    @property
    def identity(self) -> list[str]:
        """What a cached answer depends on."""
        return [self.provider, self.for_tier("fast"), self.for_tier("strong"), self.url]


def choose_model(settings: Settings, flag: str | None = None) -> ModelChoice | None:
    written = (flag if flag is not None else os.environ.get("HYBRIDFLOW_MODEL") or settings.model).strip()
    if written.lower() in ("", NONE):
        return None
    provider, _, name = written.partition(":")
    if provider not in _HOSTED:
        raise InputError(
            f"There is no model provider called {provider!r}. {suggest(provider.lower(), _HOSTED)} "
            "For Ollama, llama.cpp and the like, write openai:NAME and set HYBRIDFLOW_MODEL_URL."
        )
    if provider == OPENAI and not name:
        raise InputError("openai needs a model's name. Write openai:NAME.")
    # The address and the key in the user's file go together, and with the provider that the file names.
    is_filed = settings.model.partition(":")[0] in ("", NONE, provider)
    filed = _address(settings.model_url if is_filed else "", provider)
    url = _address(os.environ.get("HYBRIDFLOW_MODEL_URL") or filed, provider)
    key = os.environ.get("HYBRIDFLOW_MODEL_KEY", "").strip()
    if not key and is_filed and url == filed:
        key = settings.model_key.get_secret_value().strip()
    if not key and url == _HOSTED[provider]:
        key = os.environ.get(f"{provider.upper()}_API_KEY", "").strip()
    choice = ModelChoice(provider, name, url, key)
    _check(choice)
    return choice


def _address(written: str, provider: str) -> str:
    url = written.strip().rstrip("/") or _HOSTED[provider]
    try:
        parts = urlsplit(url)
        is_sound = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        is_sound = False
    # The address is not repeated, since it may hold a password.
    if not is_sound or "@" in url or "?" in url:
        raise InputError(
            "The model's address has to be like http://127.0.0.1:11434/v1, with no password or query. "
            "Correct HYBRIDFLOW_MODEL_URL or the setting `model_url`."
        )
    # Anthropic's client adds the version itself.
    return url.removesuffix("/v1") if provider == ANTHROPIC else url


def _check(choice: ModelChoice) -> None:
    if choice.is_hosted and not choice.key:
        raise InputError(
            f"{choice.provider} needs a key. Set HYBRIDFLOW_MODEL_KEY, or HYBRIDFLOW_MODEL_URL for your own server."
        )
    if not (choice.key.isascii() and choice.key.isprintable()):
        raise InputError("The model's key holds a character that no key has. Copy it again.")
    if choice.is_hosted and choice.key.startswith("sk-ant-") and choice.provider != ANTHROPIC:
        raise InputError("The model's key is one of Anthropic's, and is not sent to OpenAI. Set another key.")
    if not all(map(find_spec, ("pydantic_ai", choice.provider))):
        raise InputError("Models need an extra package. Install hybridflow again as `hybridflow[models]`.")
