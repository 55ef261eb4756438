"""The page shows private memory, so each way in is tried: in a real browser, and with what a browser wouldn't send."""

import re
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import httpx
import pytest
from distilling_support import notes_of, text_of

from agent_memsearch.hosts.web.app import POSTS, READS
from support import run, write

expect = pytest.importorskip("playwright.sync_api").expect

FORGET = {"action": "forget", "path": "MEMORY.md", "line": "4"}


def origin_of(address):
    return f"http://{httpx.URL(address).netloc.decode()}"


@pytest.fixture
def base(site):
    return site[1].partition("/?")[0]


@pytest.fixture
def client(site, base, root):
    with httpx.Client(base_url=base, trust_env=False) as client:
        client.get(site[1])
        yield client


@pytest.fixture
def elsewhere(base):
    """Another site on this machine, with a form and a frame for us. It shows the cookies that it is sent."""
    fields = "".join(f"<input name={name} value={value}>" for name, value in FORGET.items())
    html = f'<iframe src="{base}/note?path=MEMORY.md"></iframe><form method=post action="{base}/apply">{fields}<button>'

    class Site(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            self.wfile.write(f"<p>Cookies: {self.headers['Cookie']}</p>{html}".encode())

    with ThreadingHTTPServer(("127.0.0.1", 0), Site) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


def test_a_form_over_the_limit_is_refused(client, site):
    answer = client.post("/apply", data=FORGET | {"text": "x" * 1_100_000}, headers={"Origin": origin_of(site[1])})
    assert answer.status_code == 413 and "over the limit of 1 MB" in answer.text


@pytest.mark.skipif(not Path("/proc/net/tcp").exists(), reason="reads Linux's table of sockets")
def test_it_listens_on_loopback_alone(base):
    port = f":{httpx.URL(base).port:04X}"
    rows = [row.split() for table in Path("/proc/net").glob("tcp*") for row in table.read_text().splitlines()]
    assert [row[1] for row in rows if row[1].endswith(port) and row[3] == "0A"] == [f"0100007F{port}"]


def test_the_token_becomes_a_cookie_and_nothing_is_shown_without_one(stranger, site, base, root):
    for address in (*READS, "/?token=wrong", "/?token=", "/static/page.js"):
        assert stranger.goto(base + address).status == 403
    expect(stranger.locator("body")).to_contain_text("open the address that `memsearch ui` printed")
    assert stranger.goto(site[1]).status == 200 and stranger.url == f"{base}/"
    [cookie] = stranger.context.cookies()
    assert cookie["httpOnly"] and cookie["sameSite"] == "Strict" and cookie["value"] not in site[1]


def test_a_foreign_name_for_our_address_is_refused(stranger, site):
    answer = stranger.goto(site[1].replace("127.0.0.1", "rebound.localhost"))
    assert answer.status == 403 and "SSH tunnel" in answer.text()


def test_another_site_can_neither_frame_read_nor_post(page, root, base, elsewhere):
    before, other = notes_of(root), page.context.new_page()
    other.goto(elsewhere)
    assert not any("clinic" in frame.content() for frame in other.frames)
    reading = "url => fetch(url, {credentials: 'include'}).then(answer => answer.text(), () => 'blocked')"
    assert other.evaluate(reading, f"{base}/note?path=MEMORY.md") == "blocked"
    other.get_by_role("button").click()
    expect(other.locator("body")).to_contain_text("did not come from this page")
    assert notes_of(root) == before


def test_another_server_on_this_machine_is_not_sent_the_cookie(page, elsewhere):
    other = page.context.new_page()
    other.goto(elsewhere)
    assert page.context.cookies() and "Cookies: None" in other.content()


def test_only_a_post_from_the_page_itself_writes(client, root, base):
    before = notes_of(root)
    assert {client.get(address, params=FORGET).status_code for address in POSTS} == {405}
    for origin in ({}, {"Origin": "null"}, {"Origin": "http://127.0.0.1:1"}):
        assert client.post("/apply", data=FORGET, headers=origin).status_code == 403
    assert notes_of(root) == before
    own = {"Origin": origin_of(base)}
    assert client.post("/apply", data=FORGET, headers=own).status_code == 409  # It has not been shown.
    [shown] = re.findall(r'name="shown" value="(\w+)"', client.post("/preview", data=FORGET, headers=own).text)
    done = client.post("/apply", data=FORGET | {"shown": shown, "back": "http://127.0.0.1:1/"}, headers=own)
    assert done.status_code == 303 and done.headers["location"].startswith(httpx.URL(base).path)
    assert "clinic" not in text_of(root)


def test_a_notes_html_links_and_images_stay_text(page, root):
    lines = [
        "<script>alert('kiln')</script> <img src=x onerror=alert('kiln')>",
        "[kiln manual](javascript:alert(1)) and [kiln shop](http://127.0.0.1:9/shop) and <http://127.0.0.1:9/kiln>",
        "![kiln](http://127.0.0.1:9/pixel.png) <iframe src=http://127.0.0.1:9/></iframe><style>*{color:red}</style>",
    ]
    name = 'memory/<i onclick=x>"kiln.md'
    write(root, {name: "# <b>kiln</b>\n" + "".join(f"- {line}\n" for line in lines)})
    for address in (f"/note?path={name}", f"/line?path={name}&line=2", "/?q=kiln", "/?q=kiln&as=main", "/topic?q=kiln"):
        page.goto(f".{address}")
        expect(page.locator("main")).to_contain_text("kiln")
        live = "script, img, iframe, style, b, i, a:not([href^='/'])"
        assert page.locator("main").locator(live).count() == 0, address
    page.goto(f"./note?path={name}")
    expect(page.locator("article")).to_contain_text(lines[0])


def test_the_policy_stops_a_script_that_did_get_in(page):
    inject = "document.body.append(Object.assign(document.createElement('script'), {text: 'window.ran = true'}))"
    page.evaluate(inject)
    assert page.evaluate("window.ran") is None


@pytest.mark.parametrize("value", ["", "9" * 5000, "-1", "../../outside.md", "\0", "%ff²"])
def test_an_odd_field_is_no_crash_and_reads_nothing_outside(client, root, base, value):
    write(root.parent, {"outside.md": "- The safe is behind the picture.\n"})
    good = FORGET | {"q": "fair", "text": "A line.", "action": "correct"}
    for name in (
        *good,
        "k",
        "since",
        "layer",
        "as",
        "change",
        "page",
        "first",
        "before",
        "accept",
        "keep",
        "entry",
        "words",
    ):
        fields = good | {name: value}
        answers = [client.get(address, params=fields) for address in ("/results", "/note", "/line", "/history/line")]
        posts = ("/preview", "/review/decide", "/review/settle")
        answers += [client.post(address, data=fields, headers={"Origin": origin_of(base)}) for address in posts]
        assert all(each.status_code < 500 and "behind the picture" not in each.text for each in answers), name


@pytest.mark.parametrize("ceiling", [{"MEMSEARCH_SESSION": "group"}, {"MEMSEARCH_SESSION": "subagent"}])
def test_it_does_not_start_under_a_ceiling(root, ceiling):
    done = run(root, "ui", "--no-open", env=ceiling, check=False)
    assert (done.returncode, done.stdout) == (1, "") and "may not open the owner's page" in done.stderr


def test_a_port_that_is_taken_is_named(root):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = run(root, "ui", "--no-open", "--port", taken.getsockname()[1], check=False)
    assert done.returncode and "give another with --port" in done.stderr
