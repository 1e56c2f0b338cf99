"""Fitting named weights to tasks whose answers are known."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_softmax

from hybridflow.config.weights import Model, weights_file

Weights = dict[str, float]
Bounds = Callable[[str], tuple[float | None, float | None]]


@dataclass
class Case:
    """One task: the files that its change touched, and the signals of every candidate."""

    group: str
    repository: str
    id: str
    changed: list[str]
    candidates: list[str]
    signals: dict[str, list[float]]
    # The first paths of other rankers, by their names.
    others: dict[str, list[str]]

    @staticmethod
    def columns(signals: Mapping[str, Mapping[Any, float]], candidates: list[Any]) -> dict[str, list[float]]:
        return {name: [round(signal.get(path, 0.0), 4) for path in candidates] for name, signal in signals.items()}

    @cached_property
    def answers(self) -> np.ndarray:
        return np.array([path in self.changed for path in self.candidates], dtype=float)

    def table(self, names: Iterable[str]) -> np.ndarray:
        return np.array([self.signals[name] for name in names]).T

    def ranked(self, weights: Weights) -> list[str]:
        totals = self.table(weights) @ np.array(list(weights.values())) if self.candidates else []
        return [path for _, path in sorted(zip(-np.round(totals, 4), self.candidates, strict=True))]


def collect(jobs: Mapping[str, Callable[[], list[Case]]], saved: Path | None, processes: int) -> list[Case]:
    """Run each job, unless the folder `saved` has its cases from an earlier run."""
    files = {name: saved / f"{name}.json" for name in jobs} if saved else {}
    known = {name: [Case(**c) for c in json.loads(file.read_text())] for name, file in files.items() if file.exists()}
    with ProcessPoolExecutor(processes) as pool:
        running = {name: pool.submit(job) for name, job in jobs.items() if name not in known}
        for name, future in running.items():
            known[name] = future.result()
            if saved:
                saved.mkdir(parents=True, exist_ok=True)
                files[name].write_text(json.dumps([asdict(case) for case in known[name]]))
    return [case for name in jobs for case in known[name]]


def fit(cases: Sequence[Case], worth: Mapping[str, float], bounds: Bounds, penalty: float, *, rivals: bool) -> Weights:
    """With `rivals` a task's candidates share one chance (a softmax). Without, each has its own (a logistic).

    `worth` says how much a task of each group counts, and `penalty` how much the squares of the weights cost.
    """
    cases = [case for case in cases if worth.get(case.group) and case.answers.any()]
    names = list(cases[0].signals)
    table = np.vstack([case.table(names) for case in cases])
    sizes = [len(case.candidates) for case in cases]
    ends = np.cumsum(sizes)[:-1]
    wanted = np.concatenate([case.answers / (case.answers.sum() if rivals else 1) for case in cases])
    counts = np.repeat([worth[case.group] for case in cases], sizes)

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        totals = table @ weights
        if rivals:
            logs = np.concatenate([log_softmax(part) for part in np.split(totals, ends)])
            chances, misses = np.exp(logs), -wanted * logs
        else:
            chances, misses = expit(totals), np.logaddexp(0, totals) - wanted * totals
        slope = table.T @ (counts * (chances - wanted)) + 2 * penalty * weights
        return counts @ misses + penalty * weights @ weights, slope

    best = minimize(loss, np.zeros(len(names)), jac=True, method="L-BFGS-B", bounds=[bounds(name) for name in names])
    return {name: round(float(weight), 2) + 0.0 for name, weight in zip(names, best.x, strict=True)}


def write_weights(model: Model, script: str, weights: Weights) -> None:
    weights_file(model).write_text(json.dumps({"fitted_by": script, "weights": weights}, indent=2) + "\n")
