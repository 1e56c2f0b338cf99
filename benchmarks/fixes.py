"""Whether an agent reports a real fault before its fix, and no longer after it.

The fault counts as reported when a finding or its trace comes within two lines of its place. It is gone when no
finding of that rule is left in the same function.
"""

import argparse
import subprocess
import tempfile
from pathlib import Path

from scanners import audited

from hybridflow.agents.core.results import Finding
from hybridflow.config.agents import AgentName

NEAR = 2


def findings_at(clone: Path, commit: str, agent: AgentName) -> list[Finding]:
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["git", "clone", "--quiet", "--shared", "--no-checkout", clone, folder], check=True)
        subprocess.run(["git", "-C", folder, "checkout", "--quiet", commit], check=True)
        return audited(Path(folder), agent)[0]


def is_at(finding: Finding, place: str) -> bool:
    path, _, line = place.rpartition(":")
    return any(step.path == path and abs(step.line - int(line)) <= NEAR for step in (finding.evidence, *finding.trace))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("agent", choices=("security", "performance"))
    parser.add_argument("clone", type=Path)
    parser.add_argument("fix", help="the commit that fixed it")
    parser.add_argument("place", help="PATH:LINE at that commit's parent")
    arguments = parser.parse_args()
    before, after = (findings_at(arguments.clone, arguments.fix + step, arguments.agent) for step in ("^", ""))
    left = {(finding.rule, finding.path, finding.symbol) for finding in after}
    reported = [finding for finding in before if is_at(finding, arguments.place)]
    for finding in reported:
        state = "still there" if (finding.rule, finding.path, finding.symbol) in left else "gone"
        print(f"{finding.evidence.place} {finding.rule}, {state} after the fix: {finding.message}")
        print("".join(f"  {step.place}  {step.quote}\n" for step in finding.trace), end="")
    if not reported:
        raise SystemExit("Not reported before the fix.")


if __name__ == "__main__":
    main()
