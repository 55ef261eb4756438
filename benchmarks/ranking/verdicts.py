"""Fitting the two logistic models of retrieval/relevance.py: the gate, and the chance of a follow-up."""

from collections.abc import Sequence

import numpy as np
from sklearn.linear_model import LogisticRegression

from agent_memsearch.retrieval.network import Network

from .examples import Example
from .training import Weights

SILENT, SILENT_BY_KEYWORDS = 0.8, 0.6
"""The share of everyday messages that need no memory for which the gate is set to stay shut."""
_LESSER_WEIGHT = 0.3


def _logistic(
    signals: list[dict[str, np.ndarray]], labels: np.ndarray, counted: np.ndarray, refused: float | None = None
) -> Weights:
    """With `refused`, the bias is set so that this share of the false cases that are `counted` gets a negative logit.

    Cases that aren't `counted` weigh less.
    """
    names = sorted(signals[0])
    inputs = np.array([[each[name][0] for name in names] for each in signals])
    model = LogisticRegression(C=4, max_iter=2000).fit(inputs, labels, np.where(counted, 1, _LESSER_WEIGHT))
    cut = np.quantile(model.decision_function(inputs)[counted & ~labels], refused) if refused else 0
    weights = {name: [round(float(weight), 3)] for name, weight in zip(names, model.coef_[0], strict=True)}
    return {"signals": weights, "bias": [round(float(model.intercept_[0] - cut), 3)], "output": []}


def _can_be_found(example: Example, ranker: Network) -> bool:
    return bool(example.evidence[:, np.argsort(-example.logits(ranker))[:20]].any())


def fit_gate(own: list[Example], second: list[Example], ranker: Network) -> Weights:
    """Of the `second` model's examples it takes the tiny workspaces, where a model's habits show most."""
    examples = own + [example for example in second if example.tiny]
    idle = {example.workspace for example in examples if not example.answerable}
    # A question whose evidence this model can't find at all, such as one in a language it lacks, teaches nothing.
    examples = [e for e in examples if e.workspace in idle and (not e.answerable or _can_be_found(e, ranker))]
    signals = [example.gate_signals(ranker) for example in examples]
    answerable, daily = np.array([(example.answerable, example.daily) for example in examples]).T
    return _logistic(signals, answerable, daily, SILENT if "meaning.z" in signals[0] else SILENT_BY_KEYWORDS)


def fit_follow_up(examples: Sequence[Example]) -> Weights:
    examples = [example for example in examples if example.daily]
    follows, daily = np.array([(example.kind == "followup", example.daily) for example in examples]).T
    return _logistic([example.alone for example in examples], follows, daily)
