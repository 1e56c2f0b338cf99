"""Commands: steps that are taken in the same order again and again, and skills that go together."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import combinations

from ...config.wording import code, listed
from .events import Place, Session
from .patterns import REPEATS, Pattern, slug
from .steps import Step, steps_of
from .texts import fenced

_SHORTEST, _LONGEST = 3, 8
# Everybody does these all day, in any order.
_EVERYDAY = {"test", "install", "commit", "git push", "git pull", "git fetch", "git checkout", "git switch"}
_CHECKS = {"lint", "format", "typecheck", "test", "build"}
_MOST_SKILLS = 12

Documents = Callable[[], Iterable[tuple[str, str]]]


def find(sessions: list[Session], documents: Documents) -> Iterator[Pattern]:
    taken = [steps_of(session) for session in sessions]
    together = _combinations(taken)
    for runs in _repeated(taken):
        pattern, names = _of_steps(runs), [step.name for step in runs[0]]
        pattern.reasons["repeated_sequence"] = f"{' > '.join(names)} was done {len(runs)} times."
        skills = [name for name in names if name.startswith("/")]
        if len(skills) > 1:
            pattern.reasons["skill_combination"] = f"{listed(map(code, skills))} are used together."
            together = {group: found for group, found in together.items() if not set(group) <= set(skills)}
        yield _with_documentation(pattern, documents)
    for group, runs in together.items():
        pattern = _of_steps(runs)
        pattern.reasons["skill_combination"] = f"{listed(map(code, group))} were used together in {len(runs)} sessions."
        yield _with_documentation(pattern, documents)


def _repeated(taken: list[list[Step]]) -> Iterator[list[list[Step]]]:
    """The sequence that accounts for most steps comes first, and no step counts for two."""
    starts: defaultdict[tuple[str, ...], list[tuple[int, int]]] = defaultdict(list)
    for number, steps in enumerate(taken):
        for at in range(len(steps)):
            names = tuple(step.name for step in steps[at : at + _LONGEST])
            for length in range(2, len(names) + 1):
                if names[length - 1] in names[: length - 1]:
                    break
                if _is_worth_a_command(names[:length]):
                    starts[names[:length]].append((number, at))
    used: set[tuple[int, int]] = set()
    found: list[set[str]] = []
    totals = Counter(step.name for steps in taken for step in steps)
    # Common steps line up by chance, so a sequence has to account for most uses of its rarest step.
    often = [
        names
        for names, at in starts.items()
        if len(at) >= REPEATS and 2 * len(at) > min(map(totals.__getitem__, names))
    ]
    for names in sorted(often, key=lambda names: (-len(names) * len(starts[names]), starts[names][0])):
        free = [
            (session, at)
            for session, at in starts[names]
            if used.isdisjoint((session, at + offset) for offset in range(len(names)))
        ]
        # One that holds all of an earlier one, or is part of it, is the same habit.
        if len(free) >= REPEATS and not any(earlier <= set(names) or set(names) <= earlier for earlier in found):
            used.update((session, at + offset) for session, at in free for offset in range(len(names)))
            found.append(set(names))
            yield [taken[session][at : at + len(names)] for session, at in free]


def _is_worth_a_command(names: tuple[str, ...]) -> bool:
    is_long = len(names) >= _SHORTEST or all(name.startswith("/") for name in names)
    return is_long and not _EVERYDAY.issuperset(names)


def _combinations(taken: list[list[Step]]) -> dict[tuple[str, ...], list[list[Step]]]:
    """Pairs of skills that share most of the sessions in which either is used."""
    skills = [{step.name: step for step in steps if step.name.startswith("/")} for steps in taken]
    alone = Counter(name for used in skills for name in used)
    pairs: defaultdict[tuple[str, ...], list[list[Step]]] = defaultdict(list)
    for used in skills:
        for pair in combinations(list(used.values())[:_MOST_SKILLS], 2):
            pairs[tuple(sorted(step.name for step in pair))].append(list(pair))
    return {
        names: runs
        for names, runs in pairs.items()
        if len(runs) >= REPEATS and all(2 * len(runs) > alone[name] for name in names)
    }


def _of_steps(runs: list[list[Step]]) -> Pattern:
    names = [step.name for step in runs[0]]
    ways = [Counter(step.text for run in runs for step in run if step.name == name) for name in names]
    usual = [way.most_common(1)[0][0] for way in ways]
    lines: list[str] = []
    for number, (step, text, way) in enumerate(zip(runs[0], usual, ways, strict=True), start=1):
        if step.event.kind == "shell":
            varies = " Its arguments varied: fit them to the change at hand." if 2 * way[text] <= len(runs) else ""
            block = "\n".join(f"   {line}" for line in fenced(text, "sh").split("\n"))
            lines.append(f"{number}. {step.name.capitalize()}.{varies}\n\n{block}\n")
        else:
            lines.append(f"{number}. {f'Run {code(text)}' if step.event.kind == 'skill' else text.capitalize()}.")
    return Pattern(
        "command",
        _name(names),
        listed(names, _LONGEST),
        occurrences=[(run[0].event.place, " > ".join(step.text for step in run)) for run in runs],
        benefits=[
            f"One command stands for {len(names)} steps, which were taken {len(names) * len(runs)} times in all.",
            "The order is fixed, and a step that fails stops the rest.",
        ],
        sections={
            "Steps": "Take these in order. Stop at the first that fails, and report its output.\n\n" + "\n".join(lines)
        },
        parts=tuple(usual),
        identity=" ".join(sorted(names)),
    )


def _name(names: list[str]) -> str:
    if len(_CHECKS.intersection(names)) > 1 and {"deploy", "publish"}.intersection(names):
        return "ci-pipeline"
    return (
        "run-checks"
        if _CHECKS.issuperset(names)
        else slug(*(name.removeprefix("git ") for name in names[:4])) or "workflow"
    )


def _with_documentation(pattern: Pattern, documents: Documents) -> Pattern:
    """A document describes the process when it has its commands in their order."""
    for path, text in documents():
        at, first = 0, None
        for part in pattern.parts:
            if (at := text.find(" ".join(part.split()[:3]), at)) < 0:
                break
            first = at if first is None else first
        else:
            line = text.count("\n", 0, first) + 1
            pattern.reasons["documented_process"] = f"{code(f'{path}:{line}')} describes it, and it is done by hand."
            pattern.occurrences.append((Place(path, line), text.split("\n")[line - 1]))
            pattern.sections["See also"] = code(path)
            break
    return pattern
