"""The small fitted networks that turn signals into a score. The scripts in benchmarks/ write their weights."""

import json
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from .keywords import Floats

FOLDER = Path(__file__).parent / "data"


class Network:
    """A linear part plus one hidden layer of rectified units, which lets the blend follow the question and the text."""

    def __init__(self, weights: Mapping[str, Any]) -> None:
        self.names: list[str] = list(weights["signals"])
        table = np.array(list(weights["signals"].values()))
        self._linear, self._hidden = table[:, 0], table[:, 1:]
        self._bias, self._hidden_bias = weights["bias"][0], np.array(weights["bias"][1:])
        self._output = np.array(weights["output"])

    def inputs(self, signals: Mapping[str, Floats]) -> Floats:
        if missing := [name for name in self.names if name not in signals]:
            raise KeyError(f"the network was fitted to signals that are gone ({', '.join(missing)}); fit it again")
        return np.stack([signals[name] for name in self.names], axis=1)

    def logits(self, inputs: Floats) -> Floats:
        hidden = np.maximum(inputs @ self._hidden + self._hidden_bias, 0)
        return inputs @ self._linear + self._bias + hidden @ self._output

    def chance(self, signals: Mapping[str, float]) -> float:
        """For one case, the probability that its logit stands for."""
        return float(1 + np.tanh(self.logits(np.array([signals[name] for name in self.names], float)) / 2)) / 2

    def parts(self, inputs: Floats, typical: Floats) -> dict[str, float]:
        """One candidate's logit, split exactly: `base` is a typical candidate's, and each group adds to it."""
        start, end = (point @ self._hidden + self._hidden_bias for point in (typical, inputs))
        moved = np.where(np.abs(end - start) > 1e-12, end - start, 1)
        slopes = self._linear + self._hidden @ (self._output * (np.maximum(end, 0) - np.maximum(start, 0)) / moved)
        parts = {"base": float(self.logits(typical))}
        for name, part in zip(self.names, slopes * (inputs - typical), strict=True):
            group = name.partition(".")[0]
            parts[group] = parts.get(group, 0.0) + float(part)
        return parts


@cache
def network(name: str) -> Network:
    return Network(json.loads((FOLDER / f"{name}.json").read_bytes()))
