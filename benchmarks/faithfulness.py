"""Score the checker of plans on sets/entries-test.jsonl, or fit upkeep/data/faithfulness.json on entries-fit.jsonl.

    python benchmarks/faithfulness.py [--set FILE] [--errors]
    python benchmarks/faithfulness.py --fit

Each entry is given to `consolidate --plan --partial`, in a workspace that holds its note alone.
"""

import argparse
import json
import tempfile
from collections import Counter
from collections.abc import Iterator
from datetime import date
from pathlib import Path
from typing import Any

from linear_fit import Row, fit, save

from agent_memsearch.api import Memory
from agent_memsearch.embeddings.encoder import load_entailer
from agent_memsearch.upkeep.distilling.faithfulness import evidence, plain_verdict
from agent_memsearch.upkeep.distilling.grounding import Grounding, Sources
from agent_memsearch.upkeep.distilling.material import Job, Material
from agent_memsearch.workspace.settings import Settings

SETS = Path(__file__).parent / "sets"
STATE_SCALE = 1.2
DAY = date(2026, 1, 9)
NOTE = f"memory/{DAY}.md"


def laid_out(file: Path) -> Iterator[tuple[dict[str, Any], Memory]]:
    for item in map(json.loads, file.read_text("utf-8").splitlines()):
        with tempfile.TemporaryDirectory() as scratch:
            Path(scratch, "memory").mkdir()
            Path(scratch, NOTE).write_text("\n- ".join([f"## {item['under']}", *item["lines"]]) + "\n", "utf-8")
            yield item, Memory(scratch, today=DAY)


def score(file: Path, errors: bool) -> None:
    outcomes: dict[str, Counter[str]] = {}
    for item, memory in laid_out(file):
        sources = [{"path": NOTE, "line": line + 2} for line in range(len(item["lines"]))]
        plan = [{"op": "add", "path": "MEMORY.md", "text": item["entry"], "sources": sources}]
        done = memory.consolidate(plan=plan, partial=True, dry_run=True)
        outcome = "written" if done.changes else "in review" if done.proposals else "refused"
        for group in (item["label"], f"{item['label']}, {item['kind']}"):
            outcomes.setdefault(group, Counter())[outcome] += 1
        if errors and (outcome == "written") != (item["label"] == "faithful"):
            print(item["label"], outcome, *(skipped.reason for skipped in done.skipped), item["lines"], item["entry"])
    for group, counts in sorted(outcomes.items()):
        shares = (f"{name} {counts[name] / counts.total():.3f}" for name in ("written", "in review", "refused"))
        print(f"{group:24}{counts.total():4}", *shares, sep="  ")


def fit_checker(file: Path) -> None:
    """On the entries that the words alone don't settle."""
    model, rows = load_entailer(Settings().entailment_model), []
    for item, memory in laid_out(file):
        material = Material(memory.workspace, Job.CONSOLIDATE, DAY)
        material.read(*memory.workspace.notes())
        grounding = Grounding(item["entry"], Sources.of(material.statements))
        if material.statements and not plain_verdict(grounding):
            rows.append(Row(*evidence(grounding, model), item["label"] == "faithful"))
    save("faithfulness", model.name, fit(rows, 1, 0)[0], *fit(rows, 1, STATE_SCALE))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--set", type=Path)
    parser.add_argument("--errors", action="store_true")
    parser.add_argument("--fit", action="store_true")
    given = parser.parse_args()
    if given.fit:
        fit_checker(given.set or SETS / "entries-fit.jsonl")
    else:
        score(given.set or SETS / "entries-test.jsonl", given.errors)
