"""Fitting and saving the weights that upkeep/classifying/linear.py reads."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

DATA = Path(__file__).parents[1] / "upkeep" / "data"

Weights = dict[str, float]


@dataclass(frozen=True)
class Row:
    """`target` is from 0 to 1."""

    signals: Mapping[str, float]
    vector: np.ndarray
    target: float
    weight: float = 1.0


def fit(
    rows: Sequence[Row], inverse_penalty: float, vector_scale: float, scales: Mapping[str, float] | None = None
) -> tuple[Weights, np.ndarray]:
    """Weights for the signals, with `bias`, and for the vector. A small scale holds its weight back."""
    names = list(rows[0].signals)
    signals = np.array([[row.signals[name] for name in names] for row in rows], float)
    vectors = np.array([row.vector for row in rows])
    centre = vectors.mean(axis=0)
    spread = np.linalg.norm(vectors - centre, axis=1).mean()
    scale = np.array([*((scales or {}).get(name, 1) for name in names), *[vector_scale / spread] * len(centre)])
    inputs = np.hstack([signals, vectors - centre]) * scale
    target, weight = np.array([(row.target, row.weight) for row in rows], float).T
    model = LogisticRegression(C=inverse_penalty, max_iter=1000)
    model.fit(np.vstack([inputs, inputs]), np.repeat([1, 0], len(rows)), np.r_[weight * target, weight * (1 - target)])
    of_signals, of_vector = np.split(model.coef_[0] * scale, [len(names)])
    bias = np.ravel(model.intercept_)[0] - centre @ of_vector
    return {"bias": bias, **dict(zip(names, of_signals, strict=True))}, of_vector


def save(name: str, model: str, any_model: Weights, signals: Weights, vector: np.ndarray) -> None:
    any_model, signals = ({key: round(float(value), 3) for key, value in each.items()} for each in (any_model, signals))
    head = json.dumps({"any model": any_model, "model": model, "signals": signals}, indent=1).removesuffix("\n}")
    (DATA / f"{name}.json").write_text(f'{head},\n "vector": {json.dumps([float(f"{v:.4g}") for v in vector])}\n}}\n')
