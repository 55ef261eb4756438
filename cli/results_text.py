"""What `query` prints for a person. It works from the results' JSON, which the daemon sends, and imports little."""

from __future__ import annotations

from ..retrieval.voices import WHOSE_WORDS
from .painter import paint, paint_place

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

NO_RESULTS = "no results"


def pending_notice(pending: int) -> str:
    return f"still indexing: {pending} entries were searched by keywords only; `memsearch index` waits for them"


def _source(result: dict[str, Any]) -> str:
    day, heading = result["date"] or "", result["heading"]
    heading = heading.removeprefix(f"{day} > ") if heading != day else ""
    lines = "-".join(map(str, dict.fromkeys((result["start_line"], result["end_line"]))))
    whose = WHOSE_WORDS[result["voice"]]
    parts = (paint_place(f"{result['path']}:{lines}"), day, paint(heading, "dim"), whose and f"({whose})")
    return "  ".join(filter(None, parts))


def _remarks(result: dict[str, Any]) -> list[str]:
    remarks = []
    if newer := result["superseded_by"]:
        day = f" ({newer['date']})" if newer["date"] else ""
        remarks.append(paint(f"superseded by {newer['path']}:{newer['line']}{day}", "warning"))
    elif result["state"] != "live":
        remarks.append(paint(result["state"], "warning"))
    if result["also"]:
        shown = ", ".join(f"{place['path']}:{place['line']}" for place in result["also"][-2:])
        more = result["copies"] - 2
        remarks.append(paint(f"also in {shown}" + f" and {more} more" * (more > 0), "dim"))
    if result["explanation"]:
        parts = sorted(result["explanation"].items(), key=lambda part: -abs(part[1]))
        why = ", ".join(f"{name} {value:+.2f}" for name, value in parts if abs(value) >= 0.005)
        remarks.append(paint(f"score {result['score']:.3f}; its logit is {why}", "dim"))
    return remarks


def results_text(results: Sequence[dict[str, Any]], pieces: Sequence[Sequence[tuple[str, bool]]] = ()) -> str:
    """`pieces` has each result's text as `split_by_match` cuts it, if the matches are to stand out."""
    blocks = []
    for rank, result in enumerate(results, 1):
        parts = pieces[rank - 1] if pieces else [(result["text"], False)]
        text = "".join(paint(piece, "match" if found else None) for piece, found in parts)
        lines = [paint(result["lead"], "dim")] if result["lead"] else []
        lines += [*text.split("\n"), *_remarks(result)]
        blocks.append(f"{paint(f'{rank}.', 'bold')} {_source(result)}\n" + "".join(f"   {line}\n" for line in lines))
    return "\n".join(blocks)
