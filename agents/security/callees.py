"""Which of the packs' entries a call is."""

from ...codebase.dataflow.interpreter import Interpreter
from ...codebase.dataflow.naming import Naming, names_definition, package_of
from ...codebase.dataflow.policy import CallSite
from ...codebase.libraries.format.names import last_part
from . import rules
from .knowledge import Callee, Knowledge


class Callees:
    """A call's values mostly show its name. The resolver is asked only where that may change a result."""

    def __init__(self, known: Knowledge, naming: Naming, walker: Interpreter) -> None:
        self._known, self._naming, self._walker = known, naming, walker

    def shown(self, site: CallSite, *more_names: str) -> Callee:
        """Going by its values and its spelling."""
        names = self._naming.of(site.receiver, site.method)
        # A function that was imported under another name is not what it is written as.
        is_as_written = (site.method or (not site.chain and self._declared(site))) and site.chain != site.written
        package = (
            package_of(names[0]) if names and site.taints and self._walker.linker.is_library(site.receiver) else ""
        )
        return self._known.callee(
            (*names, *more_names), (site.chain, site.written) if is_as_written else (site.chain,), package
        )

    def of(self, site: CallSite) -> Callee:
        if declared := self._declared(site):
            # A file alone does not know its own path, nor what its imports mean.
            self._walker.needs_other_files = True
            library, definitions = self._naming.meaning(site)
            own = (name for name in declared for at in definitions if names_definition(name, *at, self._naming.files))
            return self.shown(site, library, *own)
        callee = self.shown(site)
        if callee.is_named or not _is_given_input(site) or not self._known.is_worth_resolving(site.name):
            return callee
        library = self._naming.meaning(site).library
        return self.shown(site, library) if library else callee

    def is_declared(self, site: CallSite) -> bool:
        """Whether the repository's own packs describe it."""
        return bool(self._declared(site)) and self.of(site).is_declared

    def _declared(self, site: CallSite) -> tuple[str, ...]:
        if not self._known.packs.own:
            return ()
        return self._known.declared(site.name) or self._known.declared(last_part(site.chain))


def _is_given_input(site: CallSite) -> bool:
    """A method of plain input is mostly one of a string or a map."""
    taints = (*site.taints, *(site.receiver.taints if site.receiver.code else ()))
    return any(taint.kind in (rules.INPUT, rules.QUOTED) for taint in taints)
