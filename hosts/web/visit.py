"""One request, as a view sees it: the memory, the fields that were sent, and the ways to answer."""

import re
import secrets
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from jinja2 import Environment
from starlette.datastructures import ImmutableMultiDict
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from ...api.memory import Memory
from ...workspace.errors import ChangedError, InputError
from ...workspace.writing.plans import Report, Source
from .indexing import Indexing
from .templating import link

T = TypeVar("T")
_OUTCOMES_KEPT = 20


@dataclass(frozen=True)
class Banner:
    """What an action did, for the page that follows it. One that wasn't shown first `quotes` what it changed."""

    message: str
    report: Report
    notices: Sequence[str] = ()
    quotes: bool = False


@dataclass(frozen=True)
class Site:
    """What lasts from one request to the next. `root` is the path under which the page is served."""

    memory: Memory
    indexing: Indexing
    root: str
    templates: Environment
    outcomes: dict[str, Banner] = field(default_factory=dict)


@dataclass(frozen=True)
class Slice(Generic[T]):
    """One page of a list. `key` is the field that holds its number."""

    items: Sequence[T]
    total: int
    number: int
    pages: int
    key: str


class Visit:
    def __init__(self, site: Site, request: Request, fields: ImmutableMultiDict[str, Any]) -> None:
        self.site = site
        self.request = request
        self.fields = fields
        self.memory = site.memory

    def text(self, name: str, default: str = "") -> str:
        return str(self.fields.get(name, default)).replace("\r\n", "\n")

    def texts(self, name: str) -> list[str]:
        return [str(value) for value in self.fields.getlist(name) if value]

    def number(self, name: str, default: int | None = None) -> int:
        return default if default is not None and not self.text(name) else as_number(self.text(name), name)

    def place(self) -> Source:
        """The line that a link or form names. If it gives its `entry` too, that is followed to where it stands now."""
        if not self.text("entry"):
            return Source(self.text("path"), self.number("line", 0))
        if place := self.memory.place_of(self.text("entry")):
            return place
        raise ChangedError(f"that line of {self.text('path')} was changed or removed since it was shown")

    def sliced(self, items: Sequence[T], size: int, key: str = "page") -> Slice[T]:
        pages = max(-(-len(items) // size), 1)
        number = min(max(self.number(key, 1), 1), pages)
        return Slice(items[(number - 1) * size : number * size], len(items), number, pages, key)

    def here(self, **changes: Any) -> str:
        """This page's address, with some fields changed."""
        query = {key: self.request.query_params.getlist(key) for key in self.request.query_params}
        return link("", self.request.url.path, **(query | {"done": None} | changes))

    def page(self, template: str, status: int = 200, /, **values: Any) -> Response:
        outcome, site = self.site.outcomes.get(self.text("done")), self.site
        shared = {"visit": self, "root": self.memory.workspace.root, "indexing": site.indexing, "outcome": outcome}
        html = self.site.templates.get_template(f"{template}.html").render(shared | values)
        return HTMLResponse(html.encode(errors="replace"), status)

    def done(self, outcome: Banner, address: str = "") -> Response:
        """Go on to a page that tells of it: by default the one that the form was on. Loading that does nothing."""
        key, outcomes = secrets.token_hex(4), self.site.outcomes
        outcomes[key] = outcome
        for old in list(outcomes)[:-_OUTCOMES_KEPT]:
            outcomes.pop(old, None)
        address = address or self.text("back")
        if not address.startswith(f"{self.site.root}/"):
            address = self.link("/history")
        return self.redirect(f"{address}{'&' if '?' in address else '?'}done={key}")

    def link(self, path: str, /, **query: Any) -> str:
        return link(self.site.root, path, **query)

    def redirect(self, address: str) -> Response:
        """The page's script goes there by itself, and would only fetch the page twice if it followed."""
        return RedirectResponse(address, 204 if self.request.headers.get("prefer") == "return=minimal" else 303)


def as_number(text: str, name: str) -> int:
    if not re.fullmatch("[0-9]{1,9}", text):
        raise InputError(f"{name} is {text!r}; give a whole number")
    return int(text)
