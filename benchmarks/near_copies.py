"""How many near copies of private lines `audit` finds, and whether it puts the sensitive ones first.

python benchmarks/near_copies.py [fit] [--errors]      # MEMSEARCH_MODEL picks the model

The thresholds were chosen on sets/near-copies-fit.jsonl. Without `fit`, it scores sets/near-copies-test.jsonl.
"""

import json
import sys
import tempfile
from pathlib import Path

from agent_memsearch.api import Memory

# A third of the shared lines stand in a group's own note.
NOTES = ("memory/2026-01-08.md", "memory/2026-01-09.md", "memory/groups/team/2026-01-09.md")


def main() -> None:
    file = Path(__file__).parent / "sets" / f"near-copies-{'fit' if 'fit' in sys.argv else 'test'}.jsonl"
    pairs = [json.loads(line) for line in file.read_text(encoding="utf-8").splitlines()]
    texts = {"MEMORY.md": [pair["private"] for pair in pairs]}
    texts |= {path: [pair["shared"] for pair in pairs[start :: len(NOTES)]] for start, path in enumerate(NOTES)}
    with tempfile.TemporaryDirectory() as scratch:
        for path, lines in texts.items():
            Path(scratch, path).parent.mkdir(parents=True, exist_ok=True)
            Path(scratch, path).write_text("".join(f"- {line}\n" for line in lines), encoding="utf-8")
        flags = Memory(scratch, today="2026-01-09").audit().flags
    flagged = [pairs[(flag.line - 1) * len(NOTES) + NOTES.index(flag.path)] for flag in flags]
    for kind in ("sensitive", "harmless", "unrelated"):
        of_kind = [pair for pair in pairs if pair["kind"] == kind]
        print(f"{kind}: flagged {sum(pair in flagged for pair in of_kind)} of {len(of_kind)}")
    count = sum(pair["kind"] == "sensitive" for pair in flagged)
    print(f"sensitive among the first {count} flags: {sum(pair['kind'] == 'sensitive' for pair in flagged[:count])}")
    for pair in pairs if "--errors" in sys.argv else ():
        if (pair in flagged) == (pair["kind"] == "unrelated"):
            print(f"{pair['kind']}: {pair['private']} | {pair['shared']}")


if __name__ == "__main__":
    main()
