"""The linear models whose weights ship in upkeep/data. benchmarks/linear_fit.py writes them."""

import json
from collections.abc import Mapping
from functools import cache
from math import exp, log
from pathlib import Path
from typing import Any

from ...embeddings.encoder import Vectors

Signals = Mapping[str, float]


@cache
def shipped(name: str) -> dict[str, Any]:
    return json.loads((Path(__file__).parents[1] / "data" / f"{name}.json").read_bytes())


def log_odds(name: str, signals: Signals, vector: Vectors, model: str) -> float:
    """The vector counts only if it is from the model that the weights were fitted on."""
    fitted = shipped(name)
    own = model == fitted["model"]
    weights = fitted["signals" if own else "any model"]
    odds = sum(weight * (1 if signal == "bias" else signals[signal]) for signal, weight in weights.items())
    return odds + (float(vector @ fitted["vector"]) if own else 0)


def chance(odds: float) -> float:
    return 1 / (1 + exp(-odds))


def odds_of(chance: float, least: float = 1e-3) -> float:
    chance = min(max(chance, least), 1 - least)
    return log(chance / (1 - chance))
