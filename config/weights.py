"""Weights that the scripts in `benchmarks/` fit, by the names of their signals."""

import json
from functools import cache
from pathlib import Path
from typing import Literal

Model = Literal["search", "symbol", "plan", "change", "suspect"]


def weights_file(model: Model) -> Path:
    return Path(__file__).with_name(f"{model}-weights.json")


@cache
def load_weights(model: Model) -> dict[str, float]:
    return json.loads(weights_file(model).read_bytes())["weights"]
