"""History, and the actions that are shown before they are done: undo, and what can be done to a line."""

from collections.abc import Callable
from typing import Literal, NamedTuple, cast

from starlette.responses import Response

from ...api.memory import Memory
from ...workspace.errors import ChangedError, InputError
from ...workspace.writing.patches import digest
from ...workspace.writing.plans import Report
from .diffs import rows_of
from .visit import Banner, Visit

_EVENTS, _ROWS = 10, 200
_AROUND = 3


class PageAction(NamedTuple):
    """One that is `quick` is done without asking, if it changes one line and reaches nothing else."""

    question: str
    button: str
    done: str
    run: Callable[[Memory, Visit, bool], Report]
    quick: bool = False


_PRIVATE = PageAction(
    "Make this private?",
    "Make it private",
    "Groups no longer see it.",
    lambda memory, visit, dry_run: memory.make_private(visit.place(), dry_run=dry_run),
)
_ACTIONS = {
    "correct": PageAction(
        "Correct this line?",
        "Correct it",
        "The line was corrected.",
        lambda memory, visit, dry_run: memory.correct(visit.place(), visit.text("text"), dry_run=dry_run),
    ),
    "forget": PageAction(
        "Forget this?",
        "Forget it",
        "It was forgotten.",
        lambda memory, visit, dry_run: memory.forget_line(visit.place(), dry_run=dry_run),
    ),
    "everywhere": PageAction(
        "Forget this everywhere?",
        "Forget all of it",
        "It was forgotten.",
        lambda memory, visit, dry_run: memory.forget_line(visit.place(), everywhere=True, dry_run=dry_run),
    ),
    "private": _PRIVATE,
    "keep private": _PRIVATE._replace(done="It stays private, with a plain mark.", quick=True),
    "share": PageAction(
        "Share all of this with groups?",
        "Share it",
        "It is no longer marked as private.",
        lambda memory, visit, dry_run: memory.share(visit.place(), dry_run=dry_run),
        quick=True,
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


def _gist(report: Report) -> str:
    """A hash of what would change, without its line numbers. The agent writes to the notes while the owner reads."""
    changes = [(change.op, change.path, change.text, change.old) for change in report.changes]
    return digest(ascii([changes, [each.text for each in report.reached]]).encode())


def _carry_out(visit: Visit, action: PageAction, versions: dict[str, str]) -> Response:
    onward = ""
    if visit.text("path") and not visit.text("back"):  # A line's own view can't tell of it: the line may be gone.
        place, is_gone = visit.place(), visit.text("action") in ("forget", "everywhere")
        onward = visit.link("/note", path=place.path, line=place.line, near=is_gone)
    report = action.run(visit.memory.as_seen(versions), visit, False)
    return visit.done(Banner(action.done, report, quotes=action.quick), onward)


def _tried(visit: Visit, action: PageAction) -> tuple[Report, dict[str, str]]:
    """What the action would do now, and the versions of the notes for which that holds."""
    named = visit.memory.versions([visit.text("path")])
    report = action.run(visit.memory, visit, True)
    return report, visit.memory.versions(change.path for change in report.changes) | named


def preview(visit: Visit) -> Response:
    report, versions = _tried(visit, action := _action(visit))
    if action.quick and len(report.changes) == 1 and not report.reached:
        return _carry_out(visit, action, versions)
    return visit.page("preview", action=action, report=report, rows=rows_of(report.diff), shown=_gist(report))


def apply(visit: Visit) -> Response:
    report, versions = _tried(visit, action := _action(visit))
    if _gist(report) != visit.text("shown"):
        raise ChangedError("this would now change other lines than those you were shown, so nothing was done")
    return _carry_out(visit, action, versions)


def line(visit: Visit) -> Response:
    try:
        path, number = (place := visit.place()).path, place.line
    except ChangedError:
        return visit.redirect(visit.link("/note", **{name: visit.text(name) for name in ("path", "line", "entry")}))
    page = visit.memory.note(path, first=number - _AROUND, last=number + _AROUND)
    passage = next((each for each in page.passages if each.start_line <= number <= each.end_line), None)
    if passage is None:
        raise InputError(f"{path}:{number} is blank or past the end now; open the note, and pick the line again")
    annotated = next(iter(visit.memory.annotations(place)), None) if passage.id else None
    return visit.page("line", note=page, passage=passage, annotated=annotated)


def annotate(visit: Visit) -> Response:
    """A button sends `add` or `remove`, with `cues` or `link`. No note changes, so nothing is shown first."""
    memory, place = visit.memory, visit.place()
    at = f"{place.path}:{place.line}"
    if only := visit.text("remove"):
        report = memory.unannotate(place, only=cast(Literal["cues", "link"], only))
        return visit.done(Banner("The annotations were changed.", report))
    cues = {"at": at, "cues": visit.text("cues").splitlines()}
    link = {"old": at, "new": visit.text("new").strip(), "how": visit.text("how", "replaced")}
    done = memory.annotate([cues if visit.text("add") == "cues" else link])
    if done.faults:
        remedy = "" if visit.text("add") else "; give the later line's note and number, as in memory/2026-04-20.md:3"
        raise InputError(f"that was not added, since {done.faults[0].partition(': ')[2]}{remedy}")
    return visit.done(Banner("The annotations were changed.", Report(id=done.id)))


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
    return visit.redirect(visit.link("/line", path=place.path, line=place.line))
