import base64
import hmac
import os
import select
import socket
import socketserver
import threading
import time
from urllib.parse import parse_qs, quote, urlsplit

import pytest

from agent_memsearch.adapters.webhooks import dingtalk_signature, kind_of, send
from agent_memsearch.api import ServiceError
from machine import webhook
from support import run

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


def test_feishu_is_signed_in_the_body_and_pings_nobody():
    with webhook((200, '{"StatusCode": 0, "code": 0, "data": {}, "msg": "success"}', {})) as hook:
        send(hook.url, '<at user_id="all"></at> 你好', {}, "feishu", "sesame")
    [(path, body)] = hook.posts
    seconds, sign = body.pop("timestamp"), body.pop("sign")
    assert "sign" not in path and abs(int(seconds) - time.time()) < 3600
    assert base64.b64decode(sign) == hmac.new(f"{seconds}\nsesame".encode(), digestmod="sha256").digest()
    assert body == {"msg_type": "text", "content": {"text": '＜at user_id="all">＜/at> 你好'}}


@pytest.mark.parametrize("lead", ["", "x", "xx"])
def test_wecom_gets_whole_characters_within_its_bytes_and_no_mention(lead):
    with webhook((200, '{"errcode": 0, "errmsg": "ok"}', {})) as hook:
        send(hook.url, f"{lead}<@all>{'记' * 2000}", {}, "wecom")
    [(_, body)] = hook.posts
    content = body["text"]["content"]
    assert body["msgtype"] == "text" and content.rstrip("记") == f"{lead}＜@all>"
    assert 2045 < len(content.encode()) <= 2048


def test_the_test_message_fails_when_the_service_refuses_it_with_http_200(root):
    with webhook((200, '{"code": 19024, "msg": "Key Words Not Found"}', {})) as hook:
        env = {"MEMSEARCH_NOTIFY_URL": hook.url, "MEMSEARCH_NOTIFY_KIND": "feishu"}
        done = run(root, "schedule", "notify", env=env, check=False)
    assert done.returncode == 1 and "keywords" in done.stderr and "Sent" not in done.stdout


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
        ("feishu", (200, '{"code": 19021, "msg": "sign match fail"}', {}), "19021; check notify_secret"),
        ("feishu", (200, '{"errcode": 0}', {}), "not Feishu's"),
        ("wecom", (200, '{"errcode": 93000, "errmsg": "invalid webhook url"}', {}), "93000; check notify_url"),
        ("wecom", (200, "[]", {}), "not WeCom's"),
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
    hosts = ["open.feishu.cn", "open.larksuite.com", "qyapi.weixin.qq.com", "mail.qq.com", "notfeishu.cn"]
    assert [kind_of(f"https://{host}/x") for host in hosts] == ["feishu", "feishu", "wecom", "webhook", "webhook"]


def test_feishus_rate_limit_is_waited_out_though_it_comes_with_http_200():
    too_fast = (200, '{"code": 11232, "msg": "frequency limited"}', {"Retry-After": "0.01"})
    with webhook(too_fast, too_fast, (200, '{"code": 0}', {})) as hook:
        send(hook.url, "hello", {}, "feishu")
    assert len(hook.posts) == 3


class SocksProxy(socketserver.StreamRequestHandler):
    """SOCKS5 with no password, to an IPv4 address, for one small request."""

    def handle(self):
        self.rfile.read(self.rfile.read(2)[1])
        self.wfile.write(b"\5\0")
        request = self.rfile.read(10)
        self.server.asked_for.append(int.from_bytes(request[8:]))
        with socket.create_connection(("127.0.0.1", self.server.asked_for[-1])) as target:
            self.wfile.write(b"\5\0\0\1" + bytes(6))
            while ready := select.select([self.connection, target], [], [], 5)[0]:
                if not (data := ready[0].recv(65536)):
                    break
                (target if ready[0] is self.connection else self.connection).sendall(data)


@pytest.mark.parametrize("scheme", ["socks5", "socks"])
def test_a_message_goes_through_a_socks_proxy(root, scheme):
    with webhook() as hook, socketserver.TCPServer(("127.0.0.1", 0), SocksProxy) as proxy:
        proxy.asked_for = []
        threading.Thread(target=proxy.handle_request, daemon=True).start()
        env = {name: "" for name in os.environ if name.lower().endswith("_proxy")}
        env |= {"all_proxy": f"{scheme}://127.0.0.1:{proxy.server_address[1]}", "MEMSEARCH_NOTIFY_URL": hook.url}
        run(root, "schedule", "notify", env=env)
    assert len(hook.posts) == 1 and proxy.asked_for == [urlsplit(hook.url).port]
