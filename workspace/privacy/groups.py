"""Telling one group chat from another, by the key that its host gives it."""

import hashlib
import re
from collections.abc import Mapping
from typing import NamedTuple

from ..errors import InputError
from .sessions import Session, ceiling, narrowest, parse_session, started_by_openclaw

GROUPS_FOLDER = "groups"
_AGENT = re.compile(r"^agent:[^:]+:")
# A thread, or a helper that the host has started, has the readers of the chat that it belongs to.
_WITHIN = re.compile(r":(?:thread|topic|active-memory):.*", re.DOTALL)
_NO_GROUP = re.compile(r"main|global|(?:subagent|cron|hook):.*|(?:.*:)?(?:direct|dm):.*", re.DOTALL)
_PLAIN_NAME = re.compile(r"[^\W_][\w-]{0,63}")


def group_name(key: str) -> str | None:
    """The name of the group's folder. None if the key is that of a direct chat, or of no chat."""
    key = _WITHIN.sub("", _AGENT.sub("", key.strip().casefold()))
    if not key or _NO_GROUP.fullmatch(key):
        return None
    if key.isascii() and _PLAIN_NAME.fullmatch(key):
        return key
    readable = re.sub("[^a-z0-9]+", "-", key).strip("-")[:48]
    return f"{readable or 'chat'}-{hashlib.sha256(key.encode(errors='backslashreplace')).hexdigest()[:10]}"


class Asker(NamedTuple):
    session: Session
    group: str | None


def asker(session: Session | str, chat: str | None, env: Mapping[str, str]) -> Asker:
    """What a caller gets who asks as this session in this chat. Wherever a group is named, a group is listening.

    `MEMSEARCH_CHAT` is a ceiling, as `MEMSEARCH_SESSION` is. An agent's shell that lacks it is in no group.
    """
    if chat is not None and not isinstance(chat, str):
        raise InputError("the chat is not a text; give its session key, such as agent:main:slack:channel:general")
    widest, asked = ceiling(env), group_name(chat or "")
    group = asked
    if env.get("MEMSEARCH_CHAT") or (started_by_openclaw(env) and widest is not Session.MAIN):
        own = group_name(env.get("MEMSEARCH_CHAT", ""))
        group = own if asked in (None, own) else None
    return Asker(narrowest(parse_session(session), widest, Session.GROUP if asked or group else Session.MAIN), group)
