"""Score the checker of plans on sets/entries-test.jsonl. Its thresholds were chosen on entries-fit.jsonl.

    python benchmarks/faithfulness.py [--set FILE] [--errors]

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

from agent_memsearch.api import Memory

SETS = Path(__file__).parent / "sets"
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


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--set", type=Path)
    parser.add_argument("--errors", action="store_true")
    given = parser.parse_args()
    score(given.set or SETS / "entries-test.jsonl", given.errors)
