"""Fuzz our parsers for notes that cost far more time than their size warrants.

python benchmarks/slow_notes.py [--rounds 300] [--seed 0] [--size 20000] [--limit 1.0]

Each round repeats a few random signs and words up to `size` characters, sets that in one of the places that a note
has, and reads it as every command does before it needs a model. It exits 1 if a reader raises, or takes over `limit`
CPU seconds and a millisecond for each line, and names the code that it was in.
"""

import argparse
import logging
import random
import signal
import sys
import tempfile
import traceback
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import date
from pathlib import Path
from types import FrameType

from agent_memsearch.api import Memory, MemsearchError
from agent_memsearch.indexer.chunks import chunks_of, context_terms, twin_key
from agent_memsearch.language.keywords import terms_of
from agent_memsearch.upkeep.judging.lines import lines_of

SECONDS_A_LINE = 0.001
TODAY = date(2026, 3, 15)
NOTE = f"memory/{TODAY}.md"
PIECES = (
    *" \t\n-*_#>|`~=+.,:;!?/\\@$%&^'\"()[]{}<a1A",
    *"，。：、（）「」【】的不年月点一万—…→✅\u064b\u0651\u0301\u0f73\uff9e\u200b\u00a0\u3000\ufe0f",
    *("\n\n", "\n- ", "\n  - ", "\n# ", "\n> ", "\n| ", "- [ ] ", "**", "~~", "```", "<!--", "-->", "[[", "](", "---"),
    *("not ", "and ", "the ", "on ", "now ", "always ", "said ", "password ", "key=", "private ", "From: ", "user: "),
    *("2026-03-", "March ", "12:30 ", "1.", "1,", "http://", "www.", "a.b", "e.g. ", "Anna ", "blocked ", "TZ: "),
)
PLACES = (
    "{}",
    "# {}\n- A line.",
    "- We decided on {} for the roof.",
    "- **{}**: oak",
    "## Active Projects\n- Website{}draft",
    "## To do\n- [ ] Paint{}it",
    "| Task | Status |\n|---|---|\n| Roof {} | open {} |",
    "---\ntitle: {}\n---\n- A line.",
    "user: Remember that {}x\nassistant: {}",
    "- password: {}",
    "- Timezone: {}",
    "- A line. <!-- {} -->",
)


class TooSlowError(BaseException):
    pass


def hostile_notes(seed: int, size: int) -> Iterator[tuple[str, str]]:
    """Each with a short description of itself."""
    rng = random.Random(seed)
    while True:
        unit, place = "".join(rng.choices(PIECES, k=rng.choice((1, 1, 2, 2, 3, 5)))), rng.choice(PLACES)
        yield f"{unit!a} in {place!a}", place.replace("{}", unit * (size // len(unit) // place.count("{}")))


def readers(memory: Memory) -> dict[str, Callable[[], object]]:
    workspace = memory.workspace

    def index() -> object:
        chunks = [chunk for note in workspace.notes() for chunk in chunks_of(note, workspace.entries(note))]
        return [(terms_of(chunk.text), context_terms(chunk), twin_key(chunk)) for chunk in chunks]

    return {
        "index": index,
        "load": lambda: memory.load(session="group"),
        "zone": lambda: list(workspace.stated_zones()),
        "heartbeat": memory.heartbeat,
        "lines": lambda: lines_of(workspace, NOTE),
        "brief": lambda: memory.brief("consolidate"),
    }


def _interrupt(_signal: int, _frame: FrameType | None) -> None:
    raise TooSlowError


def _fault(read: Callable[[], object], limit: float) -> str | None:
    try:
        signal.setitimer(signal.ITIMER_VIRTUAL, limit)
        with suppress(MemsearchError):
            read()
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    except (TooSlowError, Exception) as error:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        frames = traceback.extract_tb(error.__traceback__)
        ours = [frame for frame in frames if frame.filename != __file__ and "/lib/python" not in frame.filename]
        return f"{type(error).__name__} at " + " < ".join(f"{Path(f.filename).name}:{f.lineno}" for f in ours[:-4:-1])
    return None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name, default in (("rounds", 300), ("seed", 0), ("size", 20_000), ("limit", 1.0)):
        parser.add_argument(f"--{name}", type=type(default), default=default)
    options = parser.parse_args()
    logging.disable()
    signal.signal(signal.SIGVTALRM, _interrupt)
    faults = 0
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "memory").mkdir()
        notes = hostile_notes(options.seed, options.size)
        for number in range(-1, options.rounds):
            # The first round only loads the code.
            name, text = next(notes) if number >= 0 else ("", "\n".join(PLACES))
            Path(scratch, NOTE).write_text(text, "utf-8")
            Path(scratch, "USER.md").write_text(text[: options.size // 4], "utf-8")
            for reader, read in readers(Memory(scratch, today=TODAY)).items():
                if fault := _fault(read, options.limit + text.count("\n") * SECONDS_A_LINE if name else 60):
                    faults += 1
                    print(f"{reader}: {fault}: {name}", flush=True)
    print(f"{options.rounds} notes, {faults} faults")
    sys.exit(bool(faults))


if __name__ == "__main__":
    main()
