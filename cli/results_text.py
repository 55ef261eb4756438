"""What `query` prints for a person."""

from collections.abc import Collection, Sequence

from ..retrieval.results import WHOSE_WORDS, Result
from .painter import in_colour, paint, paint_place


def _source(result: Result) -> str:
    day = result.date.isoformat() if result.date else ""
    heading = result.heading.removeprefix(f"{day} > ") if result.heading != day else ""
    whose = WHOSE_WORDS[result.voice]
    parts = (paint_place(result.citation), day, paint(heading, "dim"), whose and f"({whose})")
    return "  ".join(filter(None, parts))


def _remarks(result: Result) -> list[str]:
    remarks = []
    if newer := result.superseded_by:
        day = f" ({newer.date})" if newer.date else ""
        remarks.append(paint(f"superseded by {newer}{day}", "warning"))
    elif result.state != "live":
        remarks.append(paint(result.state, "warning"))
    if result.also:
        shown = ", ".join(f"{place.path}:{place.line}" for place in result.also[-2:])
        more = result.copies - 2
        remarks.append(paint(f"also in {shown}" + f" and {more} more" * (more > 0), "dim"))
    if result.explanation:
        parts = sorted(result.explanation.items(), key=lambda part: -abs(part[1]))
        why = ", ".join(f"{name} {value:+.2f}" for name, value in parts if abs(value) >= 0.005)
        remarks.append(paint(f"score {result.score:.3f}; its logit is {why}", "dim"))
    return remarks


def _with_matches_marked(text: str, terms: Collection[str]) -> str:
    if not (terms and in_colour()):
        return paint(text)
    from ..language.keywords import split_by_match

    return "".join(paint(piece, "match" if found else None) for piece, found in split_by_match(text, set(terms)))


def results_text(results: Sequence[Result], terms: Collection[str] = ()) -> str:
    """At a terminal, the words that match `terms` stand out."""
    blocks = []
    for rank, result in enumerate(results, 1):
        lines = [paint(result.lead, "dim")] if result.lead else []
        lines += [*_with_matches_marked(result.text, terms).split("\n"), *_remarks(result)]
        blocks.append(f"{paint(f'{rank}.', 'bold')} {_source(result)}\n" + "".join(f"   {line}\n" for line in lines))
    return "\n".join(blocks)
