"""Cross-validate the duplicate judge on sets/pairs.txt. With --fit, write the weights of its model of rewordings too.

usage: python benchmarks/duplicates.py [--fit]
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from sklearn.linear_model import LogisticRegression

from agent_memsearch.embeddings.encoder import load_encoder
from agent_memsearch.language.records import Record
from agent_memsearch.language.repeats import only_leaves_off
from agent_memsearch.language.words import has_cjk
from agent_memsearch.upkeep.judging.comparisons import Verdict
from agent_memsearch.upkeep.judging.judge import WEIGHTS, Judge, aligned
from agent_memsearch.workspace.settings import DEFAULT_MODEL, Settings

PAIRS = Path(__file__).parent / "sets" / "pairs.txt"
ENGLISH_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
MARKS = {"=": Verdict.DUPLICATE, "~": Verdict.UPDATE, "!": Verdict.DISTINCT}
FOLDS = 5


class Case(NamedTuple):
    found: dict[str, float]
    duplicate: bool
    fold: int


def read_pairs() -> Iterator[tuple[str, str, Verdict, int]]:
    """Pairs that share their known fact fall in one fold."""
    known, facts = "", 0
    for line in PAIRS.read_text(encoding="utf-8").splitlines():
        if line[:1] in MARKS:
            yield known, line[2:], MARKS[line[0]], facts % FOLDS
        elif line and not line.startswith("#"):
            known, facts = line, facts + 1


def open_cases(model: str) -> Iterator[Case]:
    """The pairs that the rules leave to the model. An English model gets the English ones."""
    judge = Judge(load_encoder(model))
    for old, new, label, fold in read_pairs():
        texts = Record().read(old).text, Record().read(new).text
        pair = None if model == ENGLISH_MODEL and has_cjk(old + new) else aligned(*texts)
        if pair and not only_leaves_off(pair) and judge.similarity(*texts) >= Settings().dedup_threshold:
            yield Case(judge.evidence(pair), label is Verdict.DUPLICATE, fold)


def fit(cases: list[Case]) -> dict[str, float]:
    rows = [list(case.found.values()) for case in cases]
    model = LogisticRegression(C=5, max_iter=1000).fit(rows, [case.duplicate for case in cases])
    weights = {"bias": model.intercept_[0], **dict(zip(cases[0].found, model.coef_[0], strict=True))}
    return {name: round(float(weight), 3) for name, weight in weights.items() if weight}


def report(results: list[tuple[Verdict, Verdict]]) -> str:
    def share(got: Verdict, *labels: Verdict) -> float:
        given = [verdict for label, verdict in results if label in labels]
        return given.count(got) / len(given)

    return (
        f"facts_lost {share(Verdict.DUPLICATE, Verdict.UPDATE, Verdict.DISTINCT):.3f}  "
        f"duplicates_caught {share(Verdict.DUPLICATE, Verdict.DUPLICATE):.3f}  "
        f"updates_caught {share(Verdict.UPDATE, Verdict.UPDATE):.3f}  "
        f"false_updates {share(Verdict.UPDATE, Verdict.DISTINCT):.3f}"
    )


def main() -> None:
    rows, models = list(read_pairs()), (DEFAULT_MODEL, ENGLISH_MODEL)
    training = [case for model in models for case in open_cases(model)]
    print(f"{len(rows)} pairs")
    for model in models:
        results = []
        for fold in range(FOLDS):
            judge = Judge(load_encoder(model), weights=fit([case for case in training if case.fold != fold]))
            held_out = [row for row in rows if row[3] == fold]
            found = judge.compare_many([(Record().read(old), Record().read(new)) for old, new, _, _ in held_out])
            results += [(row[2], comparison.verdict) for row, comparison in zip(held_out, found, strict=True)]
        print(model, report(results), sep="\n  ")
    if "--fit" in sys.argv:
        WEIGHTS.write_text(json.dumps(fit(training), indent=1) + "\n")


if __name__ == "__main__":
    main()
