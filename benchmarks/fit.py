"""Fit the networks in retrieval/data, or measure what each group of signals is worth.

    python benchmarks/fit.py ranking|reranking|ablate --work DIR SET...

A SET is a folder as scoring.py describes it. Never pass a test set. `ranking` fits all but the network behind --deep,
which builds on it. Signals are kept in DIR; pass --fresh when they change, and always with `reranking`.
"""

import argparse
import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from ranking.examples import Example, examples_of
from ranking.training import Recipe, Weights, fit
from ranking.verdicts import fit_follow_up, fit_gate

from agent_memsearch.retrieval.network import Network
from agent_memsearch.workspace.settings import DEFAULT_MODEL

DATA = Path(__file__).parents[1] / "retrieval" / "data"
# Fitting on two models' signals keeps the weights from leaning on one model's habits.
SECOND_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
FOLDS = 5
SEARCH = Recipe(daily=0.25)
REPLY = Recipe(members=8, epochs=24)
LINEAR = Recipe(hidden=0, members=1, dropout=0, thrift=0, linear_decay=0.004, rate=0.02)
RERANKING = replace(LINEAR, offset="reranker.first_stage")
BRIEFING = replace(LINEAR, offset="first_stage", epochs=60, linear_decay=0.02)
OF_A_KEY_LINE = ("currency.", "record.", "text.length", "text.row")
"""The signals that the briefing adds to the ranking. There are too few topics to fit more."""
STALE_MARGIN = 2.0
"""An outdated line must lose to a topic's key lines by this many logits more than any other line."""


def save(name: str, weights: Weights, folder: Path = DATA) -> None:
    rows = ",\n".join(f"  {json.dumps(signal)}: {json.dumps(row)}" for signal, row in weights["signals"].items())
    ends = f'"bias": {json.dumps(weights["bias"])},\n"output": {json.dumps(weights["output"])}'
    (folder / f"{name}.json").write_text(f'{{"signals": {{\n{rows}\n}},\n{ends}}}\n')


def names_in(examples: Sequence[Example], without: tuple[str, ...] = ()) -> list[str]:
    return sorted({name for example in examples for name in example.signals if not name.startswith(without)})


def without_topics(examples: Sequence[Example]) -> list[Example]:
    return [example for example in examples if example.kind != "briefing"]


def fit_briefing(examples: Sequence[Example], ranker: Network) -> Weights:
    topics = [
        replace(
            example, signals=example.signals | {"first_stage": example.logits(ranker) + STALE_MARGIN * example.stale}
        )
        for example in examples
        if example.kind == "briefing"
    ]
    return fit(topics, [name for name in names_in(topics) if name.startswith(OF_A_KEY_LINE)], BRIEFING)


def fit_all(own: list[Example], second: list[Example]) -> dict[str, Weights]:
    """The search ranker and the gate learn from the `second` model too. The reply ranker would lose 0.02 by it."""
    messages, names = without_topics(own), names_in(own)
    fitted = {"search": fit(without_topics(own + second), names, SEARCH), "reply": fit(messages, names, REPLY)}
    ranker = Network(fitted["reply"])
    fitted |= {"relevance": fit_gate(messages, without_topics(second), ranker), "follow-up": fit_follow_up(messages)}
    fitted["briefing"] = fit_briefing(own, ranker)
    return fitted


def held_out_recall(label: str, examples: list[Example], names: list[str], recipe: Recipe) -> None:
    """Print recall at a large and a small budget for each family of sets, each workspace by a fit without it."""
    figures = defaultdict(list)
    workspaces = sorted({(example.family, example.workspace) for example in examples})
    for fold in ({name for _, name in workspaces[start::FOLDS]} for start in range(FOLDS)):
        network = Network(fit([example for example in examples if example.workspace not in fold], names, recipe))
        for example in examples:
            if example.workspace in fold and example.answerable and not example.tiny:
                logits = example.logits(network) + example.signals.get(recipe.offset or "", 0)
                figures[example.family].append(example.recalls(logits))
    cells = (f"{name} {np.mean(rows, 0).round(3)}" for name, rows in sorted(figures.items()))
    print(f"{label:24}", " | ".join(cells), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("task", choices=["ranking", "reranking", "ablate"])
    parser.add_argument("sets", nargs="+", type=Path)
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--fresh", action="store_true")
    parser.add_argument("--out", type=Path, default=DATA, help="where `ranking` puts the weights")
    arguments = parser.parse_args()

    def load(model: str, *, deep: bool = False) -> list[Example]:
        options = {"deep": deep, "fresh": arguments.fresh}
        return [
            example for folder in arguments.sets for example in examples_of(folder, model, arguments.work, **options)
        ]

    if arguments.task == "ranking":
        second = [example for example in load(SECOND_MODEL) if example.english][::2]
        fitted = fit_all(load(DEFAULT_MODEL), second)
        for name, weights in fitted.items():
            save(name, weights, arguments.out)
    elif arguments.task == "reranking":
        examples = without_topics(load(DEFAULT_MODEL, deep=True))
        names = names_in(examples, without=("reranker.first_stage",))
        held_out_recall("first stage", examples, names, replace(RERANKING, rate=1e-9))
        held_out_recall("reranked", examples, names, RERANKING)
        save("reranking", fit(examples, names, RERANKING))
    else:
        examples = without_topics(load(DEFAULT_MODEL))
        held_out_recall("everything", examples, names_in(examples), Recipe())
        held_out_recall("a fixed blend", examples, names_in(examples), Recipe(hidden=0, members=1))
        for group in sorted({name.partition(".")[0] for name in names_in(examples)}):
            held_out_recall(f"without {group}", examples, names_in(examples, without=(f"{group}.",)), Recipe())


if __name__ == "__main__":
    main()
