"""How a turn stands in a chat that we have saved, and whose words it holds. docs/formats.md gives the format."""

import re
from enum import StrEnum

from ..workspace.notes.stamps import as_lines, as_text, read_stamp
from .records import Voice

_LONGEST_NAME = 40
_LONGEST_LEAD = 200


class Speaker(StrEnum):
    OWNER = "User"
    AGENT = "Assistant"
    GUEST = "Guest"
    AGENT_TO_GUEST = "Assistant to a guest"  # It may only repeat them.
    PASTED = "Pasted"
    UNKNOWN = "Sender"


_VOICES = {
    Speaker.OWNER: Voice.OWNER,
    Speaker.AGENT: Voice.AGENT,
    Speaker.GUEST: Voice.OTHER,
    Speaker.AGENT_TO_GUEST: Voice.OTHER,
    Speaker.PASTED: Voice.QUOTED,
}
_LABEL = re.compile(rf"(?:- )?(?:\d\d:\d\d )?({'|'.join(Speaker)})(?: \([^()\n]*\))?: ")


def bullet_of(clock: str, speaker: Speaker, name: str, text: str) -> list[str]:
    """The lines of one entry. All but the first are indented, so that no text can pass for another speaker's."""
    first, *rest = as_lines(text)
    name = as_text(re.sub("[()]", "", name)[:_LONGEST_NAME])
    label = f"{speaker} ({name})" if name else speaker
    return [f"- {clock} {label}: {first.lstrip()}", *(f"  {line}" for line in rest)]


def voice_in(entry: str) -> Voice:
    found = _LABEL.match(entry)
    return _VOICES.get(Speaker(found[1]), Voice.UNKNOWN) if found else Voice.UNKNOWN


def words_in(entry: str) -> str:
    """On one line, without the time and the speaker."""
    return " ".join(_LABEL.sub("", read_stamp(entry).text, count=1).split())


def lead_from(reply: str) -> str:
    """The end of the agent's reply, for a reader of the turn that follows it."""
    words = words_in(reply)
    return f"After the assistant said: {'…' * (len(words) > _LONGEST_LEAD)}{words[-_LONGEST_LEAD:]}"
