"""The view of what waits for the owner: proposals, and pairs of lines that may disagree."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Literal, cast

from starlette.responses import Response

from ...api.memory import Memory
from ...api.note_pages import NotePage
from ...workspace.errors import InputError, MemsearchError
from ...workspace.writing.plans import Source
from ...workspace.writing.review_queue import Proposal
from .visit import Banner, Visit, as_number

_PROPOSALS, _PAIRS, _SOURCES = 20, 10, 3
_AROUND = 1


@dataclass(frozen=True)
class Card:
    """A proposal, and each source with its lines if its note is still there."""

    proposal: Proposal
    sources: list[tuple[Source, NotePage | None]]


def _lines_around(memory: Memory, source: Source) -> NotePage | None:
    with suppress(MemsearchError):
        return memory.note(source.path, first=source.line - _AROUND, last=source.line + _AROUND)
    return None


def _card(memory: Memory, proposal: Proposal) -> Card:
    return Card(proposal, [(source, _lines_around(memory, source)) for source in proposal.sources[:_SOURCES]])


def review(visit: Visit) -> Response:
    memory = visit.memory
    proposals = visit.sliced(memory.review().proposals, _PROPOSALS)
    pairs = visit.sliced(memory.conflicts(session="main"), _PAIRS, "pairs")
    cards = [_card(memory, proposal) for proposal in proposals.items]
    return visit.page("review", proposals=proposals, cards=cards, pairs=pairs)


def decide(visit: Visit) -> Response:
    """A button sends `accept` or `reject`, with a proposal's number, or with `chosen` for those that are ticked."""
    verb = "accept" if visit.text("accept") else "reject"
    given = visit.texts("chosen") if visit.text(verb) == "chosen" else [visit.text(verb)]
    numbers = [as_number(text, "the proposal") for text in given]
    if not numbers:
        raise InputError("no proposal is ticked; tick some, or use a proposal's own buttons")
    memory = visit.memory
    if verb == "accept":
        edited = (number for number in numbers if visit.text(f"text-{number}") != visit.text(f"was-{number}"))
        result = memory.review(accept=numbers, edits={number: visit.text(f"text-{number}") for number in edited})
    else:
        result = memory.review(reject=numbers)
    message = f"{verb.capitalize()}ed {len(numbers)} proposal{'s' * (len(numbers) > 1)}."
    return visit.done(Banner(message, result, result.notices))


def settle(visit: Visit) -> Response:
    keep = cast(Literal["older", "newer", "both"], visit.text("keep"))
    report = visit.memory.settle(visit.text("pair"), keep=keep)
    message = "Both lines stay, and won't be listed again." if keep == "both" else "The other line was taken out."
    return visit.done(Banner(message, report, quotes=keep != "both"))
