"""Whether a coding agent's turn came from the owner's keyboard, or from a chat or a program that passed it on."""

import re

import psutil

# How Claude Code wraps a message from a channel or from another agent, and how OpenClaw labels a chat's message.
_PASSED_ON = re.compile(
    r"^[ \t]*<(?:channel|cross-session-message|teammate-message)[ >]"
    r"|^[^\n]{0,120}(?:\(untrusted[^)\n]*\):|⟦openclaw:ctx⟧)[ \t]*$",
    re.MULTILINE,
)
_CHANNEL_FLAGS = ("--channels", "--dangerously-load-development-channels")


def is_passed_on(prompt: str) -> bool:
    return _PASSED_ON.search(prompt) is not None


def takes_channel_messages(pid: int) -> bool:
    """Whether this process is a Claude Code that chats can write into. All its turns share one prompt."""
    try:
        return any(word.partition("=")[0] in _CHANNEL_FLAGS for word in psutil.Process(pid).cmdline())
    except psutil.Error:
        return False
