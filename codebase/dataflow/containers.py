"""Lists, maps and string builders, and the methods that they have under one name or another in every language."""

import re
from collections.abc import Callable
from typing import NamedTuple

from .frames import Elsewhere
from .policy import CallSite
from .texts import brace_filled, percent_filled
from .values import UNKNOWN, Key, Value, chained, constant, gathered, join, joined

Concatenate = Callable[[list[Value]], Value]
Read = Callable[[Value, Value], Value]

_FORMATS = re.compile(r"^(fmt\.(Sprintf|Errorf)|v?sprintf|String\.format|util\.format)$")
_JOINS = re.compile(r"^(strings\.Join|implode|join|String\.join)$")
_APPENDS = frozenset({"append", "push", "add"})
_ADDS = frozenset({"extend", "insert", "unshift", "update", "appendleft", "setdefault", "addAll"})
_WRITES = frozenset({"write", "WriteString"})
_GETS = frozenset({"get", "Get", "getlist", "getAll", "get_all", "getall", "getone", "pop"})
_SETS = frozenset({"set", "Set", "put", "setFeature"})
_METHODS = _APPENDS | _ADDS | _WRITES | _GETS | _SETS


class Effect(NamedTuple):
    result: Value
    # What the receiver has become.
    receiver: Value | None = None
    # The same for the first argument.
    first: Value | None = None


def listed(items: list[Value]) -> Value:
    return Value(fields=dict(enumerate(items)), shape="list")


def key_of(value: Value) -> Key | None:
    return value.constant if isinstance(value.constant, str) or type(value.constant) is int else None


def item_of(collection: Value) -> Value:
    """Any one of its items or keys."""
    whole = Value(chained(collection.chain, "[]"), tuple(taint.part("[]") for taint in collection.taints))
    if collection.shape == "list" and collection.fields:
        return joined(collection.fields.values())
    return joined([whole, *(item.loosened() for item in collection.fields.values() if item.deep)])


def with_field(owner: Value, key: Key | None, value: Value) -> Value:
    if key is None or (owner.is_list and key not in owner.fields):
        return added(owner, value)
    return owner.but(fields={**owner.fields, key: value}, truth=None, constant=...)


def added(owner: Value, value: Value) -> Value:
    """The owner once it holds a value, at a position that is not known."""
    if not owner.is_list:
        return owner.loosened().but(taints=gathered((owner.taints, value.flat)))
    texts = [owner.text, *(item.text for item in (*owner.fields.values(), value))]
    return Value(owner.chain, gathered((owner.flat, value.flat)), text=max(texts, key=len), shape="bag")


def appended(owner: Value, values: list[Value]) -> Value:
    if owner.shape == "list":
        return listed([*owner.fields.values(), *values])
    return added(owner, joined(values))


def is_method(site: CallSite) -> bool:
    """Whether a call is named like one that reads or changes a collection, whatever its receiver is."""
    return site.method in _METHODS


def effect(site: CallSite, concatenate: Concatenate, read: Read) -> Effect | None:
    """Return None for a call that is none of these."""
    receiver, method, given = site.receiver, site.method, site.arguments
    if _FORMATS.match(site.chain) and given:
        return Effect(concatenate(list(percent_filled(given[0], [*given[1:], *site.spread], {}))))
    if site.chain == "fmt.Fprintf" and len(given) > 1 and _is_builder(given[0]):
        parts = [given[0] if given[0].text else constant(""), *percent_filled(given[1], given[2:], {})]
        return Effect(UNKNOWN, first=concatenate(parts).but(code=given[0].code, constant=..., truth=None))
    if _JOINS.match(site.chain) and len(given) == 2:
        items, separator = given if site.chain == "strings.Join" else reversed(given)
        return Effect(_joined_text(items, separator, concatenate))
    if site.chain in ("append", "array_push") and given:
        return Effect(added(given[0], joined(site.given)) if site.spread else appended(given[0], given[1:]))
    if method == "format" and (receiver.text or receiver.deep):
        named = {key: value for spread in site.spread for key, value in spread.fields.items()} | site.keywords
        return Effect(concatenate(list(brace_filled(receiver, [*given, *site.spread], named))))
    if method == "join" and isinstance(receiver.constant, str) and given:
        return Effect(_joined_text(given[0], receiver, concatenate))
    if method == "join" and (receiver.is_list or receiver.deep):
        return Effect(_joined_text(receiver, given[0] if given else constant(","), concatenate))
    if method == "concat" and receiver.text:
        return Effect(concatenate([receiver, *given]))
    return _of_collection(site, concatenate, read) if method else None


def _of_collection(site: CallSite, concatenate: Concatenate, read: Read) -> Effect | None:
    receiver, method, given = site.receiver, site.method, site.arguments
    if method in _WRITES and len(given) == 1:
        written = concatenate([receiver if receiver.text else constant(""), given[0]])
        return Effect(
            UNKNOWN,
            written.but(
                chain=receiver.chain, code=receiver.code if _is_builder(receiver) else None, constant=..., truth=None
            ),
        )
    if method in _APPENDS and given and not site.spread:
        changed = appended(receiver, given)
        return Effect(changed, changed)
    if method in _APPENDS or (method in _ADDS and (receiver.shape or method != "update")):
        return Effect(UNKNOWN, added(receiver, joined(site.given)))
    if method in ("pop", "shift") and receiver.shape == "list" and receiver.fields:
        items = list(receiver.fields.values())
        position = site.argument(0).constant if given else 0 if method == "shift" else -1
        if type(position) is int and -len(items) <= position < len(items):
            return Effect(items.pop(position), listed(items))
    if method in ("remove", "splice", "sort", "reverse", "clear", "pop", "shift") and receiver.is_list:
        return Effect(item_of(receiver), added(receiver, UNKNOWN))
    if method in _SETS and len(given) in (2, 3):
        return Effect(UNKNOWN, with_field(receiver, _compound_key(given[:-1]), given[-1]))
    if method in _GETS and given and (receiver.deep or receiver.fields):
        if found := receiver.fields.get(_compound_key(given) or ""):
            return Effect(found)
        value = read(receiver, given[0])
        return Effect(join(value, given[1]).but(proofs=value.proofs) if given[1:] else value)
    return None


def _is_builder(value: Value) -> bool:
    return isinstance(value.code, Elsewhere) and not {"Builder", "Buffer"}.isdisjoint(value.code.names)


def _compound_key(keys: list[Value]) -> Key | None:
    """A section and a name make one key. A library's constant is a key by its name."""
    names = [key_of(key) if key.code is None else key.chain.rpartition(".")[2] for key in keys]
    return None if None in names else names[0] if len(names) == 1 else ".".join(map(str, names))


def _joined_text(items: Value, separator: Value, concatenate: Concatenate) -> Value:
    if items.shape == "list":
        return concatenate([part for item in items.fields.values() for part in (separator, item)][1:])
    return Value(taints=gathered((items.deep, separator.deep)), text=items.text)
