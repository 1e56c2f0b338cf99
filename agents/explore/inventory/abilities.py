"""Lists of the places that use a library's capability, directly or through the repository's own wrapper."""

from collections.abc import Iterator

from ....codebase.codebase import Codebase
from ....codebase.files import words
from ....codebase.files.layers import layer_of
from ....codebase.files.roles import role_of, stem_of
from ....codebase.libraries.capabilities import Capability, capabilities
from ....codebase.search.vocabulary import STOP_WORDS
from ....codebase.semantic.calls import Reference
from ....codebase.semantic.sources import Definition
from .families import entries, subclasses
from .listing import Listing, Member, as_wrapper, own_paths, site
from .question import Question

_WRAPPER_LINES, _WRAPPERS_DEEP, _MOST_WRAPPERS = 80, 3, 24


def asked_in(text: str, codebase: Codebase) -> list[Capability]:
    stems, known = words.stems(text), capabilities(codebase.libraries)
    return [one for one in known.values() if any(_is_said(phrase, stems) for phrase in one.phrases)]


def _is_said(phrase: str, stems: tuple[str, ...]) -> bool:
    """Its words may stand apart, unless one of them is only a word of grammar."""
    if STOP_WORDS.isdisjoint(phrase.split()):
        return set(words.stems(phrase)) <= set(stems)
    return words.contains(stems, words.stems(phrase))


def explained_by(capability: Capability, question: Question) -> frozenset[str]:
    known = set(words.stems(f"{capability.asked} {capability.also}"))
    return frozenset(term.label for term in question.terms if known.issuperset(term.own))


def capability_listings(question: Question, codebase: Codebase) -> Iterator[Listing]:
    for capability in asked_in(question.topic, codebase):
        members = users(capability, codebase)
        is_one_sided = capability.needs_server or all(layer_of(member.path) == "clients" for member in members)
        if not question.scope and not is_one_sided:
            members = [
                member._replace(aside="In the client") if layer_of(member.path) == "clients" else member
                for member in members
            ]
        if members:
            yield Listing(
                "capability",
                "place",
                f"that {capability.does}",
                members,
                "",
                explained=explained_by(capability, question),
                registers=capability.registers,
                remark="A file may use a service's client without connecting." if capability.has_clients else "",
            )


def users(capability: Capability, codebase: Codebase) -> list[Member]:
    return codebase.remembered((users, capability.does), lambda: _users(capability, codebase))


def _users(capability: Capability, codebase: Codebase) -> list[Member]:
    direct = [
        reference
        for path in own_paths(codebase)
        for reference in _outermost(codebase.capability_uses.of(capability, path), codebase)
    ]
    members = [member for reference in direct for member in _members(capability, reference, codebase)]
    included = (capabilities(codebase.libraries)[name] for name in capability.includes)
    members += [member for other in included for member in users(other, codebase)]
    followed, references = list[Definition](), [*direct, *_from_beside(direct, codebase)]
    for _ in range(_WRAPPERS_DEEP):
        holders = dict.fromkeys(_wrapper(capability, reference, codebase) for reference in references)
        wrappers = [holder for holder in holders if holder and holder not in followed][:_MOST_WRAPPERS]
        followed += wrappers
        references = list[Reference]()
        for wrapper in wrappers:
            calls = [user for user in codebase.uses.users(*wrapper) if role_of(user.path) == "source"]
            # A function that only its own file calls is a part of that file's work, and serves no others.
            if any(call.path != wrapper.path or _wrapper(capability, call, codebase) for call in calls):
                members = [as_wrapper(member, wrapper) for member in members]
                members += [site(call, codebase)._replace(through=_spelling(wrapper)) for call in calls]
                # Further out, a name such as `fetch_orders` belongs to a feature, and is no wrapper's.
                references += [call for call in calls if call.path == wrapper.path]
    return list({(member.path, member.line): member for member in members}.values())


def _outermost(references: list[Reference], codebase: Codebase) -> list[Reference]:
    """A call that is the first argument of another, on the line below it, is the same use."""
    opening = {use.line for path, use in references if codebase.lines(path)[use.line - 1].rstrip().endswith("(")}
    return [reference for reference in references if reference.use.line - 1 not in opening]


def _from_beside(direct: list[Reference], codebase: Codebase) -> Iterator[Reference]:
    """A wrapper may leave the call itself to a helper in its file."""
    for path, use in direct:
        facts = codebase.facts(path)
        if (holder := facts.holder(use)) and holder.kind == "function":
            yield from (
                Reference(path, call) for call in facts.uses if call.kind == "call" and call.name == holder.name
            )


def _spelling(wrapper: Definition) -> str:
    """A name such as `send` says little without its module's."""
    path, symbol = wrapper
    return symbol.qualified if len(words.parts(symbol.qualified)) > 1 else f"{stem_of(path)}.{symbol.name}"


def _members(capability: Capability, reference: Reference, codebase: Codebase) -> list[Member]:
    """One use in a loop over a table stands for the table's entries, and a base class for its heirs too."""
    holder = codebase.facts(reference.path).holder(reference.use)
    if capability.registers and holder and reference.use.kind == "call":
        rows = entries(Definition(reference.path, holder), codebase)
        if len(rows) > 1 and all(row.also for row in rows):
            return [row._replace(through=holder.qualified) for row in rows]
    members = [site(reference, codebase)]
    if holder and reference.use.kind == "base":
        members += [heir for one in subclasses(Definition(reference.path, holder), codebase) for heir in one.members]
    members[0] = members[0]._replace(text=codebase.evidence(reference.path, reference.use.line).quote)
    return [member._replace(through=".".join(reference.use.name.split(".")[-2:])) for member in members]


def _wrapper(capability: Capability, reference: Reference, codebase: Codebase) -> Definition | None:
    holder = codebase.facts(reference.path).holder(reference.use)
    if holder is None or holder.kind not in ("function", "method"):
        return None
    if holder.end - holder.line > _WRAPPER_LINES:
        is_wrapper = set(words.stems(holder.name)) <= set(words.stems(capability.wrappers))
    else:
        is_wrapper = _is_named_for(capability, holder.qualified) or _is_module_for(capability, reference.path)
    return Definition(reference.path, holder) if is_wrapper else None


def _is_named_for(capability: Capability, name: str) -> bool:
    return not set(words.stems(capability.wrappers)).isdisjoint(words.stems(name))


def _is_module_for(capability: Capability, path: str) -> bool:
    return len(words.stems(stem_of(path))) == 1 and _is_named_for(capability, stem_of(path))
