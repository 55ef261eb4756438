"""The linear models whose weights ship with memsearch. benchmarks/fit.py writes them."""

import json
from collections.abc import Mapping
from functools import cache
from math import exp
from pathlib import Path
from typing import Any

Signals = Mapping[str, float]


@cache
def shipped(name: str) -> dict[str, Any]:
    return json.loads((Path(__file__).parents[1] / "data" / f"{name}.json").read_bytes())


def log_odds(weights: Signals, signals: Signals) -> float:
    """`weights` has `bias`, and a weight for each signal."""
    return sum(weight * (1 if name == "bias" else signals[name]) for name, weight in weights.items())


def chance(odds: float) -> float:
    return 1 / (1 + exp(-odds))
