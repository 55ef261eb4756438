"""Who is asking, and so what they may see."""

from collections.abc import Mapping
from enum import StrEnum

from ..errors import AccessError, InputError


class Session(StrEnum):
    """The kinds of session, widest first."""

    MAIN = "main"
    GROUP = "group"
    SUBAGENT = "subagent"


class Audience(StrEnum):
    """Who may read a piece of text. Each audience has an index of its own.

    `GROUP` is the one group that is asking. `CHATS` is the owner again, as the reader of saved chats. Those are indexed
    apart, so that thousands of them neither slow the notes down nor change how the notes rank.
    """

    SHARED = "shared"
    GROUP = "group"
    PRIVATE = "private"
    CHATS = "chats"


def parse_session(name: str, source: str = "session") -> Session:
    try:
        return Session(name.strip().lower())
    except (ValueError, AttributeError):
        raise InputError(f"{source} is {name!r}; use main, group or subagent") from None


def started_by_openclaw(env: Mapping[str, str]) -> bool:
    """Whether this is an agent's shell or another child of OpenClaw, such as a coding agent that runs a chat's turn.

    The exception is a command that the owner types after `!` in OpenClaw's terminal.
    """
    shell = env.get("OPENCLAW_SHELL")
    return shell == "exec" or (bool(env.get("OPENCLAW_CLI")) and shell != "tui-local")


def ceiling(env: Mapping[str, str]) -> Session:
    """The widest session that this environment allows."""
    if name := env.get("MEMSEARCH_SESSION"):
        return parse_session(name, "MEMSEARCH_SESSION")
    # OpenClaw doesn't tell its children which chat they serve, so they are all in doubt.
    return Session.GROUP if started_by_openclaw(env) else Session.MAIN


def narrowest(*sessions: Session) -> Session:
    return max(sessions, key=list(Session).index)


def require_main(session: Session, action: str) -> None:
    if session is not Session.MAIN:
        raise AccessError(f"a {session} session may not {action}; ask in a direct chat or at your own terminal")
