"""Finding and masking credentials."""

import re

_TOKEN = re.compile(r"\b(?:sk-[\w-]{20,}|gh[pousr]_\w{30,}|AKIA[0-9A-Z]{16})")


def redact(text: str) -> str:
    """The text with each credential masked. Line numbers stay the same."""
    return _TOKEN.sub("[REDACTED]", text)
