"""The page's addresses. Whatever writes is a POST."""

from collections.abc import Callable
from pathlib import Path

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from ...api.memory import Memory
from ...workspace.errors import AccessError, ChangedError, InputError, MemsearchError
from . import changing, checking, reading, reviewing
from .indexing import Indexing
from .templating import make_templates
from .visit import Site, Visit

View = Callable[[Visit], Response]

READS: dict[str, View] = {
    "/": reading.ask,
    "/results": reading.results,
    "/topic": reading.topic,
    "/note": reading.note,
    "/replies": reading.replies,
    "/review": reviewing.review,
    "/history": changing.history,
    "/history/change": changing.change,
    "/history/line": changing.changed_line,
    "/line": changing.line,
    "/privacy": checking.notes,
    "/privacy/secrets": checking.secrets,
    "/privacy/repeats": checking.repeats,
    "/privacy/doubts": checking.doubts,
    "/health": checking.health,
    "/health/doctor": checking.doctor,
    "/progress": checking.progress,
}
POSTS: dict[str, View] = {
    "/review/decide": reviewing.decide,
    "/review/settle": reviewing.settle,
    "/preview": changing.preview,
    "/apply": changing.apply,
    "/annotate": changing.annotate,
    "/health/index": checking.index,
}
_STATUSES = ((ChangedError, 409), (AccessError, 403), (InputError, 400), (MemsearchError, 503))
_LARGEST_FORM = 1_000_000  # bytes
_NO_PAGE = {
    404: "there is no such page; pick a view from the menu",
    405: "only a button on the page does that; go back",
}


def _answer(view: View, visit: Visit) -> Response:
    try:
        visit.memory = visit.memory.reopened()
        return view(visit)
    except MemsearchError as error:
        status = next(status for kind, status in _STATUSES if isinstance(error, kind))
        return visit.page("error", status, message=str(error), changed=isinstance(error, ChangedError))


def make_app(memory: Memory, indexing: Indexing, root: str) -> Starlette:
    site = Site(memory, indexing, root, make_templates(root))

    def route(path: str, view: View, method: str) -> Route:
        async def endpoint(request: Request) -> Response:
            size = request.headers.get("content-length", "0")
            if "transfer-encoding" in request.headers or not size.isdecimal() or int(size) > _LARGEST_FORM:
                raise HTTPException(413, "The form is over the limit of 1 MB, so nothing was done. Send less text.")
            fields = await request.form(max_files=0) if method == "POST" else request.query_params
            return await run_in_threadpool(_answer, view, Visit(site, request, fields))

        return Route(path, endpoint, methods=[method])

    def no_page(request: Request, error: Exception) -> Response:
        assert isinstance(error, HTTPException)
        message = _NO_PAGE.get(error.status_code, error.detail)
        return Visit(site, request, request.query_params).page(
            "error", error.status_code, message=message, changed=False
        )

    routes = [
        *(route(path, view, "GET") for path, view in READS.items()),
        *(route(path, view, "POST") for path, view in POSTS.items()),
        Mount("/static", StaticFiles(directory=Path(__file__).with_name("data") / "static")),
    ]
    return Starlette(routes=[Mount(root, routes=routes)], exception_handlers={HTTPException: no_page})
