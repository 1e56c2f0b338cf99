"""What moving an agent's work into skills would take, and what it would save."""

import math
import re
from collections import Counter

from ...config.wording import code, counted, listed, tokens_in
from .judging import Judged, in_words
from .passages import Passage
from .results import Separation
from .tools import Kind

# What stays in the context: a skill's header with the line that invokes it, and the line that runs a script.
SKILL_TOKENS, SCRIPT_TOKENS = 40, 12
_ENDINGS: dict[Kind, str] = {
    "file_operations": "files",
    "data_processing": "data",
    "api_calls": "api",
    "system_operations": "shell",
}


def operations(judged: Judged) -> set[str]:
    return {use.operation for use in judged.work if use.operation}


def separation(judged: Judged, agents_doing: Counter[str]) -> Separation:
    """A block of code becomes a script, which is run and not read. Prose moves into the skill as it is."""
    groups = _groups(judged)
    moved = [passage for group in groups.values() for passage in group]
    current = tokens_in(judged.agent.head + judged.agent.body)
    gross = sum(tokens_in(passage.text) for passage in moved)
    kept = sum(
        min(tokens_in(passage.text), math.inf if passage.language is None else SCRIPT_TOKENS) for passage in moved
    )
    in_skills = int(kept) + SKILL_TOKENS * len(groups)
    own = operations(judged)
    shared = sorted(operation for operation in own if agents_doing[operation] > 1)
    net, scripts = gross - in_skills, sum(passage.language is not None for passage in moved)
    benefits = [
        f"About {gross:,} fewer tokens in the agent ({gross / current:.0%}), "
        + (f"or {net:,} with its new skills loaded." if net > 0 else "but none fewer with its new skills loaded."),
    ]
    if scripts:
        benefits.append(f"{counted(scripts, 'block')} of commands could be tested without a model.")
    if shared:
        benefits.append(f"Other agents also use {listed(map(code, shared))}, and could share the skills.")
    return Separation(
        agent_name=judged.agent.scoped_name,
        file=judged.agent.path,
        current_agent_size=current,
        execution_logic_size=gross,
        projected_agent_size=current - gross,
        new_skills_created=len(groups),
        skills=[_skill(judged, kind) for kind in groups],
        skills_total_size=in_skills,
        context_reduction=net,
        reduction_percentage=round(net / current, 2),
        reusability_score=round(len(shared) / len(own), 2) if own else 0.0,
        benefits=benefits if moved else ["With fewer tools it has to delegate. No text moves."],
    )


def migration(judged: Judged) -> list[str]:
    groups, name = _groups(judged), code(judged.agent.scoped_name)
    executing = listed(map(code, judged.usage.execution_tools), 8)
    if not groups:
        return [
            f"Find out from past runs what {name} does with {executing}. Its text does not say.",
            "Write a skill for each kind of that work, with a script for what needs no judgement, and test it alone.",
            f"Have {name} invoke the skills, and take {executing} out of `tools`.",
            f"Give {name} a real task, and run `hybridflow check-agents` again.",
        ]
    lines = listed(map(str, sorted({use.line for use in judged.work})), 8)
    blocks = [str(passage.line) for group in groups.values() for passage in group if passage.language is not None]
    starts = {kind: listed((str(passage.line) for passage in group), 6) for kind, group in groups.items()}
    return [
        f"Read the work in {code(judged.agent.path)}, at line {lines}.",
        "Group its passages: " + "; ".join(f"{in_words(kind)} from line {at}" for kind, at in starts.items()) + ".",
        f"Create {listed(code(f'skills/{_skill(judged, kind)}/SKILL.md') for kind in groups)}.",
        f"Move the commands from line {listed(blocks, 6)} into their skills' `scripts/`, and the prose into `SKILL.md`."
        if blocks
        else "Move each passage into its skill, as a script where it needs no judgement.",
        f"Invoke the skill where each passage stood. Give {name} `Skill`, and of {executing} only what it still needs.",
        "Test each skill alone, on one input that works and one that fails.",
        f"Give {name} a real task, and run `hybridflow check-agents` again.",
    ]


def _groups(judged: Judged) -> dict[Kind, list[Passage]]:
    """A passage moves whole, with the kind of work that it does most."""
    kinds: dict[int, Counter[Kind]] = {}
    for use in judged.work:
        kinds.setdefault(use.passage.line, Counter()).update([use.kind] if use.kind else [])
    groups: dict[Kind, list[Passage]] = {}
    for line, passage in {use.passage.line: use.passage for use in judged.work}.items():
        groups.setdefault(kinds[line].most_common(1)[0][0], []).append(passage)
    return groups


def _skill(judged: Judged, kind: Kind) -> str:
    return f"{re.sub(r'[^a-z0-9]+', '-', judged.agent.name.lower()).strip('-') or 'agent'}-{_ENDINGS[kind]}"
