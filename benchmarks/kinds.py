"""Fit the classifier of requests to `kinds.jsonl`, whose requests a model wrote and labelled.

It prints the accuracy in five-fold cross-validation, and on any further labelled requests, which are not fitted on.
"""

import argparse
import json
from collections import Counter
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_matrix
from scipy.special import log_softmax

from hybridflow.routing.kinds import KINDS, WEIGHTS_FILE, features, scale
from hybridflow.routing.speech import Utterance

EXAMPLES = Path(__file__).with_name("kinds.jsonl")
FOLDS = 5
LEAST_EXAMPLES = 3
PENALTY = 0.5
# Smaller weights are left out of the file.
LEAST_WEIGHT = 0.08

Example = tuple[set[str], int]


def read(listing: Path) -> list[Example]:
    rows = (json.loads(line) for line in listing.read_text().splitlines())
    return [(features(Utterance(row["prompt"])), KINDS.index(row["kind"])) for row in rows]


def table(examples: list[Example], names: list[str]) -> csr_matrix:
    """The first name is the empty one, which stands for the bias."""
    column = {name: position for position, name in enumerate(names)}
    cells = [(1.0, row, 0) for row in range(len(examples))]
    for row, (found, _) in enumerate(examples):
        cells += [(1 / scale(len(found)), row, column[name]) for name in sorted(found) if name in column]
    values, rows, columns = zip(*cells, strict=True)
    return csr_matrix((values, (rows, columns)), shape=(len(examples), len(names)))


def fit(examples: list[Example]) -> tuple[list[str], np.ndarray]:
    counts = Counter(name for found, _ in examples for name in found)
    names = ["", *sorted(name for name, count in counts.items() if count >= LEAST_EXAMPLES)]
    given, wanted = table(examples, names), np.eye(len(KINDS))[[kind for _, kind in examples]]

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        weights = flat.reshape(len(names), len(KINDS))
        logs = log_softmax(given @ weights, axis=1)
        slope = given.T @ (np.exp(logs) - wanted) + 2 * PENALTY * weights
        return -(wanted * logs).sum() + PENALTY * flat @ flat, slope.ravel()

    best = minimize(loss, np.zeros(len(names) * len(KINDS)), jac=True, method="L-BFGS-B")
    weights = best.x.reshape(len(names), len(KINDS)).round(2)
    return names, np.where(abs(weights) < LEAST_WEIGHT, 0.0, weights)


def right(examples: list[Example], names: list[str], weights: np.ndarray) -> int:
    return int(((table(examples, names) @ weights).argmax(axis=1) == [kind for _, kind in examples]).sum())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("others", type=Path, nargs="*", help="JSON lines with prompt and kind")
    given, examples = parser.parse_args(), read(EXAMPLES)
    correct = 0
    for fold in range(FOLDS):
        rest = [example for position, example in enumerate(examples) if position % FOLDS != fold]
        correct += right(examples[fold::FOLDS], *fit(rest))
    print(f"cross-validation: {correct / len(examples):.3f} of {len(examples)}")
    names, weights = fit(examples)
    for listing in given.others:
        others = read(listing)
        print(f"{listing.name}: {right(others, names, weights) / len(others):.3f} of {len(others)}")
    rows = {
        name: {kind: float(weight) for kind, weight in zip(KINDS, row, strict=True) if weight}
        for name, row in zip(names, weights, strict=True)
    }
    lines = ",\n".join(f"{json.dumps(name)}: {json.dumps(row)}" for name, row in rows.items() if row or not name)
    WEIGHTS_FILE.write_text(f'{{"fitted_by": "benchmarks/kinds.py", "weights": {{\n{lines}\n}}}}\n')


if __name__ == "__main__":
    main()
