"""History, and the actions that are shown before they are done: undo, and what can be done to a line."""

from collections.abc import Callable
from typing import Literal, NamedTuple, cast

from starlette.responses import Response

from ...api.memory import Memory
from ...workspace.errors import InputError
from ...workspace.writing.plans import Report, Source
from .diffs import rows_of
from .visit import Banner, Visit

_EVENTS, _ROWS = 10, 200
_AROUND = 3


class PageAction(NamedTuple):
    question: str
    button: str
    done: str
    run: Callable[[Memory, Visit, bool], Report]


def _place(visit: Visit) -> Source:
    return Source(visit.text("path"), visit.number("line"))


def _forget_everywhere(memory: Memory, visit: Visit, dry_run: bool) -> Report:
    only = None if dry_run else visit.text("only").splitlines()
    return memory.forget(visit.text("words"), session="main", only=only, dry_run=dry_run)


_ACTIONS = {
    "correct": PageAction(
        "Correct this line?",
        "Correct it",
        "The line was corrected.",
        lambda memory, visit, dry_run: memory.correct(_place(visit), visit.text("text"), dry_run=dry_run),
    ),
    "forget": PageAction(
        "Forget this?",
        "Forget it",
        "It was forgotten.",
        lambda memory, visit, dry_run: memory.forget_line(_place(visit), dry_run=dry_run),
    ),
    "everywhere": PageAction("Forget this everywhere?", "Forget all of it", "It was forgotten.", _forget_everywhere),
    "private": PageAction(
        "Make this private?",
        "Make it private",
        "Groups no longer see it.",
        lambda memory, visit, dry_run: memory.make_private(_place(visit), dry_run=dry_run),
    ),
    "undo": PageAction(
        "Take this change back?",
        "Undo it",
        "The change was taken back.",
        lambda memory, visit, dry_run: memory.undo(visit.number("change"), session="main", dry_run=dry_run),
    ),
}


def _action(visit: Visit) -> PageAction:
    if action := _ACTIONS.get(visit.text("action")):
        return action
    raise InputError(f"there is no action {visit.text('action')!r}; use {', '.join(_ACTIONS)}")


def preview(visit: Visit) -> Response:
    action, seen = _action(visit), visit.versions()
    report = action.run(visit.memory.as_seen(seen), visit, True)
    rows = rows_of(report.diff)
    seen = visit.memory.versions({row.path for row in rows}) | seen
    return visit.page("preview", action=action, report=report, rows=rows, seen=seen)


def apply(visit: Visit) -> Response:
    action = _action(visit)
    outcome = Banner(action.done, action.run(visit.memory.as_seen(visit.versions()), visit, False))
    if visit.text("action") in ("undo", "everywhere"):
        return visit.done(outcome, "/history")
    return visit.done(outcome, "/note", path=visit.text("path"), line=visit.number("line"))


def line(visit: Visit) -> Response:
    path, number = (place := visit.place()).path, place.line
    page = visit.memory.note(path, first=number - _AROUND, last=number + _AROUND)
    passage = next((each for each in page.passages if each.start_line <= number <= each.end_line), None)
    if passage is None:
        raise InputError(f"{path}:{number} is blank or past the end now; open the note, and pick the line again")
    annotated = next(iter(visit.memory.annotations(place)), None)
    return visit.page("line", note=page, passage=passage, annotated=annotated)


def annotate(visit: Visit) -> Response:
    """A button sends `add` or `remove`, with `cues` or `link`. No note changes, so nothing is shown first."""
    memory, place = visit.memory.as_seen(visit.versions()), _place(visit)
    at = f"{place.path}:{place.line}"
    if only := visit.text("remove"):
        report = memory.unannotate(place, only=cast(Literal["cues", "link"], only))
    else:
        cues = {"at": at, "cues": visit.text("cues").splitlines()}
        link = {"old": at, "new": visit.text("new").strip(), "how": visit.text("how", "replaced")}
        done = memory.annotate([cues if visit.text("add") == "cues" else link])
        if done.faults:
            raise InputError(f"that was not added, since {done.faults[0].partition(': ')[2]}")
        report = Report(id=done.id)
    return visit.done(Banner("The annotations were changed.", report), "/line", path=place.path, line=place.line)


def history(visit: Visit) -> Response:
    events = visit.memory.history(session="main", limit=_EVENTS + 1, before=visit.number("before", 0) or None)
    shown = [(event, rows_of(event.diff)) for event in events[:_EVENTS]]
    return visit.page("history", events=shown, older=events[_EVENTS - 1].id if events[_EVENTS:] else None)


def change(visit: Visit) -> Response:
    [event] = visit.memory.history(visit.number("change"), session="main")
    return visit.page("change", event=event, rows=visit.sliced(rows_of(event.diff), _ROWS))


def changed_line(visit: Visit) -> Response:
    """From a line that a change added, to where it stands now."""
    [event] = visit.memory.history(visit.number("change"), session="main")
    row = next((row for row in rows_of(event.diff) if row.place == visit.number("row")), None)
    place = row and visit.memory.locate(row.path, row.text, near=row.line)
    if not place:
        raise InputError("that line was changed or removed since; search for what it said")
    return visit.redirect("/line", path=place.path, line=place.line)
