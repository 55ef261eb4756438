"""What `about` and `status` print for a person."""

from ..api.requests import Status
from ..retrieval.results import WHOSE_WORDS, About
from .painter import paint, paint_place


def about_text(about: About) -> str:
    from ..retrieval.about import gist

    lines = []
    for title, results in (about.briefing.parts() | {"More": about.others()}).items():
        lines += ["", paint(title, "bold")] if results else []
        for result in results:
            day = f"{result.date}  " if result.date else ""
            state = "superseded" if result.superseded_by else result.state
            stale = paint(f" ({state})", "warning") if state != "live" else ""
            whose = paint(f" ({WHOSE_WORDS[result.voice]})", "dim") if WHOSE_WORDS[result.voice] else ""
            lines.append(f"- {day}{paint(gist(result))}{whose}{stale}  {paint_place(f'[{result.citation}]')}")
    return "\n".join(lines[1:] or [paint(f"Memory holds nothing about {about.topic}.")]) + "\n"


def status_text(status: Status) -> str:
    lines = [f"Workspace  {status.workspace}", f"Model      {status.model} ({status.backend})"]
    lines.append(f"Indexed    {status.files} notes, {status.chunks} entries, as a {status.session} session sees them")
    lines += [
        f"  {layer:<10} {count.files:>6} notes {count.chunks:>8} entries" for layer, count in status.layers.items()
    ]
    if status.pending:
        lines.append(f"Pending    {status.pending} entries have no vector yet; `memsearch index` adds them")
    lines += [f"Skipped    {reason}" for reason in status.skipped.values()]
    lines += [f"Job        {job.describe()}" for job in status.jobs]
    return "\n".join(lines)
