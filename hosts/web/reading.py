"""The views that read: Ask, Topic, Replies, and a note."""

from typing import Any

from starlette.responses import Response

from ...retrieval.results import Context
from ...workspace.errors import ChangedError, MemsearchError
from ...workspace.writing.plans import Source
from .visit import Visit

_RESULTS, _MOST_RESULTS = 10, 100
_NOTES_TO_START_WITH = 8
_REPLIES = 10
_LINES, _LINES_ABOVE = 300, 60


def _blocks(visit: Visit, session: str) -> list[tuple[Context, list[str | None]]]:
    """Each block that the session may get, with the groups that get it. None is a group with no notes of its own."""
    memory, indexing = visit.memory, visit.site.indexing
    if indexing.running:
        memory.status(session="main")  # This waits until the notes are read. `context` would give up, and say nothing.
    chats = [None] if session != "group" else [visit.text("chat")] if visit.text("chat") else [*memory.groups(), None]
    blocks: dict[str, tuple[Context, list[str | None]]] = {}
    for chat in chats:
        block = memory.context(visit.text("q"), session=session, chat=chat, explain=True, timeout=indexing.timeout)
        blocks.setdefault(block.text, (block, []))[1].append(chat)
    return [found for text, found in blocks.items() if text]


def _found(visit: Visit) -> dict[str, Any]:
    memory, text, session = visit.memory, visit.text("q"), visit.text("as")
    timeout = visit.site.indexing.timeout
    if not text.strip():
        return {"notes": visit.sliced(memory.visibility(), _NOTES_TO_START_WITH)}
    if session:
        return {"blocks": _blocks(visit, session)}
    count = min(visit.number("k", _RESULTS), _MOST_RESULTS)
    since, until = visit.text("since") or None, visit.text("until") or None
    layers = visit.texts("layer")
    found = memory.search(
        text, session="main", k=count, layer=layers, since=since, until=until, explain=True, timeout=timeout
    )
    return {"found": found, "more": count + _RESULTS if len(found) == count < _MOST_RESULTS else None}


def _answer(visit: Visit) -> dict[str, Any]:
    """A bad date is said beside the box, which keeps what was typed."""
    try:
        return _found(visit)
    except MemsearchError as error:
        return {"problem": str(error)}


def ask(visit: Visit) -> Response:
    return visit.page("ask", groups=visit.memory.groups(), **_answer(visit))


def results(visit: Visit) -> Response:
    return visit.page("results", **_answer(visit))


def topic(visit: Visit) -> Response:
    text, timeout = visit.text("q"), visit.site.indexing.timeout
    return visit.page(
        "topic", about=visit.memory.about(text, session="main", timeout=timeout) if text.strip() else None
    )


def replies(visit: Visit) -> Response:
    return visit.page("replies", replies=visit.sliced(visit.memory.replies(), _REPLIES))


def note(visit: Visit) -> Response:
    """If the line that was asked for is gone, the page opens where it stood and lights up no other."""
    try:
        place, is_gone = visit.place(), False
    except ChangedError:
        place, is_gone = Source(visit.text("path"), visit.number("line", 0)), True
    line = place.line
    first = max(visit.number("first", line - _LINES_ABOVE if line > _LINES - _LINES_ABOVE else 1), 1)
    page = visit.memory.note(place.path, first=first, last=first + _LINES - 1)
    length = max(visit.number("end", 0) - visit.number("line", 0), 0) + 1
    # After a change, another line may have come to stand there.
    wanted = range(line, line if is_gone or visit.text("near") else line + length)
    return visit.page("note", note=page, wanted=wanted, is_gone=is_gone, first=first, size=_LINES)
