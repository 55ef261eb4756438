"""Results as text for a person: in colour at a terminal, plain in a pipe."""

import os
import re
import sys
from collections.abc import Iterable

from ..api.requests import Status
from ..retrieval.results import About, Result, SearchResults
from ..workspace.text import printable

_CODES = {"bold": "1", "dim": "2", "match": "1;33", "place": "36", "warning": "31"}


class Painter:
    """Neutralises the escape codes in what it is given, and adds its own if stdout is a terminal."""

    def __init__(self) -> None:
        self.colour = sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"

    def __call__(self, text: str, style: str | None = None) -> str:
        text = printable(text)
        return f"\x1b[{_CODES[style]}m{text}\x1b[0m" if self.colour and style and text else text

    def matches(self, text: str, terms: Iterable[str]) -> str:
        if not self.colour:
            return self(text)
        from ..language.keywords import split_by_match

        return "".join(self(piece, "match" if found else None) for piece, found in split_by_match(text, set(terms)))


def _one_line(text: str) -> str:
    return re.sub(r"\s*\n\s*", " ", text)


def _source(result: Result, paint: Painter) -> str:
    day = result.date.isoformat() if result.date else ""
    heading = result.heading.removeprefix(f"{day} > ") if result.heading != day else ""
    return "  ".join(filter(None, (paint(_one_line(result.citation), "place"), day, paint(heading, "dim"))))


def _remarks(result: Result, paint: Painter) -> list[str]:
    remarks = []
    if newer := result.superseded_by:
        day = f" ({newer.date})" if newer.date else ""
        remarks.append(paint(f"superseded by {newer.path}:{newer.line}{day}", "warning"))
    elif result.state != "live":
        remarks.append(paint(result.state, "warning"))
    if result.also:
        shown = ", ".join(f"{place.path}:{place.line}" for place in result.also[-2:])
        remarks.append(paint(f"also in {shown}" + f" and {result.copies - 2} more" * (result.copies > 2), "dim"))
    if result.explanation:
        parts = sorted(result.explanation.items(), key=lambda part: -abs(part[1]))
        why = ", ".join(f"{name} {value:+.2f}" for name, value in parts if abs(value) >= 0.005)
        remarks.append(paint(f"score {result.score:.3f}; its logit is {why}", "dim"))
    return remarks


def results_text(found: SearchResults) -> str:
    paint = Painter()
    blocks = []
    for rank, result in enumerate(found, 1):
        lines = [paint(result.lead, "dim")] if result.lead else []
        lines += [*paint.matches(result.text, found.terms).split("\n"), *_remarks(result, paint)]
        blocks.append(
            f"{paint(f'{rank}.', 'bold')} {_source(result, paint)}\n" + "".join(f"   {line}\n" for line in lines)
        )
    return "\n".join(blocks)


def about_text(about: About) -> str:
    from ..retrieval.about import gist

    paint = Painter()
    lines = []
    for title, results in (about.briefing.parts() | {"More": about.others()}).items():
        lines += ["", paint(title, "bold")] if results else []
        for result in results:
            day = f"{result.date}  " if result.date else ""
            state = "superseded" if result.superseded_by else result.state
            stale = paint(f" ({state})", "warning") if state != "live" else ""
            lines.append(f"- {day}{paint(gist(result))}{stale}  {paint(f'[{_one_line(result.citation)}]', 'place')}")
    return "\n".join(lines[1:] or [paint(f"Memory holds nothing about {about.topic}.")]) + "\n"


def status_text(status: Status) -> str:
    lines = [f"Workspace  {status.workspace}", f"Model      {status.model} ({status.backend})"]
    lines.append(f"Indexed    {status.files} files, {status.chunks} entries, as a {status.session} session sees them")
    lines += [
        f"  {layer:<10} {count.files:>6} files {count.chunks:>8} entries" for layer, count in status.layers.items()
    ]
    if status.pending:
        lines.append(f"Pending    {status.pending} entries have no vector yet; `memsearch index` adds them")
    lines += [f"Skipped    {reason}" for reason in status.skipped.values()]
    lines += [f"Job        {job.describe()}" for job in status.jobs]
    return "\n".join(lines)
