"""The calls that read the caller or the input from a request."""

from .....codebase.syntax import ir
from . import words
from .queries import Site
from .values import (
    BODY,
    INPUT,
    THE_CALLER,
    Value,
    key,
    member,
)
from .walking import Frame


def read_from_request(site: Site) -> Value | None:
    """The caller, the input, or one key of it."""
    receiver, arguments = site.receiver, site.arguments
    if words.CALLER.search(site.words) and not any(value.keys for value in arguments):
        return THE_CALLER
    texts = [value.text for value in site.positional if value.role == "constant" and value.text]
    if site.chain == "request":
        return key(words.said(texts[0])) if texts else Value(role="open request")
    if any(value.code for value in arguments) or words.BINDS.search(site.words) or words.CHECKS.search(site.words):
        return None
    if receiver.is_input or receiver.is_request:
        is_reading = receiver.role != "request" or words.READS_INPUT.search(site.words)
        if texts and is_reading and site.words not in ("only", "except", "valid", "user"):
            return member(receiver if receiver.is_input else INPUT, texts[0])
        if not arguments and receiver.is_input:
            # A getter, or else a conversion of the whole.
            return key(site.words[4:]) if site.words.startswith("get ") else receiver
        if receiver.is_request and not any(value.keys for value in arguments) and not words.REPORTS.search(site.words):
            return THE_CALLER if site.words in ("get", "value") else member(receiver, site.word)
    elif any(value.is_request for value in arguments) and not any(value.keys for value in arguments):
        if texts and words.READS_INPUT.search(site.words):
            return key(words.said(texts[0]))
        if words.MAY_BE_CALLER.search(words.said(texts[0]) if texts else site.words):
            return THE_CALLER
        if not texts and words.INPUT.search(site.words.removeprefix("get ")):
            return INPUT
    elif site.words == "get" and texts and (receiver.given or receiver.fields or receiver.name == "session"):
        return member(receiver, texts[0])
    return None


def after_parsing(site: Site, result: Value, frame: Frame) -> Value:
    """What parses a request gives its input, or fills a variable with it."""
    sources = [value for value in (site.receiver, *site.arguments) if value.is_request or value.is_input]
    if not sources or not words.BINDS.search(site.words):
        return result
    for node, value in site.pairs:
        if type(node) is ir.Name and node.id in frame.variables and not (value.role or value.origins or value.text):
            frame.variables[node.id] = BODY
    is_whole = sources[0].role == "request" and site.words.endswith("request")
    return sources[0] if is_whole else BODY
