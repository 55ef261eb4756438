"""Fit upkeep/data/worth.json, by which the built-in distiller picks what lasts.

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
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from agent_memsearch.api import Memory
from agent_memsearch.embeddings.encoder import load_encoder
from agent_memsearch.language.examples import read_examples
from agent_memsearch.upkeep.distilling.material import Job, Material
from agent_memsearch.upkeep.distilling.statements import Statement
from agent_memsearch.upkeep.distilling.worth import LASTING, Appraisal, appraise
from agent_memsearch.workspace.layers import Layer
from agent_memsearch.workspace.settings import DEFAULT_MODEL

SETS = Path(__file__).parent / "sets"
WEIGHTS = Path(__file__).parents[1] / "upkeep" / "data" / "worth.json"
WORTH = {"keep": 1.0, "fine": 0.4, "junk": 0.0}
GIVEN_WEIGHT = 3.0
"""A week that came with the set counts this much more than one that we had labelled."""
INVERSE_PENALTY = 0.15
PRIOR_KEPT = 0.2
"""Five workspaces say little about a sixth, so the classifier of kinds keeps this much more say than the fit gives."""
FIRST_DAY = date(2026, 1, 1)

Label = Callable[[Statement], tuple[str, float]]


@dataclass(frozen=True)
class Example:
    appraisal: Appraisal
    worth: float
    weight: float


def examples_in(root: Path, label: Label) -> list[Example]:
    workspace = Memory(root).workspace
    material = Material(workspace, Job.CONSOLIDATE, date.max)
    for note in sorted(workspace.notes(), key=lambda note: note.path):
        if note.layer is Layer.DAILY and note.date:
            material.read(note)
    found = {}
    wanted = [LASTING] * len(material.statements)
    for appraisal in appraise(material.statements, load_encoder(DEFAULT_MODEL), material.voices, wanted):
        name, weight = label(appraisal.statement)
        found.setdefault((appraisal.statement.text, weight), Example(appraisal, WORTH[name], weight))
    return list(found.values())


def real(folder: Path) -> list[Example]:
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


def invented() -> list[Example]:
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


def fit(examples: list[Example], with_vector: bool) -> tuple[dict[str, float], list[float]]:
    names = list(examples[0].appraisal.signals)
    scale = np.array([1 / 6 if name == "prior" else 1 / 2 for name in names])
    signals = np.array([[example.appraisal.signals[name] for name in names] for example in examples], float)
    vectors = np.array([example.appraisal.vector for example in examples])
    centre = vectors.mean(axis=0)
    spread = np.linalg.norm(vectors - centre, axis=1).mean()
    rows = np.hstack([signals * scale, (vectors - centre) / spread * with_vector])
    worth, weight = np.array([(example.worth, example.weight) for example in examples]).T
    model = LogisticRegression(C=INVERSE_PENALTY, max_iter=1000)
    model.fit(np.vstack([rows, rows]), np.repeat([1, 0], len(rows)), np.r_[weight * worth, weight * (1 - worth)])
    vector = model.coef_[0, len(names) :] / spread
    weights = {
        "bias": model.intercept_[0] - centre @ vector,
        **dict(zip(names, model.coef_[0][: len(names)] * scale, strict=True)),
    }
    weights["prior"] += PRIOR_KEPT
    return {name: round(float(value), 3) for name, value in weights.items()}, vector.round(3).tolist()


def kept(file: Path, make: Callable[[], list[Example]], fresh: bool) -> list[Example]:
    if fresh or not file.exists():
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(pickle.dumps(make()))
    return pickle.loads(file.read_bytes())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--without")
    parser.add_argument("--fresh", action="store_true")
    parser.add_argument("sets", nargs="+", type=Path)
    given = parser.parse_args()
    examples = kept(given.work / "worth-invented.pickle", invented, given.fresh)
    for folder in (folder for folder in given.sets if folder.name != given.without):
        examples += kept(given.work / f"worth-{folder.name}.pickle", lambda folder=folder: real(folder), given.fresh)
    signals, vector = fit(examples, with_vector=True)
    fitted = {"any model": fit(examples, with_vector=False)[0], "model": DEFAULT_MODEL, "signals": signals}
    WEIGHTS.write_text(json.dumps(fitted, indent=1).removesuffix("\n}") + f',\n "vector": {json.dumps(vector)}\n}}\n')


if __name__ == "__main__":
    main()
