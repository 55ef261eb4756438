"""Posting a short message to DingTalk, Slack, Discord or a plain webhook. The URL is a secret: no error holds it."""

import base64
import hmac
import html
import re
import time
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit

import httpx

from ..workspace.errors import ServiceError, SettingsError

_KINDS = {"dingtalk.com": "dingtalk", "slack.com": "slack", "discord.com": "discord", "discordapp.com": "discord"}
_MAX_CHARACTERS = 1900  # Discord's limit, 2,000, is the tightest.
_TIMEOUT_SECONDS = 15
_MAX_RETRY_SECONDS = 10
_DINGTALK_REMEDIES = {
    "310000": "check notify_secret and this machine's clock, or add `memsearch` to the robot's keywords",
    "130101": "it takes 20 messages a minute; shorten notify_jobs",
    "90030": "its quota of calls is used up",
}


def kind_of(url: str) -> str:
    """The service that a URL's host belongs to; `webhook` for any other."""
    return _KINDS.get(".".join((urlsplit(url).hostname or "").split(".")[-2:]), "webhook")


def dingtalk_signature(secret: str, milliseconds: int) -> str:
    return base64.b64encode(hmac.digest(secret.encode(), f"{milliseconds}\n{secret}".encode(), "sha256")).decode()


def _body(kind: str, text: str, fields: Mapping[str, Any]) -> dict[str, Any]:
    """The text in the service's form, with nothing in it that pings anyone."""
    text = text[:_MAX_CHARACTERS]
    if kind == "dingtalk":
        return {"msgtype": "text", "text": {"content": text}}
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
    elif kind == "discord":
        # Without `wait`, Discord reports success even for a message that it drops.
        address = address.copy_merge_params({"wait": "true"})
    return httpx.post(address, json=body, timeout=_TIMEOUT_SECONDS)


def _retry_after(reply: httpx.Response) -> float | None:
    wait = reply.headers.get("Retry-After", "1")
    brief = re.fullmatch(r"\d+(?:\.\d+)?", wait) and float(wait) <= _MAX_RETRY_SECONDS
    return float(wait) if reply.status_code == 429 and brief else None


def _check_dingtalk(reply: httpx.Response) -> None:
    """DingTalk's failures come as HTTP 200."""
    try:
        code = str(int(reply.json()["errcode"]))
    except (ValueError, KeyError, TypeError):
        raise ServiceError("the reply is not DingTalk's; check notify_url and notify_kind") from None
    if code != "0":
        raise ServiceError(f"DingTalk answered with error {code}; {_DINGTALK_REMEDIES.get(code, 'check notify_url')}")


def send(url: str, text: str, fields: Mapping[str, Any], kind: str = "auto", secret: str | None = None) -> None:
    """Post `text`; a plain webhook also gets `fields`. A short rate limit is waited out once."""
    try:
        kind = kind_of(url) if kind == "auto" else kind
        body = _body(kind, text, fields)
        reply = _post(kind, url, secret, body)
        if (wait := _retry_after(reply)) is not None:
            time.sleep(wait)
            reply = _post(kind, url, secret, body)
    except (httpx.InvalidURL, ValueError):
        raise SettingsError("notify_url is not a valid URL; copy it again from the chat service") from None
    except httpx.HTTPError as error:
        raise ServiceError(
            f"the webhook can't be reached ({type(error).__name__}); check notify_url and the network"
        ) from None
    if not reply.is_success:
        remedy = "it is rate-limited, so shorten notify_jobs" if reply.status_code == 429 else "check notify_url"
        raise ServiceError(f"the webhook answered HTTP {reply.status_code}; {remedy}")
    if kind == "dingtalk":
        _check_dingtalk(reply)
