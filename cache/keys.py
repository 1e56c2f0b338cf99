"""Cache keys."""

import hashlib
import json


def key(level: str, **parts: object) -> str:
    """Hash named, JSON-serialisable parts. The level stays readable so that entries can be counted by it."""
    encoded = json.dumps(parts, sort_keys=True, separators=(",", ":")).encode()
    return f"{level}:{hashlib.sha256(encoded).hexdigest()}"


def content_hash(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]
