"""What every request must pass, and the headers that every answer carries. The page shows private memory."""

import re
import secrets
from urllib.parse import urlencode

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

# Any port, since a tunnel may bring the page to another.
_LOOPBACK = re.compile(r"(?:127\.0\.0\.1|localhost|\[::1\])(?::\d{1,5})?", re.IGNORECASE)
_COOKIE = "memsearch"
_OWN_REQUESTS = ("same-origin", "none")
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",  # With no-referrer, browsers send our own forms with a null Origin.
    "X-Content-Type-Options": "nosniff",
    "X-DNS-Prefetch-Control": "off",
    "X-Frame-Options": "DENY",
}


def _same(given: str, wanted: str) -> bool:
    return secrets.compare_digest(given.encode(errors="replace"), wanted.encode())


class Keys:
    """The secrets of one run. A browser's command line is there for all users to read, so its `ticket` works once.

    Cookies don't tell ports apart. So the page lives under a secret `root` path, the only one that the cookie is sent
    to, and which no other server on this machine knows.
    """

    def __init__(self) -> None:
        self.token, self.ticket, self.cookie = (secrets.token_urlsafe(32) for _ in range(3))
        self.root = f"/{secrets.token_hex(16)}"
        self._ticket_is_used = False

    def admit(self, given: str) -> bool:
        if _same(given, self.ticket) and not self._ticket_is_used:
            self._ticket_is_used = True
            return True
        return _same(given, self.token)


def _refusal(why: str) -> Response:
    return PlainTextResponse(f"memsearch: {why}\n", 403)


class Guard:
    def __init__(self, app: ASGIApp, keys: Keys) -> None:
        self._app = app
        self._keys = keys

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        await (self._turned_away(Request(scope)) or self._app)(scope, receive, send_with_headers)

    def _turned_away(self, request: Request) -> Response | None:
        host = _LOOPBACK.fullmatch(request.headers.get("host", ""))
        if host is None:
            return _refusal("this page answers only as 127.0.0.1 or localhost; from another machine, use an SSH tunnel")
        reads, own = request.method in ("GET", "HEAD"), f"http://{host[0]}"
        if request.headers.get("origin", own if reads else "") != own:
            return _refusal("the request did not come from this page; use the page itself")
        elsewhere = request.headers.get("sec-fetch-site", "none") not in _OWN_REQUESTS
        if reads and "token" in request.query_params:
            return self._signing_in(request, elsewhere)
        if elsewhere:
            return _refusal("another site led here; open the address that `memsearch ui` printed")
        if not _same(request.cookies.get(_COOKIE, ""), self._keys.cookie):
            return _refusal("this browser isn't signed in; open the address that `memsearch ui` printed")
        return None

    def _signing_in(self, request: Request, elsewhere: bool) -> Response:
        if not self._keys.admit(request.query_params["token"]):
            return _refusal(
                "the token is wrong, or is from an earlier run; open the address that `memsearch ui` printed"
            )
        query = urlencode([pair for pair in request.query_params.multi_items() if pair[0] != "token"])
        view = request.scope["path"].removeprefix(self._keys.root)
        path = self._keys.root + (view if re.fullmatch(r"(?:/\w+)+", view, re.ASCII) else "/")
        target = f"{path}?{query}" if query else path
        # After a click on another site, such as a terminal in a browser, a redirect would still count as from there.
        response = (
            PlainTextResponse("Signed in.\n", headers={"Refresh": f"0; url={target}"})
            if elsewhere
            else RedirectResponse(target, 303)
        )
        response.set_cookie(_COOKIE, self._keys.cookie, path=f"{self._keys.root}/", httponly=True, samesite="strict")
        return response
