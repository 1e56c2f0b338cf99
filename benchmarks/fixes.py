"""How many real faults are reported before their fix, and no longer after it.

    python benchmarks/fixes.py LABELS CLONES --part working

A fault is reported when, at the fix's parent, a finding of its kind or a step of that finding's trace is within ten
lines of one of its places. It is gone when the same function has fewer findings of that rule at the fix. CLONES holds
a clone of each repository, named like it without its owner.
"""

import argparse
import json
import subprocess
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

from scanners import audited

from hybridflow.agents.core.results import Finding

NEAR = 10
_ACCESS = ("missing-ownership-check", "missing-authorization")
_MARKUP = ("cross-site-scripting", "raw-html")
_QUERIES = ("lazy-relation", "defeated-prefetch", "query-in-loop", "repeated-query", "write-in-loop")
# Any other kind is the id of its rule.
_RULES = {
    **dict.fromkeys(("ownership", "authorisation"), _ACCESS),
    **dict.fromkeys(("xss-stored", "xss-reflected"), _MARKUP),
    **dict.fromkeys(("n+1-lazy-relation", "query-in-loop", "query-in-serializer"), _QUERIES),
    "sql-injection": ("sql-injection", "sql-quoted-value"),
    "ssrf": ("server-side-request-forgery",),
    "deserialisation": ("unsafe-deserialisation",),
}

Case = dict[str, Any]


def findings_at(clone: Path, commit: str, case: Case) -> list[Finding]:
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["git", "clone", "--quiet", "--shared", "--no-checkout", clone, folder], check=True)
        subprocess.run(["git", "-C", folder, "checkout", "--quiet", commit], check=True)
        found = audited(Path(folder, case["subfolder"] or ""), case["agent"])[0]
    return [finding for finding in found if finding.rule in _RULES.get(case["kind"], (case["kind"],))]


def is_near(finding: Finding, case: Case) -> bool:
    return any(
        Path(case["subfolder"] or "", step.path) == Path(path) and abs(step.line - line) <= NEAR
        for step in (finding.evidence, *finding.trace)
        for path, line in case["places"]
    )


def outcome(clone: Path, case: Case) -> str:
    before = findings_at(clone, case["fix"] + "^", case)
    if not (reported := [finding for finding in before if is_near(finding, case)]):
        return "missed"
    gone = Counter(map(_home, before)) - Counter(map(_home, findings_at(clone, case["fix"], case)))
    return "found" if any(gone[_home(finding)] for finding in reported) else "still reported"


def _home(finding: Finding) -> tuple[str, str, str | None]:
    return finding.rule, finding.path, finding.symbol


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("labels", type=Path)
    parser.add_argument("clones", type=Path)
    parser.add_argument("--part", help="only the cases of this part")
    given = parser.parse_args()
    outcomes = Counter[tuple[str, str]]()
    for case in map(json.loads, given.labels.read_text().splitlines()):
        if given.part in (None, case.get("part")):
            result = outcome(given.clones / case["repo"].rpartition("/")[2], case)
            outcomes[case["agent"], result] += 1
            print(case["repo"], case["fix"], case["kind"], result, flush=True)
    for (agent, result), count in sorted(outcomes.items()):
        print(f"{agent}: {count} {result}")


if __name__ == "__main__":
    main()
