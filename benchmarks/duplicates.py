"""Cross-validate the duplicate judge on sets/pairs.txt. With --fit, write its weights too.

usage: python benchmarks/duplicates.py [--fit]
"""

import json
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from sklearn.linear_model import LogisticRegression

from agent_memsearch.embeddings.calibration import measure_scales
from agent_memsearch.embeddings.encoder import Encoder, load_encoder
from agent_memsearch.language.alignment import Alignment
from agent_memsearch.language.markup import bare
from agent_memsearch.language.statement import Statement
from agent_memsearch.upkeep.judging.evidence import evidence, texts_to_embed
from agent_memsearch.upkeep.judging.judge import WEIGHTS, Verdict, Weights, decide, says_more
from agent_memsearch.workspace.settings import DEFAULT_MODEL, Settings

PAIRS = Path(__file__).parent / "sets" / "pairs.txt"
ENGLISH_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
MARKS = {"=": Verdict.DUPLICATE, "~": Verdict.UPDATE, "!": Verdict.DISTINCT}
FOLDS = 5


class Case(NamedTuple):
    pair: Alignment
    label: Verdict
    fold: int
    found: dict[str, float]
    similar: bool


def read_pairs() -> Iterator[tuple[str, str, Verdict, int]]:
    """Pairs that share their known fact fall in one fold."""
    known, facts = "", 0
    for line in PAIRS.read_text(encoding="utf-8").splitlines():
        if line[:1] in MARKS:
            yield known, line[2:], MARKS[line[0]], facts % FOLDS
        elif line and not line.startswith("#"):
            known, facts = line, facts + 1


def measure(encoder: Encoder, rows: Sequence[tuple[str, str, Verdict, int]]) -> list[Case]:
    pairs = [Alignment(Statement(bare(old)), Statement(bare(new))) for old, new, _, _ in rows]
    texts = list({text for pair in pairs for text in (pair.old.text, pair.new.text, *texts_to_embed(pair))})
    vectors, scales = dict(zip(texts, encoder.encode(texts), strict=True)), measure_scales(encoder)
    cases = []
    for pair, (_, _, label, fold) in zip(pairs, rows, strict=True):
        scale = scales["chinese" if pair.old.chinese or pair.new.chinese else "english"]
        similar = scale.line(float(vectors[pair.old.text] @ vectors[pair.new.text])) >= Settings().dedup_threshold
        cases.append(Case(pair, label, fold, evidence(pair, vectors, scales), similar))
    return cases


def fit_one(cases: list[Case], wanted: Verdict) -> dict[str, float]:
    rows = [list(case.found.values()) for case in cases]
    model = LogisticRegression(C=1.5, max_iter=1000).fit(rows, [case.label is wanted for case in cases])
    weights = {"bias": model.intercept_[0], **dict(zip(cases[0].found, model.coef_[0], strict=True))}
    return {name: round(float(weight), 3) for name, weight in weights.items() if weight}


def fit(cases: list[Case]) -> Weights:
    """Each model learns from the pairs that `decide` would leave to it."""
    cases = [case for case in cases if case.similar]
    open_cases = [case for case in cases if case.pair.added and not says_more(case.pair)]
    changed = [case for case in cases if case.label is not Verdict.DUPLICATE or says_more(case.pair)]
    return {"duplicate": fit_one(open_cases, Verdict.DUPLICATE), "update": fit_one(changed, Verdict.UPDATE)}


def verdict(case: Case, weights: Weights) -> Verdict:
    return decide(case.pair, case.found, weights) if case.similar else Verdict.DISTINCT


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
    rows = list(read_pairs())
    measured = {model: measure(load_encoder(model), rows) for model in (DEFAULT_MODEL, ENGLISH_MODEL)}
    english = [case for case in measured[ENGLISH_MODEL] if not case.pair.old.chinese and not case.pair.new.chinese]
    training = measured[DEFAULT_MODEL] + english
    held_out = [fit([case for case in training if case.fold != fold]) for fold in range(FOLDS)]
    print(f"{len(rows)} pairs")
    for model, cases in measured.items():
        print(model, report([(case.label, verdict(case, held_out[case.fold])) for case in cases]), sep="\n  ")
    if "--fit" in sys.argv:
        WEIGHTS.write_text(json.dumps(fit(training), indent=1) + "\n")


if __name__ == "__main__":
    main()
