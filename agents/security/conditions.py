"""Whether a call or a value is as a pack's entry says."""

from collections.abc import Callable, Iterable

from ...codebase.dataflow.naming import Naming
from ...codebase.dataflow.policy import CallSite
from ...codebase.dataflow.values import Value
from ...codebase.libraries.format.security import Condition, Fault, ValueTest
from ...codebase.libraries.format.written import is_like
from ...codebase.syntax import ir


def applies(entry: Fault, site: CallSite, naming: Naming) -> bool:
    is_met = all(_holds(condition, site, naming) for condition in entry.when)
    return is_met and not any(_holds(condition, site, naming) for condition in entry.unless)


def given(site: CallSite, places: Iterable[int | str]) -> list[Value]:
    """Those of some arguments that a call has."""
    found: list[Value] = []
    for place in places:
        if isinstance(place, int):
            found += [site.arguments[place]] if -len(site.arguments) <= place < len(site.arguments) else []
        elif place == "*":
            found += site.given
        elif place == "**":
            found += site.spread
        elif value := site.receiver if place == "self" else site.option(place):
            found.append(value)
    return found


def meets(test: ValueTest, value: Value, naming: Naming) -> bool:
    if not test.equals and not test.like:
        return True
    if (True in test.equals and is_on(value)) or (False in test.equals and is_off(value)):
        return True
    texts = (item.constant for item in (value, *value.fields.values()) if isinstance(item.constant, str))
    return any(text in test.equals for text in texts) or is_named(test.like, value, naming)


def is_named(globs: tuple[str, ...], value: Value, naming: Naming) -> bool:
    """Whether a value is such a text or a library's constant, or a list that holds one."""
    items = (value, *value.fields.values()) if globs else ()
    return any(
        is_like(globs, name)
        for item in items
        for name in ([item.text] if item.text else [item.chain, *naming.of(item)])
    )


def is_on(value: Value | None) -> bool:
    return value is not None and value.constant in (True, "true")


def is_off(value: Value | None) -> bool:
    return value is not None and value.constant in (False, "0", "false")


def is_near(site: CallSite, is_wanted: Callable[[str], object]) -> bool:
    """Whether one of the names or the strings of the function that makes a call is a wanted one."""
    function = site.frame.function
    return mentions(function.body if function else site.node, is_wanted)


def mentions(code: ir.Node, is_wanted: Callable[[str], object]) -> bool:
    for node in ir.walk(code):
        match node:
            case ir.Name(id=word) | ir.Member(name=word) | ir.Pair(key=word) if is_wanted(word):
                return True
            case ir.Text() if any(isinstance(part, str) and is_wanted(part) for part in node.parts):
                return True
            case _:
                pass
    return False


def _holds(condition: Condition, site: CallSite, naming: Naming) -> bool:
    if condition.count is not None and len(site.arguments) != condition.count:
        return False
    if condition.literal is not None and not site.argument(condition.literal).shape:
        return False
    if condition.capitalised and not _is_capitalised(site, of_receiver=condition.capitalised == "receiver"):
        return False
    if condition.within and not is_like(condition.within, site.frame.within.removesuffix("()")):
        return False
    if condition.near and not is_near(site, lambda text: is_like(condition.near, text)):
        return False
    # An option may have been set on the receiver, or on an object that is given by a keyword.
    holders = (site.receiver, *site.keywords.values())
    inner = [
        own.fields[name] for own in holders for name in condition.argument if type(name) is str and name in own.fields
    ]
    values = (*given(site, condition.argument), *inner)
    return not condition.argument or any(meets(condition, value, naming) for value in values)


def _is_capitalised(site: CallSite, *, of_receiver: bool) -> bool:
    chains = (chain.rpartition(".")[0] if of_receiver else chain for chain in (site.chain, site.written))
    return any(name[:1].isupper() and name.isidentifier() for name in (own.rpartition(".")[2] for own in chains))
