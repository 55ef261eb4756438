"""Fit retrieval/data/worth.json, by which the built-in distiller picks what lasts.

    python benchmarks/fit_worth.py --work DIR [--without NAME] [--fresh] SET...

A SET is a folder with `workspace/` and `promotions*.json`. Its other weeks are labelled in sets/lasting-lines.txt, and
sets/lasting.md is always added. `--without` leaves one set out, so that it can be scored. Signals are kept in DIR.
"""

import argparse
import hashlib
import json
import pickle
import re
import tempfile
from collections.abc import Callable
from datetime import date, timedelta
from pathlib import Path
from typing import NamedTuple

import numpy as np
from fit import DATA, save
from ranking.training import Weights
from sklearn.linear_model import LogisticRegression

from agent_memsearch.api import Memory
from agent_memsearch.embeddings.encoder import load_encoder
from agent_memsearch.language.examples import read_examples
from agent_memsearch.upkeep.distilling.material import Job, Material
from agent_memsearch.upkeep.distilling.statements import Statement
from agent_memsearch.upkeep.distilling.worth import appraise
from agent_memsearch.workspace.privacy.layers import Layer
from agent_memsearch.workspace.settings import DEFAULT_MODEL

SETS = Path(__file__).parent / "sets"
WORTH = {"keep": 1.0, "fine": 0.4, "junk": 0.0}
GIVEN_WEIGHT = 3.0
"""A week that came with the set counts this much more than one that we had labelled."""
INVERSE_PENALTY = 0.0375
PRIOR_SCALE = 1 / 3
PRIOR_KEPT = 0.2
"""Five workspaces say little about a sixth, so the classifier of kinds keeps this much more say than the fit gives."""
FIRST_DAY = date(2026, 1, 1)

Label = Callable[[Statement], tuple[str, float]]


class Row(NamedTuple):
    """`target` is from 0 to 1."""

    signals: dict[str, float]
    target: float
    weight: float


def fit(rows: list[Row]) -> Weights:
    names = list(rows[0].signals)
    scale = np.array([PRIOR_SCALE if name == "prior" else 1 for name in names])
    inputs = np.array([[row.signals[name] for name in names] for row in rows], float) * scale
    target, weight = np.array([(row.target, row.weight) for row in rows]).T
    model = LogisticRegression(C=INVERSE_PENALTY, max_iter=1000)
    model.fit(np.vstack([inputs, inputs]), np.repeat([1, 0], len(rows)), np.r_[weight * target, weight * (1 - target)])
    weights = model.coef_[0] * scale + PRIOR_KEPT * (np.array(names) == "prior")
    signals = {name: [round(float(each), 3)] for name, each in zip(names, weights, strict=True)}
    return {"signals": signals, "bias": [round(float(model.intercept_[0]), 3)], "output": []}


def examples_in(root: Path, label: Label) -> list[Row]:
    workspace = Memory(root).workspace
    material = Material(workspace, Job.CONSOLIDATE, date.max)
    for note in sorted(workspace.notes(), key=lambda note: note.path):
        if note.layer is Layer.DAILY and note.date:
            material.read(note)
    found = {}
    for appraisal in appraise(material.statements, load_encoder(DEFAULT_MODEL)):
        name, weight = label(appraisal.statement)
        found.setdefault((appraisal.statement.text, weight), Row(appraisal.signals, WORTH[name], weight))
    return list(found.values())


def real(folder: Path) -> list[Row]:
    weeks = [json.loads(file.read_bytes()) for file in folder.glob("promotions*.json")]
    given = {
        (span["path"], line): name
        for name in ("fine", "keep")
        for week in weeks
        for place in week[name]
        for span in (place, *place.get("also", ()))
        for line in range(span["start"], span["end"] + 1)
    }
    ours = {key: name for name, line in read_examples(SETS / "lasting-lines.txt") for key in line.split()}

    def label(statement: Statement) -> tuple[str, float]:
        if any(statement.path in week["files"] for week in weeks):
            return given.get((statement.path, statement.lines[0]), "junk"), GIVEN_WEIGHT
        return ours.get(hashlib.sha256(statement.text.encode()).hexdigest()[:10], "junk"), 1.0

    return examples_in(folder / "workspace", label)


def invented() -> list[Row]:
    marks = {}
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "memory").mkdir()
        for number, note in enumerate(re.split(r"(?m)^=== .*\n", (SETS / "lasting.md").read_text("utf-8"))[1:]):
            # Weeks apart, since each has another owner.
            path = f"memory/{FIRST_DAY + timedelta(weeks=number)}.md"
            marks |= {(path, line): text.lstrip()[:2] for line, text in enumerate(note.split("\n"), 1)}
            Path(scratch, path).write_text(re.sub(r"(?m)^( *)[+*] ", r"\1- ", note), "utf-8")
        names = {"+ ": "keep", "* ": "fine"}
        return examples_in(Path(scratch), lambda s: (names.get(marks[s.path, s.lines[0]], "junk"), 1.0))


def kept(file: Path, make: Callable[[], list[Row]], fresh: bool) -> list[Row]:
    if fresh or not file.exists():
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(pickle.dumps(make()))
    return pickle.loads(file.read_bytes())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--without")
    parser.add_argument("--out", type=Path, default=DATA)
    parser.add_argument("--fresh", action="store_true")
    parser.add_argument("sets", nargs="+", type=Path)
    given = parser.parse_args()
    examples = kept(given.work / "worth-invented.pickle", invented, given.fresh)
    for folder in (folder for folder in given.sets if folder.name != given.without):
        examples += kept(given.work / f"worth-{folder.name}.pickle", lambda folder=folder: real(folder), given.fresh)
    save("worth", fit(examples), given.out)


if __name__ == "__main__":
    main()
