"""Input that reaches a function without a call by its name: a property, a queued job or a query's scope."""

from msgspec.structs import replace

from ...codebase.dataflow.frames import Class, Closure, Frame, Instance
from ...codebase.dataflow.interpreter import Interpreter
from ...codebase.dataflow.policy import CallSite
from ...codebase.dataflow.values import UNKNOWN, Value, joined
from ...codebase.syntax import ir
from .knowledge import Knowledge


class HiddenCalls:
    def __init__(self, known: Knowledge, walker: Interpreter) -> None:
        self._known, self._walker = known, walker

    def property_of(self, owner: Value, part: Value, frame: Frame, line: int) -> Value:
        """What a property makes of the tainted fields of its object. Any other member is `part`."""
        if not isinstance(code := part.code, Closure) or not self._walker.policy.is_marked(owner):
            return part
        is_property = code.node.is_getter or any(ir.dotted(own).endswith("property") for own in code.node.decorators)
        return self._walker.calls.invoke(code, owner, [], frame, line) if is_property else part

    def run_job(self, site: CallSite) -> bool:
        """For `task.delay(x)`, `Job::dispatch(x)` and `dispatch(new Job(x))`. Return whether the job was found."""
        job = self._walker.linker.resolved(site.receiver if site.method else site.argument(0))
        if isinstance(job.code, Closure):
            self._run_task(job.code, site)
            return True
        if isinstance(job.code, Class):
            job = self._walker.call(replace(site, chain=job.chain, written=job.chain, receiver=job, method=""))
        if not isinstance(job.code, Instance):
            return False
        for name, method in job.code.of.body.state.values.items():
            if isinstance(method.code, Closure) and self._known.is_a("job_method", name):
                self._walker.calls.invoke(method.code, job, [], site.frame, site.node.line)
        return True

    def scope(self, site: CallSite) -> Value | None:
        """A model's method that a query calls under a shorter name, with itself as the first argument."""
        if not site.method or not self._known.scope_prefix or not site.taints:
            return None
        frame, line = site.frame, site.node.line
        name = f"?.{self._known.scope_prefix}{site.method[0].upper()}{site.method[1:]}"
        found = self._walker.linker.callees(frame.path, line, name)
        results = [
            self._walker.calls.invoke(own, model, [UNKNOWN, *site.arguments], frame, line) for model, own in found
        ]
        return joined(results) if results else None

    def _run_task(self, task: Closure, site: CallSite) -> None:
        """Its arguments may come as a list and a map, and the library may pass the task itself before them."""
        given, keywords = site.arguments, site.keywords
        if self._known.is_a("packed_job", site.method):
            given = list((keywords.get("args") or site.argument(0)).fields.values())
            keywords = {str(name): value for name, value in (keywords.get("kwargs") or site.argument(1)).fields.items()}
        if [parameter.name for parameter in task.node.parameters[:1]] == ["self"]:
            given = [UNKNOWN, *given]
        self._walker.calls.invoke(task, None, given, site.frame, site.node.line, keywords)
