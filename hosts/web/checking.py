"""The views that check on memory: Privacy, Health, and how far the index has got."""

from starlette.responses import Response

from ..doctor.examination import diagnose
from .visit import Visit

_ROWS = 40


def notes(visit: Visit) -> Response:
    every, part = visit.memory.visibility(), visit.text("name").strip().casefold()
    kinds = {
        "": every,
        "shared": [note for note in every if note.groups],
        "private": [note for note in every if not note.groups],
    }
    chosen = [note for note in kinds.get(visit.text("seen"), every) if part in note.path.casefold()]
    counts = {kind: len(found) for kind, found in kinds.items()}
    return visit.page("privacy_notes", notes=visit.sliced(chosen, _ROWS), counts=counts)


def secrets(visit: Visit) -> Response:
    return visit.page("privacy_secrets", secrets=visit.sliced(visit.memory.secrets(), _ROWS))


def repeats(visit: Visit) -> Response:
    flags = () if visit.site.indexing.running else visit.memory.audit().flags
    return visit.page("privacy_repeats", flags=visit.sliced([flag for flag in flags if flag.private], _ROWS))


def doubts(visit: Visit) -> Response:
    found = visit.sliced(visit.memory.doubts(), _ROWS)
    places = {doubt.place for doubt in found.items if doubt.place}
    lines = {place: visit.memory.note(place.path, first=place.line, last=place.line) for place in places}
    return visit.page("privacy_doubts", doubts=found, lines=lines)


def health(visit: Visit) -> Response:
    memory = visit.memory
    status = memory.status(session="main")
    skipped = visit.sliced(list(status.skipped.values()), _ROWS)
    return visit.page(
        "health", status=status, skipped=skipped, growth=memory.growth(), heartbeat=memory.heartbeat(health=True)
    )


def doctor(visit: Visit) -> Response:
    return visit.page("doctor", findings=diagnose(visit.memory))


def progress(visit: Visit) -> Response:
    status = visit.memory.status(session="main") if visit.site.indexing.running else None
    return visit.page("progress", status=status)


def index(visit: Visit) -> Response:
    visit.site.indexing.start()
    return visit.redirect(visit.link("/health"))
