"""Fitting the two logistic models of retrieval/relevance.py: the gate, and the chance of a follow-up."""

from collections.abc import Sequence

import numpy as np
from sklearn.linear_model import LogisticRegression

from agent_memsearch.retrieval.network import Network

from .examples import Example
from .training import Weights

SILENT = 0.87
"""The share of everyday messages that need no memory for which the gate is set to stay shut."""
_QUIZ_WEIGHT = 0.8


def _logistic(
    signals: list[dict[str, np.ndarray]], labels: np.ndarray, shares: np.ndarray | None = None
) -> tuple[Weights, np.ndarray]:
    """The weights, and the logit that they give each case."""
    names = sorted(signals[0])
    inputs = np.array([[each[name][0] for name in names] for each in signals])
    model = LogisticRegression(C=4, max_iter=2000).fit(inputs, labels, shares)
    rows = {name: [round(float(weight), 3)] for name, weight in zip(names, model.coef_[0], strict=True)}
    weights = {"signals": rows, "bias": [round(float(model.intercept_[0]), 3)], "output": []}
    return weights, model.decision_function(inputs)


def _can_be_found(example: Example, ranker: Network) -> bool:
    return bool(example.evidence[:, np.argsort(-example.logits(ranker))[:20]].any())


def fit_gate(own: list[Example], second: list[Example], ranker: Network) -> Weights:
    """Of the `second` model's examples it takes the tiny workspaces, where a model's habits show most."""
    examples = [example for example in own if example.kind != "cue"] + [example for example in second if example.tiny]
    idle = {example.workspace for example in examples if not example.answerable}
    # A question whose evidence this model can't find at all, such as one in a language it lacks, teaches nothing.
    examples = [e for e in examples if e.workspace in idle and (not e.answerable or _can_be_found(e, ranker))]
    signals = [example.gate_signals(ranker) for example in examples]
    answerable, daily, tiny = np.array([(e.answerable, e.daily, e.tiny) for e in examples]).T
    # In a workspace of a few lines, a block that doesn't help is all that its new owner sees.
    weights, logits = _logistic(signals, answerable, np.where(daily | (tiny & ~answerable), 1, _QUIZ_WEIGHT))
    cut = np.quantile(logits[daily & ~answerable], SILENT)
    return weights | {"bias": [round(weights["bias"][0] - float(cut), 3)]}


def fit_follow_up(examples: Sequence[Example]) -> Weights:
    examples = [example for example in examples if example.daily and not example.cued and example.kind != "cue"]
    return _logistic([example.alone for example in examples], np.array([e.kind == "followup" for e in examples]))[0]
