"""Posting a short message to a chat service or a plain webhook. The URL is a secret: no error holds it."""

import base64
import hmac
import html
import re
import time
from collections.abc import Mapping
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import httpx

from ..workspace.errors import ServiceError, SettingsError

_KINDS = {
    "dingtalk.com": "dingtalk",
    "feishu.cn": "feishu",
    "larksuite.com": "feishu",
    "qyapi.weixin.qq.com": "wecom",
    "slack.com": "slack",
    "discord.com": "discord",
    "discordapp.com": "discord",
}
_MAX_CHARACTERS = 1900  # Discord's limit is 2,000. At four bytes each, this is also within DingTalk's and Feishu's.
_WECOM_BYTES = 2048
_TIMEOUT_SECONDS = 15
_MAX_RETRY_SECONDS = 10
# Feishu is busiest on the hour, when jobs run. DingTalk and WeCom block a robot for a minute or more, so they get none.
_FEISHU_TOO_FAST = 11232
_PAUSES = (2.0, 5.0, 10.0)  # seconds before each further try


class _Verdict(NamedTuple):
    """Where a service whose failures come as HTTP 200 puts its error code, and the remedies for some codes."""

    service: str
    field: str
    remedies: dict[int, str]


_SIGNING = "check notify_secret and this machine's clock"
_KEYWORD = "add `memsearch` to the robot's keywords"
_TOO_FAST = "it is rate-limited, so shorten notify_jobs"
_VERDICTS = {
    "dingtalk": _Verdict(
        "DingTalk",
        "errcode",
        {310000: f"{_SIGNING}, or {_KEYWORD}", 130101: _TOO_FAST, 90030: "its quota of calls is used up"},
    ),
    "feishu": _Verdict(
        "Feishu",
        "code",
        {
            19021: _SIGNING,
            19022: "add this machine's address to the robot's list",
            19024: _KEYWORD,
            _FEISHU_TOO_FAST: _TOO_FAST,
        },
    ),
    "wecom": _Verdict("WeCom", "errcode", {45009: _TOO_FAST}),
}


def kind_of(url: str) -> str:
    """The service that a URL's host belongs to; `webhook` for any other."""
    host = f".{urlsplit(url).hostname}"
    return next((kind for domain, kind in _KINDS.items() if host.endswith(f".{domain}")), "webhook")


def dingtalk_signature(secret: str, milliseconds: int) -> str:
    return base64.b64encode(hmac.digest(secret.encode(), f"{milliseconds}\n{secret}".encode(), "sha256")).decode()


def feishu_signature(secret: str, seconds: int) -> str:
    """What DingTalk signs is the key here, and the message is empty."""
    return base64.b64encode(hmac.digest(f"{seconds}\n{secret}".encode(), b"", "sha256")).decode()


def _untagged(text: str) -> str:
    """Feishu and WeCom read `<at ...>`, `<@id>` and `<a ...>` in plain text, so the bracket becomes a look-alike."""
    return text.replace("<", "＜")


def _body(kind: str, text: str, fields: Mapping[str, Any]) -> dict[str, Any]:
    """The text in the service's form, with nothing in it that pings anyone."""
    text = text[:_MAX_CHARACTERS]
    if kind == "dingtalk":
        return {"msgtype": "text", "text": {"content": text}}
    if kind == "feishu":
        return {"msg_type": "text", "content": {"text": _untagged(text)}}
    if kind == "wecom":
        return {"msgtype": "text", "text": {"content": _untagged(text).encode()[:_WECOM_BYTES].decode(errors="ignore")}}
    if kind == "slack":
        return {"text": html.escape(text, quote=False), "mrkdwn": False}
    if kind == "discord":
        return {"content": text, "allowed_mentions": {"parse": []}}
    return {"text": text, **fields}


def _post(kind: str, url: str, secret: str | None, body: dict[str, Any]) -> httpx.Response:
    address = httpx.URL(url)
    if kind == "dingtalk" and secret:
        now = time.time_ns() // 10**6
        address = address.copy_merge_params({"timestamp": now, "sign": dingtalk_signature(secret, now)})
    elif kind == "feishu" and secret:
        now = int(time.time())
        body = body | {"timestamp": str(now), "sign": feishu_signature(secret, now)}
    elif kind == "discord":
        # Without `wait`, Discord reports success even for a message that it drops.
        address = address.copy_merge_params({"wait": "true"})
    return httpx.post(address, json=body, timeout=_TIMEOUT_SECONDS)


def _code(reply: httpx.Response, verdict: _Verdict) -> int | None:
    try:
        return int(reply.json()[verdict.field])
    except (ValueError, KeyError, TypeError, OverflowError):
        return None


def _retry_after(reply: httpx.Response, kind: str, usual: float) -> float | None:
    """How long to wait, if the reply is a rate limit that will soon be over."""
    limited = reply.status_code == 429 or (kind == "feishu" and _code(reply, _VERDICTS[kind]) == _FEISHU_TOO_FAST)
    wait = reply.headers.get("Retry-After", str(usual))
    brief = re.fullmatch(r"\d+(?:\.\d+)?", wait) and float(wait) <= _MAX_RETRY_SECONDS
    return float(wait) if limited and brief else None


def _check(reply: httpx.Response, verdict: _Verdict) -> None:
    code = _code(reply, verdict)
    if code is None:
        raise ServiceError(f"the reply is not {verdict.service}'s; check notify_url and notify_kind")
    if code:
        remedy = verdict.remedies.get(code, "check notify_url")
        raise ServiceError(f"{verdict.service} answered with error {code}; {remedy}")


def send(url: str, text: str, fields: Mapping[str, Any], kind: str = "auto", secret: str | None = None) -> None:
    """Post `text`; a plain webhook also gets `fields`. A short rate limit is waited out, up to three times."""
    try:
        kind = kind_of(url) if kind == "auto" else kind
        body = _body(kind, text, fields)
        reply = _post(kind, url, secret, body)
        for pause in _PAUSES:
            if (wait := _retry_after(reply, kind, pause)) is None:
                break
            time.sleep(wait)
            reply = _post(kind, url, secret, body)
    except (httpx.InvalidURL, ValueError):
        raise SettingsError("notify_url is not a valid URL; copy it again from the chat service") from None
    except httpx.HTTPError as error:
        raise ServiceError(
            f"the webhook can't be reached ({type(error).__name__}); check notify_url and the network"
        ) from None
    if not reply.is_success:
        remedy = _TOO_FAST if reply.status_code == 429 else "check notify_url"
        raise ServiceError(f"the webhook answered HTTP {reply.status_code}; {remedy}")
    if kind in _VERDICTS:
        _check(reply, _VERDICTS[kind])
