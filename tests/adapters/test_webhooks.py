from urllib.parse import parse_qs, quote, urlsplit

import pytest

from agent_memsearch.adapters.webhooks import dingtalk_signature, kind_of, send
from agent_memsearch.api import ServiceError
from machine import webhook

PINGS = "<!channel> @everyone & 你好"


def test_dingtalk_signature_matches_the_known_vector():
    signature = quote(dingtalk_signature("SECtest", 1700000000000), safe="")
    assert signature == "aZLLrriXgn05YbwaGR7knYsLeJADjr9NwLaNNKpxh4g%3D"


def test_dingtalk_is_signed_and_keeps_its_token():
    with webhook((200, '{"errcode": 0, "errmsg": "ok"}', {})) as hook:
        send(hook.url, "hello", {}, "dingtalk", "SECtest")
    [(path, body)] = hook.posts
    query = {name: value for name, [value] in parse_qs(urlsplit(path).query).items()}
    assert query["access_token"] == "T0KEN"
    assert query["sign"] == dingtalk_signature("SECtest", int(query["timestamp"]))
    assert body == {"msgtype": "text", "text": {"content": "hello"}}


@pytest.mark.parametrize(
    ("kind", "body"),
    [
        ("slack", {"text": "&lt;!channel&gt; @everyone &amp; 你好", "mrkdwn": False}),
        ("discord", {"content": PINGS, "allowed_mentions": {"parse": []}}),
        ("auto", {"text": PINGS, "runs": []}),
    ],
)
def test_text_pings_nobody(kind, body):
    with webhook() as hook:
        send(hook.url, PINGS, {"runs": []}, kind)
    assert hook.posts[0][1] == body


def test_a_long_message_fits_discord_which_is_asked_to_confirm():
    with webhook((204, "", {})) as hook:
        send(hook.url, "x" * 5000, {}, "discord")
    [(path, body)] = hook.posts
    assert path.endswith("wait=true") and len(body["content"]) <= 2000


def test_a_short_rate_limit_is_waited_out():
    with webhook((429, "", {"Retry-After": "0.01"})) as hook:
        send(hook.url, "hello", {}, "slack")
    assert len(hook.posts) == 2


@pytest.mark.parametrize(
    ("kind", "reply", "cause"),
    [
        ("dingtalk", (200, '{"errcode": 310000, "errmsg": "sign not match"}', {}), "310000; check notify_secret"),
        ("dingtalk", (200, "<html>", {}), "not DingTalk's"),
        ("slack", (404, "no_service", {}), "HTTP 404"),
        ("discord", (429, "", {"Retry-After": "600"}), "rate-limited"),
        ("webhook", (302, "", {"Location": "/elsewhere"}), "HTTP 302"),
    ],
)
def test_failures_name_the_cause_but_not_the_url(kind, reply, cause):
    with webhook(reply) as hook, pytest.raises(ServiceError, match=cause) as raised:
        send(hook.url, "hello", {}, kind)
    assert "T0KEN" not in str(raised.value) and len(hook.posts) == 1


def test_the_service_is_told_by_its_host():
    hosts = ["oapi.dingtalk.com", "hooks.slack.com", "discord.com", "slack.com.example.org"]
    assert [kind_of(f"https://{host}/x") for host in hosts] == ["dingtalk", "slack", "discord", "webhook"]
