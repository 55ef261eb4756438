"""What a caller says of the chat so far, checked and cut to size."""

from collections.abc import Iterable

from ..workspace.errors import InputError

MOST_TURNS = 6
TURN_CHARS = 4000


def _strings(given: Iterable[str], name: str, wanted: str) -> list[str]:
    if isinstance(given, str):
        return [given]
    if isinstance(given, bytes | dict) or not hasattr(given, "__iter__"):
        raise InputError(f"{name} is of type {type(given).__name__}; give a list of {wanted}, as strings")
    items = list(given)
    for item in items:
        if not isinstance(item, str):
            raise InputError(f"{name} holds an item of type {type(item).__name__}; give {wanted} as strings")
    return items


def _shortened(turn: str) -> str:
    """Of a long paste, the writer's own words are at one end or the other."""
    if len(turn) > TURN_CHARS:
        turn = f"{turn[: TURN_CHARS // 2]}\n{turn[1 - TURN_CHARS // 2 :]}"
    return turn.encode(errors="replace").decode()  # Half of an emoji, which a host's own cut can leave, is no text.


def recent_turns(before: Iterable[str]) -> tuple[str, ...]:
    """The last `MOST_TURNS` turns that aren't blank, each of at most `TURN_CHARS` characters."""
    turns = [turn for turn in _strings(before, "before", "the earlier turns") if turn and not turn.isspace()]
    return tuple(_shortened(turn.strip()) for turn in turns[-MOST_TURNS:])


def loaded_paths(loaded: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(_strings(loaded, "loaded", "the notes' paths")))
