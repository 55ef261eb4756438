"""Input of unknown size: what is over its limit is refused, with no more than the limit read. Light to import."""

from __future__ import annotations

from ..errors import InputError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import IO

MAX_INPUT_BYTES = 8_000_000
"""For a text, a plan, a hook's request, and one line of a batch or of MCP."""
MAX_TRANSCRIPT_BYTES = 64_000_000


def _too_large(name: str, limit: int) -> InputError:
    return InputError(f"{name} is over the limit of {limit // 10**6} MB; give a part of it")


def read_within(stream: IO[bytes], name: str, limit: int = MAX_INPUT_BYTES) -> bytes:
    data = stream.read(limit + 1)
    if len(data) > limit:
        raise _too_large(name, limit)
    return data


def lines_within(stream: IO[str], name: str, *, together: bool = False) -> Iterator[str]:
    """The stream's lines as they come. The limit is on each or, with `together`, on them all."""
    left = MAX_INPUT_BYTES
    while line := stream.readline(left + 1):
        if len(line) > left:
            raise _too_large(name if together else f"a line of {name}", MAX_INPUT_BYTES)
        left -= len(line) * together
        yield line
