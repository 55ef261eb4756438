"""Fitting a ranking network: a softmax over each question's candidates, with the evidence as the target."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch

from .examples import Example

Weights = dict[str, Any]

_BATCH = 32
_ABSENT = -1e4


@dataclass(frozen=True)
class Recipe:
    """`members` networks of `hidden` units are fitted side by side and averaged into one.

    `offset` names a signal that is added to the network's output. `thrift` is taken off the weight of a text's
    length, since a reader with a budget wants the most evidence for each character. An example of daily use
    counts `daily` times.
    """

    hidden: int = 12
    members: int = 4
    epochs: int = 14
    rate: float = 0.01
    decay: float = 0.0007
    linear_decay: float = 0.0008
    dropout: float = 0.1
    thrift: float = 0.7
    daily: float = 2.0
    offset: str | None = None


def _tensors(examples: Sequence[Example], names: list[str]) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
    """Signals, evidence and presence, padded to the same number of candidates and of places."""
    width = max(len(example.sizes) for example in examples)
    inputs = np.zeros((len(examples), width, len(names)), np.float32)
    evidence = np.zeros((len(examples), 6, width), bool)
    present = np.zeros((len(examples), width), bool)
    for row, example in enumerate(examples):
        count = len(example.sizes)
        for column, name in enumerate(names):
            inputs[row, :count, column] = example.signals[name]
        found = example.evidence[example.evidence.any(axis=1)][:6]
        evidence[row, : len(found), :count] = found
        present[row, :count] = True
    return torch.from_numpy(inputs), torch.from_numpy(evidence), torch.from_numpy(present)


def _loss(logits: torch.Tensor, evidence: torch.Tensor, present: torch.Tensor) -> torch.Tensor:
    """For each question: how badly each place loses to the candidates that are no evidence. Members are averaged."""
    rivals = logits.masked_fill((evidence.any(1) | ~present)[..., None], _ABSENT).logsumexp(1)
    peak = logits.detach().amax(1, keepdim=True)
    places = (evidence.float() @ (logits - peak).exp()).clamp(min=1e-20).log() + peak
    wanted = evidence.any(2)[..., None]
    lost = (torch.nn.functional.softplus(rivals[:, None] - places) * wanted).sum(1) / wanted.sum(1)
    # The second term keeps logits comparable between questions, so that a score reads as a probability.
    total = logits.masked_fill(~present[..., None], _ABSENT).logsumexp(1)
    return (lost + 0.01 * total**2).mean(1)


def fit(examples: Sequence[Example], names: list[str], recipe: Recipe) -> Weights:
    torch.manual_seed(0)
    examples = [example for example in examples if example.evidence.any()]
    inputs, evidence, present = _tensors(examples, names)
    offset = _tensors(examples, [recipe.offset])[0] if recipe.offset else torch.zeros(*present.shape, 1)
    sizes = Counter(example.family for example in examples)
    shares = torch.tensor([sizes[example.family] ** -0.4 for example in examples])
    shares *= torch.tensor([recipe.daily**example.daily for example in examples])
    shares /= shares.mean()
    members, units = recipe.members, recipe.hidden
    linear = torch.zeros(len(names), members, requires_grad=True)
    bias = torch.full((members,), -6.0, requires_grad=True)
    hidden = (0.1 * torch.randn(len(names), members * units)).requires_grad_()
    hidden_bias = torch.zeros(members * units, requires_grad=True)
    output = (0.2 * torch.randn(members, units)).requires_grad_()
    optimiser = torch.optim.Adam([linear, bias, hidden, hidden_bias, output], recipe.rate)
    steps = recipe.epochs * -(-len(examples) // _BATCH)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 2 * recipe.rate, total_steps=steps, pct_start=0.1)
    for _ in range(recipe.epochs):
        for batch in torch.randperm(len(examples)).split(_BATCH):
            width = int(present[batch].sum(1).max())
            kept = torch.nn.functional.dropout(torch.ones(len(batch), 1, len(names)), recipe.dropout)
            seen = inputs[batch, :width] * kept
            units_out = (seen @ hidden + hidden_bias).relu().unflatten(2, (members, units))
            logits = seen @ linear + bias + (units_out * output).sum(3) + offset[batch, :width]
            loss = (_loss(logits, evidence[batch, :, :width], present[batch, :width]) * shares[batch]).mean()
            penalty = recipe.decay * (hidden.square().sum() + output.square().sum())
            optimiser.zero_grad()
            (loss + (penalty + recipe.linear_decay * linear.square().sum()) / members).backward()
            optimiser.step()
            schedule.step()
    with torch.no_grad():
        alive = torch.cat([torch.tensor([True]), output.flatten().abs() > 0.01])
        table = torch.cat([linear.mean(1, keepdim=True), hidden], 1)[:, alive]
        if "text.length" in names:
            table[names.index("text.length"), 0] -= recipe.thrift
        return {
            "signals": {name: _rounded(row) for name, row in zip(names, table, strict=True)},
            "bias": _rounded(torch.cat([bias.mean(0, keepdim=True), hidden_bias])[alive]),
            "output": _rounded(output.flatten()[alive[1:]] / members),
        }


def _rounded(values: torch.Tensor) -> list[float]:
    return [round(value, 3) for value in values.tolist()]
