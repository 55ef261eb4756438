"""How long a command may take. A hook needs this before every tool call, so it imports nothing."""

HOOK_SECONDS = 8.0
_LONGEST_TIMEOUT = 86_400


def time_limit(arguments: list[str]) -> float | None:
    """The seconds that `context` or a hook may take. A bad value is left for the command to report."""
    seconds = HOOK_SECONDS if arguments[0] == "hook" else None
    words = [part for word in arguments for part in (word.split("=", 1) if word.startswith("--timeout=") else [word])]
    flags = words[: words.index("--")] if "--" in words else words
    try:
        given = float(flags[flags.index("--timeout") + 1])
    except (ValueError, IndexError):
        return seconds
    return given if arguments[0] in ("context", "hook") and 0 <= given <= _LONGEST_TIMEOUT else seconds
