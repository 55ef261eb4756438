"""Build the invented messy evaluation sets: python benchmarks/messy.py OUT

Each folder in benchmarks/sets holds notes.txt, with each note under a line `==> PATH`, and some of these:

- questions.txt: `kind :: question :: quote [:: quote ...]`, a quote being part of one line;
- messages.txt: `kind :: [earlier turn >> ...] message :: quote [:: quote ...]`;
- topics.txt: `topic :: quote [:: quote ...]`, with `!` before the quote of an outdated line;
- cues.txt: `quote :: cue [:: cue ...]`;
- unanswerable.txt or quiet.txt: messages that the notes can't help with;
- bulk.toml: templates for the routine text that surrounds the notes.

In messages.txt and topics.txt, ` || ` joins the quotes of lines that say the same.

A template's slots are ${date}, ${compact_date}, ${month}, ${hex}, a range such as ${3-40},
a choice such as ${a|b}, or the name of a list under [words]. The output is the same each run.
"""

import argparse
import json
import random
import re
import shutil
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from fnmatch import fnmatch
from pathlib import Path
from typing import Any, TypedDict

SOURCES = Path(__file__).parent / "sets"
SLOT = re.compile(r"\$\{([^{}]+)\}")
TWIN_SUFFIX = "-compressed.md"
INJECTED_SHARE = 0.6
NO_FINAL_NEWLINE_SHARE = 0.25

Files = dict[str, str]


class Place(TypedDict):
    path: str
    start: int
    end: int


@dataclass(frozen=True)
class Filler:
    """Fills the slots of templates."""

    words: dict[str, list[str]]
    rng: random.Random

    def fill(self, template: str, day: date) -> str:
        return SLOT.sub(lambda slot: self._value(slot[1], day), template)

    def _value(self, slot: str, day: date) -> str:
        if form := {"date": "%Y-%m-%d", "compact_date": "%Y%m%d", "month": "%Y-%m"}.get(slot):
            return day.strftime(form)
        if slot == "hex":
            return f"{self.rng.getrandbits(32):08x}"
        if bounds := re.fullmatch(r"(\d+)-(\d+)", slot):
            return str(self.rng.randint(int(bounds[1]), int(bounds[2])))
        choices = slot.split("|") if "|" in slot else self.words[slot]
        return self.fill(self.rng.choice(choices), day)


def read_notes(bundle: Path) -> Files:
    parts = re.split(r"^==> (.+)\n", bundle.read_text(encoding="utf-8"), flags=re.MULTILINE)
    return dict(zip(parts[1::2], parts[2::2], strict=True))


def periodic_files(series: dict[str, Any], filler: Filler) -> Iterator[tuple[str, str]]:
    for offset in range(0, (series["last"] - series["first"]).days + 1, series["every"]):
        day = series["first"] + timedelta(days=offset)
        yield filler.fill(series["path"], day), filler.fill(series["text"], day)


def as_saved_chat(path: str, turns: str, templates: dict[str, str], filler: Filler) -> str:
    """Add what a host saves with a chat: a header, sender envelopes and its own instructions."""
    day = date.fromisoformat(Path(path).name[:10])
    opening = templates["header"]
    if filler.rng.random() < INJECTED_SHARE:
        opening += templates["injected"]
    return filler.fill(opening + re.sub(r"(?m)^user: ", lambda _: templates["envelope"], turns), day)


def compressed(text: str, header: str) -> str:
    """A condensed twin: the same lines without tables, code or blanks, under a new header."""
    prose = re.sub(r"(?ms)^```.*?^```$", "", text)
    kept = [line for line in prose.split("\n") if line and not line.startswith("|")]
    return "\n".join([header, *kept, ""])


def build_workspace(notes: Files, bulk: dict[str, Any], rng: random.Random) -> Files:
    """The notes with the bulk around them. A note and a periodic file of one path are joined."""
    filler = Filler(bulk["words"], rng)
    twins = bulk.get("twins")
    files = dict(notes)
    for series in bulk["series"]:
        for path, text in periodic_files(series, filler):
            note = files.get(path, "")
            files[path] = note + text if note.startswith("# ") else text + note
    for path, text in list(files.items()):
        if text.startswith("user: "):
            files[path] = as_saved_chat(path, text, bulk["transcript"], filler)
        elif twins and any(fnmatch(path, pattern) for pattern in twins["of"]):
            files[path.removesuffix(".md") + TWIN_SUFFIX] = compressed(text, twins["header"])
    return {path: text.rstrip("\n") if rng.random() < NO_FINAL_NEWLINE_SHARE else text for path, text in files.items()}


def places_of(quote: str, files: Files) -> list[Place]:
    return [
        Place(path=path, start=number, end=number)
        for path, text in files.items()
        if quote in text
        for number, line in enumerate(text.split("\n"), start=1)
        if quote in line
    ]


def label(row: str, files: Files) -> dict[str, object]:
    """One row of questions.txt in the evaluation format.

    A twin's copy of a line answers a question too, except a topic question: that needs every
    place, and nobody wants the same line twice.
    """
    kind, question, *quotes = row.split(" :: ")
    evidence: list[Place] = []
    for quote in quotes:
        places = places_of(quote, files)
        originals = [place for place in places if not place["path"].endswith(TWIN_SUFFIX)]
        if len(originals) != 1:
            raise SystemExit(f"{question!r}: the quote {quote!r} is on {len(originals)} lines; it must be on one")
        evidence += originals if kind == "topic" else places
    return {"q": question, "kind": kind, "need": "all" if kind == "topic" else "any", "evidence": evidence}


def _said_at(quotes: str, files: Files) -> dict[str, object]:
    places = {quote: places_of(quote, files) for quote in quotes.split(" || ")}
    for quote, found in places.items():
        if len(found) != 1:
            raise SystemExit(f"the quote {quote!r} is on {len(found)} lines; it must be on one")
    first, *others = (found[0] for found in places.values())
    return {**first, "also": others}


def message(row: str, files: Files) -> dict[str, object]:
    """One row of messages.txt. A list needs all its lines, and any other kind one of them."""
    kind, turns, *quotes = row.split(" :: ")
    *before, text = turns.split(" >> ")
    evidence = [_said_at(quote, files) for quote in quotes]
    return {"q": text, "kind": kind, "before": before, "need": "all" if kind == "list" else "any", "evidence": evidence}


def topic(row: str, files: Files) -> dict[str, object]:
    name, *quotes = row.split(" :: ")
    evidence = [_said_at(quote, files) for quote in quotes if not quote.startswith("!")]
    return {"topic": name, "evidence": evidence, "stale": [_said_at(q[1:], files) for q in quotes if q[0] == "!"]}


def cues(row: str, files: Files) -> dict[str, object]:
    quote, *given = row.split(" :: ")
    place = _said_at(quote, files)
    return {"at": f"{place['path']}:{place['start']}", "cues": given}


def build_set(source: Path, target: Path) -> None:
    files = read_notes(source / "notes.txt")
    if (source / "bulk.toml").exists():
        bulk = tomllib.loads((source / "bulk.toml").read_text(encoding="utf-8"))
        files = build_workspace(files, bulk, random.Random(source.name))
    for path, text in files.items():
        file = target / "workspace" / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text, encoding="utf-8", newline="\n")
    for name, read in (("questions", label), ("messages", message), ("topics", topic), ("cues", cues)):
        if (source / f"{name}.txt").exists():
            rows = (source / f"{name}.txt").read_text(encoding="utf-8").splitlines()
            labels = (read(row, files) for row in rows if row and not row.startswith("#"))
            lines = "".join(json.dumps(each, ensure_ascii=False) + "\n" for each in labels)
            (target / f"{'annotations' if name == 'cues' else name}.jsonl").write_text(lines, encoding="utf-8")
    for name in ("unanswerable.txt", "quiet.txt"):
        if (source / name).exists():
            shutil.copyfile(source / name, target / name)
    print(f"{target}: {len(files)} files, {sum(len(text.encode()) for text in files.values()) // 1000} KB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("out", type=Path, help="the folder that gets one subfolder a set")
    parser.add_argument("names", nargs="*", help="the sets to build; by default, all")
    arguments = parser.parse_args()
    out: Path = arguments.out
    sources = [SOURCES / name for name in arguments.names] or sorted(SOURCES.glob("*/"))
    # Files left by an earlier build would be searched but not labelled.
    if taken := [str(out / source.name) for source in sources if (out / source.name).exists()]:
        parser.error(f"already there: {', '.join(taken)}; remove that or name another folder")
    for source in sources:
        build_set(source, out / source.name)


if __name__ == "__main__":
    main()
