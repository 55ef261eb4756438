"""Fit the networks in retrieval/data, or measure them on workspaces that the fit never saw.

    python benchmarks/fit.py ranking|relevance|reranking|ablate --work DIR SET...

A SET is a folder with workspace/, questions.jsonl and perhaps unanswerable.txt. Never pass a test set. Fit `ranking`
first: the other two build on it. Signals are kept in DIR; pass --fresh when they or the ranking weights change.
"""

import argparse
import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from ranking.examples import KEYWORDS_ONLY, Example, examples_of
from ranking.training import Recipe, Weights, fit
from sklearn.linear_model import LogisticRegression

from agent_memsearch.retrieval.network import Network
from agent_memsearch.workspace.settings import DEFAULT_MODEL

DATA = Path(__file__).parents[1] / "retrieval" / "data"
# Fitting on two models' signals keeps the weights from leaning on one model's habits.
SECOND_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
FOLDS = 3
ANSWERED, ANSWERED_BY_KEYWORDS = 0.97, 0.9
"""The share of answerable questions that the relevance gate is set to let through."""
RERANKING = Recipe(
    hidden=0, members=1, dropout=0, thrift=0, linear_decay=0.004, rate=0.02, offset="reranker.first_stage"
)
ABLATED = ("keywords", "meaning", "whitened", "neighbours", "file", "time", "currency", "text", "question")


def save(name: str, weights: Weights) -> None:
    rows = ",\n".join(f"  {json.dumps(signal)}: {json.dumps(row)}" for signal, row in weights["signals"].items())
    ends = f'"bias": {json.dumps(weights["bias"])},\n"output": {json.dumps(weights["output"])}'
    (DATA / f"{name}.json").write_text(f'{{"signals": {{\n{rows}\n}},\n{ends}}}\n')


def names_in(examples: Sequence[Example], without: tuple[str, ...] = ()) -> list[str]:
    return sorted({name for example in examples for name in example.signals if not name.startswith(without)})


def folds_of(examples: Sequence[Example]) -> list[set[str]]:
    """Whole workspaces are held out, each with its tiny form."""
    names = sorted({example.workspace for example in examples if not example.tiny})
    return [set(names[fold::FOLDS]) for fold in range(FOLDS)]


def report(label: str, figures: dict[str, list[tuple[float, ...]]]) -> None:
    cells = (
        f"{name} " + " ".join(f"{value:.3f}" for value in np.mean(rows, 0)) for name, rows in sorted(figures.items())
    )
    print(f"{label:24}", " | ".join(cells), flush=True)


def held_out_recall(label: str, examples: list[Example], names: list[str], recipe: Recipe) -> None:
    """Print recall@4k and recall@1k for each family of sets."""
    figures = defaultdict(list)
    for fold in folds_of(examples):
        network = Network(fit([example for example in examples if example.workspace not in fold], names, recipe))
        for example in examples:
            if example.workspace in fold and example.answerable and not example.tiny:
                logits = network.logits(network.inputs(example.signals)) + example.signals.get(recipe.offset or "", 0)
                figures[example.family].append((example.recall(logits, 4000), example.recall(logits, 1000)))
    report(label, figures)


def fit_gate(examples: Sequence[Example]) -> Weights:
    # A question whose evidence this model can't find at all, such as one in a language it lacks, teaches nothing.
    examples = [example for example in examples if not example.answerable or example.found]
    names = sorted({name for example in examples for name in example.relevance})
    inputs = np.array([[example.relevance.get(name, [0])[0] for name in names] for example in examples])
    labels = np.array([example.answerable for example in examples])
    model = LogisticRegression(C=4, max_iter=2000).fit(inputs, labels)
    answered = ANSWERED if "meaning.z" in names else ANSWERED_BY_KEYWORDS
    cut = np.quantile(model.decision_function(inputs)[labels], 1 - answered)
    weights = {name: [round(float(weight), 3)] for name, weight in zip(names, model.coef_[0], strict=True)}
    return {"signals": weights, "bias": [round(float(model.intercept_[0] - cut), 3)], "output": []}


def held_out_silence(label: str, examples: list[Example], training: list[Example]) -> None:
    """Print the share of answerable questions that get context, and of the others that get none."""
    figures = {}
    for name in sorted({example.workspace for example in examples}):
        gate = Network(fit_gate([example for example in training if example.workspace != name]))
        for tiny in (False, True):
            held = [example for example in examples if (example.workspace, example.tiny) == (name, tiny)]
            passed = np.array([gate.logits(gate.inputs(example.relevance))[0] > 0 for example in held])
            answerable = np.array([example.answerable for example in held])
            if answerable.any():
                figures[name + " (tiny)" * tiny] = [(passed[answerable].mean(), 1 - passed[~answerable].mean())]
    report(label, figures)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("task", choices=["ranking", "relevance", "reranking", "ablate"])
    parser.add_argument("sets", nargs="+", type=Path)
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--fresh", action="store_true")
    arguments = parser.parse_args()

    def load(model: str, *, with_idle: bool = False, deep: bool = False) -> list[Example]:
        sets = [folder for folder in arguments.sets if not with_idle or (folder / "unanswerable.txt").exists()]
        return [
            e for folder in sets for e in examples_of(folder, model, arguments.work, deep=deep, fresh=arguments.fresh)
        ]

    if arguments.task == "ranking":
        second = [example for example in load(SECOND_MODEL) if example.english][::2]
        for name, examples in (("ranking", load(DEFAULT_MODEL) + second), ("ranking-keywords", load(KEYWORDS_ONLY))):
            save(name, fit(examples, names_in(examples), Recipe()))
    elif arguments.task == "relevance":
        first, second, keywords = (
            load(model, with_idle=True) for model in (DEFAULT_MODEL, SECOND_MODEL, KEYWORDS_ONLY)
        )
        second = [example for example in second if example.english]
        held_out_silence("default model", first, first + second)
        held_out_silence("second model", second, first + second)
        held_out_silence("keywords only", keywords, keywords)
        save("relevance", fit_gate(first + second))
        save("relevance-keywords", fit_gate(keywords))
    elif arguments.task == "reranking":
        examples = load(DEFAULT_MODEL, deep=True)
        names = names_in(examples, without=("reranker.first_stage",))
        held_out_recall("first stage", examples, names, replace(RERANKING, rate=1e-9))
        held_out_recall("reranked", examples, names, RERANKING)
        save("reranking", fit(examples, names, RERANKING))
    else:
        examples = load(DEFAULT_MODEL)
        held_out_recall("everything", examples, names_in(examples), Recipe())
        held_out_recall("a fixed blend", examples, names_in(examples), Recipe(hidden=0, members=1))
        for group in ABLATED:
            held_out_recall(f"without {group}", examples, names_in(examples, without=(f"{group}.",)), Recipe())


if __name__ == "__main__":
    main()
