"""What was last said in a host's chat, for recall to read the next message by."""

from collections.abc import Iterable, Sequence
from itertools import groupby, islice
from pathlib import Path
from typing import Any

from ..upkeep.capturing.prose import spoken
from .chat_files import last_records
from .chat_speech import speech_of

_TURNS = 4
# Cleaning takes time, and a long turn is cut in any case.
_END_CHARS = 10_000
_MOST_PARTS = 6


def _words(text: str) -> str:
    return spoken(text if len(text) <= 2 * _END_CHARS else f"{text[:_END_CHARS]}\n{text[-_END_CHARS:]}")


def _turns(latest_first: Iterable[Any], current: str) -> Iterable[str]:
    """All that the agent says between two of a person's messages is one turn, however many tools it calls."""
    speeches = filter(None, (speech_of(record) for record in latest_first if isinstance(record, dict)))
    answered = False
    for from_agent, run in groupby(speeches, key=lambda speech: speech.from_agent):
        texts = filter(None, (_words(speech.text) for speech in run))
        if not from_agent:
            yield from (text for text in texts if answered or text != current)
        elif reply := list(islice(texts, _MOST_PARTS)):
            yield "\n".join(reversed(reply))
        answered = True


def earlier_turns(transcript: str | Sequence[Any], message: str) -> list[str]:
    """The last turns before `message`, oldest first, from the path of a transcript or from its records.

    A file that is missing or damaged has none. The host may have written the message itself there already.
    """
    records = last_records(Path(transcript)) if isinstance(transcript, str) else reversed(transcript)
    return list(islice(_turns(records, _words(message)), _TURNS))[::-1]
