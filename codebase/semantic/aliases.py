"""The other names under which a file imports or exports something."""

from collections import defaultdict

from . import terms
from .terms import DEFAULT, WHOLE_MODULE, Scopes, TermId


def aliases_in(scopes: Scopes) -> dict[str, list[tuple[str, TermId]]]:
    """See `Scopes.aliases`. An import inside a function may rename too."""
    imports = {position for position, term in enumerate(scopes.terms) if type(term) is terms.Imported}
    local = [(at.chain, at.term) for at in scopes.occurrences if at.term in imports]
    found = defaultdict[str, list[tuple[str, TermId]]](list)
    for name, bound in dict.fromkeys([*scopes.names.items(), *scopes.exports.items(), *local]):
        words = [*_words_in(scopes, bound), *((DEFAULT, WHOLE_MODULE) if _is_module(scopes, bound) else ())]
        for word in dict.fromkeys(words):
            if word != name:
                found[word].append((name, bound))
    return dict(found)


def _words_in(scopes: Scopes, bound: TermId, depth: int = 3) -> list[str]:
    """The names that a binding is written with, as `charge` in `pay = cached(billing.charge)`."""
    match term := scopes.terms[bound]:
        case terms.Global() | terms.Imported() | terms.Attribute():
            return [term.name]
        case terms.FunctionAt():
            return [scopes.functions[term.position].name]
        case terms.ClassAt():
            return [scopes.classes[term.position].name]
        case terms.Variable():
            inner = (term.value,)
        case terms.Either():
            inner = term.options
        case terms.Called():
            inner = term.arguments
        case _:
            inner = ()
    return [word for part in inner for word in _words_in(scopes, part, depth - 1)] if depth else []


def _is_module(scopes: Scopes, bound: TermId) -> bool:
    term = scopes.terms[bound]
    return type(term) is terms.Imported and term.name in ("", DEFAULT)
