"""From turns to messages: what of each turn is on the record, read beside the turns around it. Needs no model."""

import re
from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import NamedTuple

from ...language.keywords import content_terms
from ...language.pastes import announces_paste, split_off_pastes
from ...language.sentences import cut, split
from ...language.withholding import (
    Reach,
    after_resuming,
    agrees_to_forget,
    confirms_forgetting,
    hints_at_forgetting,
    withholding_in,
)
from ...workspace.settings import Settings
from ...workspace.writing.plans import Origin
from .prose import Unwrapped, is_skipped, unwrapped
from .turns import Chat, Turn, with_origins

IsForgotten = Callable[[Turn, str], bool]

_NAME = re.compile(r"(?<=[^A-Za-z])(?<![.!?] )[A-Z][A-Za-z]{2,}|\d{4,}")
_QUOTATION = re.compile(r"^[ \t]*>.*", re.MULTILINE)
_EMPTY_QUOTATION = re.compile(r"^[ \t]*>[ \t]*$", re.MULTILINE)
_SECRETS_IN_MIND = 20
_FORGOTTEN_WITHIN = 600  # messages
# A chat that went off the record is back on it after a silence this long.
_SILENCE = timedelta(hours=2)
_ECHO = 0.3
"""The share of a sentence's terms that makes it an echo of what must not be kept."""


@dataclass
class Message:
    """What may be kept of a turn: the speaker's own `text`, and what they `pasted`.

    A `skipped` one is kept only as the answer to a question. `retracted` is the message as it was before its speaker
    took it back.
    """

    turn: Turn
    origin: Origin | None
    text: str = ""
    pasted: str = ""
    skipped: bool = False
    retracted: "Message | None" = None

    def drop(self, which: Callable[[str], bool] = lambda _: True) -> list[str]:
        """Take out those sentences, and return them."""
        dropped: list[str] = []

        def rest_of(text: str) -> str:
            pieces = cut(text)
            gone = [piece for piece in pieces if piece.strip() and which(piece.strip())]
            dropped.extend(map(str.strip, gone))
            return "".join("\n" * piece.endswith("\n") if piece in gone else piece for piece in pieces).strip()

        self.text, self.pasted = rest_of(self.text), rest_of(self.pasted)
        return dropped

    def take_back(self) -> None:
        self.retracted = self.retracted or replace(self)
        self.drop()


def _share(terms: frozenset[str], among: frozenset[str]) -> float:
    """One term in common is chance."""
    common = terms & among
    return len(common) / len(terms) if len(common) >= min(2, len(terms)) > 0 else 0.0


def _names(sentence: str) -> frozenset[str]:
    """The terms of its names and long numbers, any one of which shows what a sentence is about."""
    return content_terms(" ".join(_NAME.findall(sentence)))


class _Hint(NamedTuple):
    """A turn that may ask to have something forgotten, the words that do, and whether they were plain enough alone."""

    request: Message
    asked: str
    handled: bool


class _Conversation:
    def __init__(self, settings: Settings, is_forgotten: IsForgotten) -> None:
        self.settings = settings
        self.is_forgotten = is_forgotten
        self.messages: list[Message] = []
        self.secrets: deque[frozenset[str]] = deque(maxlen=_SECRETS_IN_MIND)
        self.mute = False
        """Whether the agent's reply to the last turn is left out."""
        self.hinted: _Hint | None = None
        self.pasting: set[object] = set()
        """Those whose next turn will be a paste."""
        self.closed: dict[object, tuple[Reach, datetime | None]] = {}
        """Those who have gone off the record, each with how far, and when they last spoke."""

    def read(self, turn: Turn, origin: Origin | None) -> Message:
        said = unwrapped(turn.text)
        message = Message(turn, origin, skipped=is_skipped(said.text, self.settings.skip_patterns))
        if not turn.from_agent:
            self._read_person(message, said)
        else:
            self._forget_if_agreed(said.text, is_last_chance=not turn.interim)
            if not (self.mute or turn.interim or message.skipped):
                message.text = _EMPTY_QUOTATION.sub("", said.whole)
                message.drop(lambda sentence: self._tells_a_secret(sentence) or self.is_forgotten(turn, sentence))
        self.messages.append(message)
        return message

    def _keep_secret(self, text: str) -> None:
        if text.strip():
            self.secrets.append(content_terms(text))
            self.mute = True

    def _tells_a_secret(self, sentence: str) -> bool:
        terms, names = (content_terms(sentence), _names(sentence)) if self.secrets else (frozenset(), frozenset())
        return any(_share(terms, each) >= _ECHO or names & each for each in self.secrets) or confirms_forgetting(
            sentence
        )

    def _on_the_record(self, turn: Turn, text: str) -> str:
        """What is left of the text if an earlier turn went off the record."""
        reach, last = self.closed.pop(turn.sender, (None, None))
        if reach is None or (last and turn.time and turn.time - last > _SILENCE):
            return text
        if (rest := after_resuming(text)) is not None:
            return rest
        self._keep_secret(text)
        self.mute = True
        if reach is Reach.UNTIL_TOLD:
            self.closed[turn.sender] = reach, turn.time
        return ""

    def _within_reach(self, message: Message) -> list[Message]:
        """The earlier messages that its sender may take back, latest first. A guest has no say in those of others."""
        recent = reversed(self.messages[-_FORGOTTEN_WITHIN:])
        if message.origin is Origin.OWNER:
            return list(recent)
        return [each for each in recent if each.turn.sender == message.turn.sender and each.origin is message.origin]

    def _take_back_last(self, message: Message) -> None:
        for earlier in self._within_reach(message):
            earlier.take_back()
            if not earlier.turn.from_agent:
                self._keep_secret(unwrapped(earlier.turn.text).text)
                return

    def _forget(self, message: Message, what: str) -> None:
        self._keep_secret(what)
        wanted, names = content_terms(what), _names(f"- {what}")

        def holds_it(sentence: str) -> bool:
            terms = content_terms(sentence)
            return 2 * len(names & terms) >= len(names) if names else _share(wanted, terms) >= 0.5

        for earlier in self._within_reach(message):
            earlier.drop(holds_it)  # Lines that are saved already are for `forget` to remove, which shows them first.

    def _forget_if_agreed(self, reply: str, is_last_chance: bool) -> None:
        """People ask in too many ways to list, but the agent has understood, and mostly says what it forgot."""
        hinted = self.hinted
        agreed = [sentence for sentence in split(reply) if agrees_to_forget(sentence)] if hinted else []
        self.hinted = None if agreed or is_last_chance else hinted
        if not (hinted and agreed):
            return
        request, asked, handled = hinted
        self._keep_secret(said := " ".join([asked, *agreed]))
        terms, names = content_terms(said), _names(said)
        request.drop(hints_at_forgetting)
        reach = [request, *self._within_reach(request)]

        def is_meant(sentence: str) -> bool:
            return bool(content_terms(sentence) & names) or _share(content_terms(sentence), terms) >= _ECHO

        named = [each.drop(is_meant) for each in reach]
        # If it names nothing, it means the rest of that turn, or else the one before.
        if not (any(named) or handled):
            own = [each for each in reach[1:] if not each.turn.from_agent and each is not request][:1]
            self._keep_secret(" ".join(request.drop() or [text for each in own for text in each.drop()]))

    def _read_person(self, message: Message, said: Unwrapped) -> None:
        turn = message.turn
        self.mute = said.is_host_prompt
        if said.is_host_prompt:
            return
        text = self._on_the_record(turn, said.text)
        attached = [] if self.mute else [said.code, unwrapped(turn.pasted).whole]
        self._keep_secret(said.private)
        own, pasted = ("", text) if turn.sender in self.pasting else split_off_pastes(text)
        pasted = "\n".join([pasted, *_QUOTATION.findall(own), *attached])
        own, pasted = _QUOTATION.sub("", own), _EMPTY_QUOTATION.sub("", pasted).strip()
        (self.pasting.add if announces_paste(own) and not pasted else self.pasting.discard)(turn.sender)
        parts = withholding_in(own)
        asked = " ".join(filter(hints_at_forgetting, split(own)))
        self.hinted = _Hint(message, asked, bool(parts.withheld or parts.reach)) if asked else None
        self._keep_secret(parts.withheld and f"{parts.withheld} {pasted}")
        if parts.reach is Reach.PREVIOUS:
            self._take_back_last(message)
        elif parts.reach:
            self.closed[turn.sender] = parts.reach, turn.time
        for what in parts.to_forget:
            self._forget(message, what)
        message.text, message.pasted = parts.open, "" if parts.withheld or parts.to_forget else pasted
        self._keep_secret(" ".join(message.drop(lambda sentence: self.is_forgotten(turn, sentence))))


def messages_of(
    turns: Iterable[Turn], settings: Settings, is_forgotten: IsForgotten, unlabelled: Chat = Chat.DIRECT
) -> list[Message]:
    """A message for each turn of a chat with a person, in order. Some are empty."""
    conversations: dict[tuple[str, bool], _Conversation] = {}
    messages = []
    for turn, origin in with_origins(turns, settings.owner_ids, unlabelled):
        if turn.chat is not Chat.AUTOMATED:
            branch = turn.conversation, turn.withdrawn
            if branch not in conversations:
                conversations[branch] = _Conversation(settings, is_forgotten)
            messages.append(conversations[branch].read(turn, origin))
    for message in messages:
        turn = message.turn
        if turn.withdrawn:
            message.take_back()
        if turn.title and conversations[turn.conversation, turn.withdrawn].secrets:  # It may give them away.
            message.turn = replace(turn, title="")
    return messages
