"""The views that read: Ask, Topic, and a note."""

from typing import Any

from starlette.responses import Response

from ...workspace.errors import MemsearchError
from .visit import Visit

_RESULTS, _MOST_RESULTS = 10, 100
_NOTES_TO_START_WITH = 8
_LINES, _LINES_ABOVE = 300, 60


def _found(visit: Visit) -> dict[str, Any]:
    memory, text, session = visit.memory, visit.text("q"), visit.text("as")
    timeout = visit.site.indexing.timeout
    if not text.strip():
        return {"notes": visit.sliced(memory.visibility(), _NOTES_TO_START_WITH)}
    if session:
        chat = visit.text("chat") if session == "group" else ""
        return {"block": memory.context(text, session=session, chat=chat or None, explain=True, timeout=timeout)}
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


def note(visit: Visit) -> Response:
    path, line = (place := visit.place()).path, place.line
    first = max(visit.number("first", line - _LINES_ABOVE if line > _LINES - _LINES_ABOVE else 1), 1)
    page = visit.memory.note(path, first=first, last=first + _LINES - 1)
    wanted = range(line, line + max(visit.number("end", 0) - visit.number("line", 0), 0) + 1)
    return visit.page("note", note=page, wanted=wanted, first=first, size=_LINES)
