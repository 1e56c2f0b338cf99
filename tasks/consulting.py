"""The tasks that ask a model. Its one deadline is in the run's allowance, so they have no timeout of their own."""

from prefect import task
from prefect.cache_policies import NO_CACHE
from prefect.logging import get_run_logger

from ..agents.audit.results import Audit
from ..agents.model import agents, concluding, reviewing
from ..agents.model.consultant import Consultant
from ..agents.results import Brief, Consensus
from ..agents.runner import Outcome
from ..config.templates import AgentName, Templates
from ..reports.findings import usage_line
from .job import Job
from .waiting import interruptibly


@task(name="consult", task_run_name="{agent} with the model", cache_policy=NO_CACHE, persist_result=False)
def consult(agent: AgentName, job: Job, consultant: Consultant) -> Outcome:
    given = agent, job.template(agent), job.request, job.outcomes[agent], consultant
    return _logged(interruptibly(lambda: agents.consult(*given)))


@task(name="reconsider", task_run_name="{agent} hears the others", cache_policy=NO_CACHE, persist_result=False)
def reconsider(agent: AgentName, job: Job, consultant: Consultant, consensus: Consensus | None) -> Outcome:
    given = agent, job.template(agent), job.request.prompt, concluding.conflicts(consensus, agent), job.outcomes[agent]
    return _logged(interruptibly(lambda: concluding.reconsider(*given, consultant)))


@task(name="answer", task_run_name="write the answer", cache_policy=NO_CACHE, persist_result=False)
def write_answer(brief: Brief, consultant: Consultant) -> Brief:
    answered = interruptibly(lambda: concluding.with_answer(brief, consultant))
    get_run_logger().info("%s", usage_line(answered.model))
    return answered


@task(name="review", task_run_name="review with the model", cache_policy=NO_CACHE, persist_result=False)
def review(audit: Audit, consultant: Consultant) -> Audit:
    result = interruptibly(lambda: reviewing.review(audit, Templates.load(consultant.codebase.root), consultant))
    get_run_logger().info("%s", usage_line(result.model))
    return result


def _logged(outcome: Outcome) -> Outcome:
    get_run_logger().info("%s", outcome.run.model_dump_json(exclude_defaults=True))
    return outcome
