"""The score of Security, Bandit and ruff on the OWASP Benchmark for Python.

A case counts as reported when its file has a finding whose CWE is in the family of the case's. The score is the mean,
over the categories, of the true-positive rate less the false-positive rate.
"""

import argparse
import csv
import time
from collections import defaultdict
from pathlib import Path

from scanners import SCANNERS, Alarm

FAMILIES = {
    22: {23, 36, 73},
    78: {77, 88},
    79: {80},
    94: {95, 96},
    328: {327, 916},
    330: {338},
    611: {776, 827},
    643: {91},
}
Case = tuple[str, bool, int]


def cases(clone: Path) -> dict[str, list[Case]]:
    by_category: defaultdict[str, list[Case]] = defaultdict(list)
    with next(clone.glob("expectedresults*.csv")).open() as table:
        for name, category, is_real, cwe in (row[:4] for row in csv.reader(table) if not row[0].startswith("#")):
            by_category[category].append((name, is_real == "true", int(cwe)))
    return by_category


def rates(labelled: list[Case], alarms: list[Alarm]) -> tuple[float, float]:
    """The true-positive and the false-positive rate."""
    raised = {(Path(alarm.path).stem, alarm.cwe) for alarm in alarms}
    reported: dict[bool, list[bool]] = {True: [], False: []}
    for name, is_real, cwe in labelled:
        reported[is_real].append(any((name, weakness) in raised for weakness in {cwe, *FAMILIES.get(cwe, ())}))
    return sum(reported[True]) / len(reported[True]), sum(reported[False]) / len(reported[False])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clone", type=Path, help="a clone of OWASP-Benchmark/BenchmarkPython")
    parser.add_argument("--only", choices=SCANNERS)
    arguments = parser.parse_args()
    labelled = cases(arguments.clone)
    for name in [arguments.only] if arguments.only else SCANNERS:
        started = time.monotonic()
        alarms = SCANNERS[name](arguments.clone)
        measured = {category: rates(own, alarms) for category, own in sorted(labelled.items())}
        score = 100 * sum(true - false for true, false in measured.values()) / len(measured)
        print(f"{name}: {score:+.1f} in {time.monotonic() - started:.1f} s")
        for category, (true, false) in measured.items():
            print(f"  {category:16} true {true:4.0%}  false {false:4.0%}")


if __name__ == "__main__":
    main()
