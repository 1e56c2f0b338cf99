"""Lists of the uses of one thing: a function, a decorator, a setting, or all methods of one object."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace

from ....codebase.codebase import Codebase
from ....codebase.files import words
from ....codebase.files.families import family_of
from ....codebase.files.roles import role_of
from ....codebase.libraries.capabilities import bound_names
from ....codebase.semantic.calls import Reference
from ....codebase.semantic.sources import Definition
from ....codebase.syntax.facts import Use
from ....codebase.syntax.usage import OWN_OBJECT
from ....config.wording import code, counted, listed
from ...core.results import Observation
from .fit import Fit
from .listing import Listing, Member, Source, comment_on, evidence_of, own_paths, site
from .question import whole_expressions

_SOURCES: dict[str, Source] = {"call": "calls", "raise": "calls", "decorator": "marks", "read": "reads"}
_NOUNS: dict[Source, str] = {"calls": "call", "marks": "use", "reads": "use"}
_LINK = re.compile(r"\w+")
# How many groups are scored by their words, how many of those are resolved, and how many uses of one name.
_SCORED, _RESOLVED, _MOST_USES = 250, 30, 300
_TEXTS_READ = 30

# The source, the family of languages, and the name.
_Name = tuple[Source, str, str]


def use_listings(fit: Fit, codebase: Codebase) -> list[Listing]:
    """Resolving takes time, so uses are first grouped by how they are written."""
    by_name: defaultdict[_Name, list[Reference]] = defaultdict(list)
    written: defaultdict[tuple[_Name, str], list[Reference]] = defaultdict(list)
    by_receiver: defaultdict[tuple[str, str], list[Reference]] = defaultdict(list)
    for path in own_paths(codebase):
        for use in codebase.facts(path).uses:
            if use.kind in _SOURCES:
                name: _Name = _SOURCES[use.kind], family_of(path), use.last
                reference, receiver = Reference(path, use), _receiver(use)
                by_name[name].append(reference)
                written[name, receiver].append(reference)
                if receiver and use.kind == "call":
                    by_receiver[family_of(path), receiver].append(reference)
    promising = {
        (name, receiver): fit.of_name(name[2]) + fit.of_name(receiver) / 2
        for name, receiver in written
        if len(by_name[name]) > 1 and (fit.touches(name[2]) or fit.touches(receiver))
    }
    rough = [
        (key, _rough(key[0], key[1], written[key], by_name[key[0]], codebase))
        for key in sorted(promising, key=lambda key: -promising[key] * min(3, len(by_name[key[0]])))[:_SCORED]
    ]
    rough.sort(key=lambda pair: -fit.score(pair[1]))
    resolved = [_resolved(listing, written[key], by_name[key[0]], fit, codebase) for key, listing in rough[:_RESOLVED]]
    receivers = sorted(by_receiver, key=lambda key: -fit.of_name(key[1]))[:_RESOLVED]
    resolved += [listing for key in receivers for listing in _on_receiver(key[1], by_receiver[key], codebase)]
    calls = {name: by_name[name] for name, _ in written if name[0] == "calls" and fit.touches(name[2])}
    return [*resolved, *_named_alike(calls, fit, codebase), *_of_libraries(fit, codebase)]


def uses_of(definition: Definition, codebase: Codebase) -> Listing:
    """All that the resolver knows, also under other names, and the lines that it could not decide."""
    found = codebase.uses.of(definition)
    users = [user for user in codebase.uses.users(*definition) if role_of(user.path) == "source"]
    doubtful = [user for user in found.possible if user not in found.likely and role_of(user.path) == "source"]
    is_called = all(user.use.kind == "call" for user in users)
    listing = Listing(
        "calls",
        "call" if is_called else "use",
        f"of {code(definition.symbol.qualified)}",
        [site(user, codebase) for user in users],
        definition.symbol.name,
        definition=definition,
    )
    if doubtful:
        text = f"{counted(len(doubtful), 'line')} with {code(definition.symbol.name)} may mean it or something else:"
        places = evidence_of([site(user, codebase) for user in doubtful], codebase)
        listing.unfollowed.append(Observation(text=text, evidence=places))
    return listing


def _receiver(use: Use) -> str:
    """The last name before the one that is used."""
    owners = _LINK.findall(use.name.rpartition(".")[0])
    return owners[-1] if owners and owners[-1] not in OWN_OBJECT else ""


def _rough(name: _Name, receiver: str, own: list[Reference], every: list[Reference], codebase: Codebase) -> Listing:
    source, family, word = name
    namesakes = codebase.resolver.definitions(word, family)
    # With one definition, the uses that are written otherwise most likely mean it too.
    references = every if len(namesakes) == 1 and len(every) <= _MOST_USES else own
    members = [site(reference, codebase) for reference in references[:_MOST_USES]]
    listing = Listing(source, _NOUNS[source], f"of {code(f'{receiver}.{word}'.lstrip('.'))}", members, word, receiver)
    return _described(listing, namesakes[0], codebase) if len(namesakes) == 1 else listing


def _described(listing: Listing, definition: Definition, codebase: Codebase) -> Listing:
    description = f"{definition.path} {comment_on(definition, codebase)}"
    return replace(listing, owner=f"{listing.owner} {definition.symbol.parent}", description=description)


def _resolved(rough: Listing, own: list[Reference], every: list[Reference], fit: Fit, codebase: Codebase) -> Listing:
    """The uses that mean what most of those that are written in one way mean."""

    def meaning(reference: Reference) -> Definition | str:
        path, use = reference
        resolver = codebase.resolver
        return resolver.definition(path, use.line, use.name) or resolver.resolve(path, use.line, use.name).library

    meant = Counter(found for reference in own[:_RESOLVED] if (found := meaning(reference))).most_common(1)
    target = meant[0][0] if meant else ""
    if isinstance(target, str) and (inherited := _inherited(rough, own[0], codebase)):
        return inherited
    references = own
    # A library's `add` on the mail queue is another matter than on any other queue.
    is_of_receiver = isinstance(target, str) and fit.touches(_receiver(own[0].use))
    if is_of_receiver:
        references = [use for use in every if words.parts(_receiver(use.use)) == words.parts(_receiver(own[0].use))]
    elif target and len(every) <= _MOST_USES:
        alike = set(own)
        references = [use for use in every if (found := meaning(use)) == target or (not found and use in alike)]
    members = [_with_text(site(reference, codebase), codebase) for reference in references[:_TEXTS_READ]]
    members += [site(reference, codebase) for reference in references[_TEXTS_READ:]]
    listing = replace(rough, members=members, owner=_receiver(own[0].use), description="")
    if isinstance(target, str):
        return replace(listing, description=target, rule=rough.rule if is_of_receiver else f"of {code(rough.name)}")
    listing = replace(listing, rule=f"of {code(target.symbol.qualified)}", definition=target)
    return _described(listing, target, codebase)


def _inherited(rough: Listing, reference: Reference, codebase: Codebase) -> Listing | None:
    """A library's method on a class of the repository, such as `Job::dispatch`, with its variants, as `dispatchIf`."""
    path, use = reference
    owner = codebase.resolver.definition(path, use.line, use.name.rpartition(".")[0]) if _receiver(use) else None
    if owner is None or owner.symbol.kind != "class":
        return None
    lines = dict.fromkeys((user.path, user.use.line) for user in codebase.uses.users(*owner))
    members = [
        _with_text(site(Reference(file, call), codebase), codebase)
        for file, line in lines
        if role_of(file) == "source"
        for call in codebase.facts(file).uses
        if (call.line, call.kind) == (line, use.kind) and call.last.startswith(use.last) and _receiver(call)
    ]
    rule = f"of {code(f'{owner.symbol.name}.{use.last}')}"
    listing = replace(rough, members=members, rule=rule, owner=owner.symbol.name, description=owner.path)
    return listing if members else None


def _with_text(member: Member, codebase: Codebase) -> Member:
    return member._replace(text=codebase.evidence(member.path, member.line).quote)


def _on_receiver(receiver: str, references: list[Reference], codebase: Codebase) -> Iterator[Listing]:
    """Only for a class of the repository. A library's module or a local list is no subject for a list."""
    if len({use.last for _, use in references}) < 2:
        return
    path, use = references[0]
    method = codebase.resolver.definition(path, use.line, use.name)
    if method and method.symbol.kind == "method":
        members = [site(reference, codebase) for reference in references]
        yield Listing("reads", "call", f"on {code(receiver)}", members, receiver, method.symbol.parent, method.path)


def _named_alike(calls: dict[_Name, list[Reference]], fit: Fit, codebase: Codebase) -> Iterator[Listing]:
    """The calls of several functions whose names have the same words of the question, as `send_*_email` do."""
    terms = [term for term in fit.question.terms if len(term.own) == 1]
    groups: defaultdict[tuple[str, ...], list[_Name]] = defaultdict(list)
    for name in calls:
        held = tuple(term.label for term in terms if term.own[0] in words.stems(name[2]))
        if len(held) > 1 and codebase.resolver.definitions(name[2], name[1]):
            groups[held].append(name)
    for held, names in groups.items():
        spellings = [word for _, _, word in names]
        sites = [site(reference, codebase) for name in names for reference in calls[name]]
        members = [member for member in sites if member.label.rpartition(".")[2] not in spellings]
        if len(names) > 1:
            yield Listing("namesakes", "call", f"of {listed(map(code, spellings), 3)}", members, " ".join(held))


def _of_libraries(fit: Fit, codebase: Codebase) -> Iterator[Listing]:
    """The calls into a library that the question names."""
    asked = {term.own for term in whole_expressions(fit.question.terms)}
    calls: defaultdict[str, list[Reference]] = defaultdict(list)
    for path in own_paths(codebase):
        facts = codebase.facts(path)
        for entry in facts.imports:
            named = [part for part in entry.module.split("/") if words.stems(part) in asked]
            if named and not entry.module.startswith(".") and not codebase.modules.files(path, entry.module):
                bound = bound_names(entry)
                uses = (use for use in facts.uses if use.kind != "read" and use.name.partition(".")[0] in bound)
                calls[named[0]] += [Reference(path, use) for use in uses]
    for library, references in calls.items():
        members = list({(one.path, one.use.line): site(one, codebase) for one in references}.values())
        yield Listing("namesakes", "use", f"of the library {code(library)}", members, library)
