"""How much an agent reports on healthy repositories, and a random sample of it to read.

Lines are those of the source files that an audit reads. For Security, Bandit and ruff are counted on the Python files
among those.
"""

import argparse
import random
from pathlib import Path

from scanners import audited, bandit, ruff

from hybridflow.agents.core.findings import folded
from hybridflow.agents.core.results import Finding


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("agent", choices=("security", "performance", "pattern"))
    parser.add_argument("clones", type=Path, nargs="+")
    parser.add_argument("--sample", type=int, default=40)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    everything: list[tuple[str, Finding]] = []
    for clone in arguments.clones:
        findings, lines = audited(clone, arguments.agent)
        findings = folded(findings)
        everything += [(clone.name, finding) for finding in findings]
        rates = [rate("hybridflow", len(findings), sum(lines.values()))]
        python = {path: count for path, count in lines.items() if path.endswith(".py")}
        if python and arguments.agent == "security":
            for peer in bandit, ruff:
                alarms = sum(alarm.path in python for alarm in peer(clone))
                rates.append(rate(peer.__name__, alarms, sum(python.values())))
        print(f"{clone.name}: {'; '.join(rates)}")
    for name, finding in random.Random(arguments.seed).sample(everything, min(arguments.sample, len(everything))):
        print(f"{name} {finding.evidence.place} {finding.rule}: {finding.message}")
        for step in finding.trace:
            print(f"    {step.place} {step.quote}")
        print(f"    {finding.fix}")


def rate(scanner: str, findings: int, lines: int) -> str:
    return f"{scanner} {findings} in {lines:,} lines, {1000 * findings / lines:.2f} per 1,000"


if __name__ == "__main__":
    main()
