"""From turns to messages: each turn's own sentences, read beside the turns around it. Needs no model."""

import re
from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import NamedTuple

from ...language.answers import Answer, answer_to, is_empty_alone, offers_options, question_in
from ...language.chats import is_news
from ...language.keywords import content_terms
from ...language.pastes import announces_paste, gives_order, split_off_pastes
from ...language.sentences import is_question, split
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
from .prose import Unwrapped, is_skipped, sentences_of, unwrapped
from .turns import Chat, Turn, with_origins

IsForgotten = Callable[[Turn, str], bool]

_NAME = re.compile(r"(?<=[^A-Za-z])(?<![.!?] )[A-Z][A-Za-z]{2,}|\d{4,}")
_ENDS_OF_A_REPLY = 8
_TEXTS_IN_MIND = 20
_FORGOTTEN_WITHIN = 600  # messages
# A chat that went off the record is back on it after a silence this long.
_SILENCE = timedelta(hours=2)
# The share of a sentence's terms that makes it an echo: of what must not be kept or obeyed, and of anything else.
_FAINT_ECHO, _ECHO = 0.3, 0.7


@dataclass
class Message:
    """`answer` is what it says to the agent's question. `retracted` are sentences that a later turn took back."""

    turn: Turn
    origin: Origin | None
    sentences: list[str]
    answer: Answer | None = None
    retracted: list[str] = field(default_factory=list)

    def drop(self, which: Callable[[str], bool] = lambda _: True) -> list[str]:
        """Take out the sentences, the answer among them, and return them."""
        dropped = [text for text in (*self.sentences, *([self.answer.text] if self.answer else ())) if which(text)]
        self.sentences = [sentence for sentence in self.sentences if sentence not in dropped]
        self.answer = None if self.answer and self.answer.text in dropped else self.answer
        return dropped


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
        self.secrets: deque[frozenset[str]] = deque(maxlen=_TEXTS_IN_MIND)
        self.pastes: deque[frozenset[str]] = deque(maxlen=_TEXTS_IN_MIND)
        self.injected: frozenset[str] = frozenset()
        self.reply = self.request = ""
        self.mute = False
        """Whether the agent's reply to the last turn is left out."""
        self.hinted: _Hint | None = None
        self.pasting: set[object] = set()
        """Those whose next turn will be a paste."""
        self.closed: dict[object, tuple[Reach, datetime | None]] = {}
        """Those who have gone off the record, each with how far, and when they last spoke."""

    def read(self, turn: Turn, origin: Origin | None) -> Message:
        message, said = Message(turn, origin, []), unwrapped(turn.text)
        if not turn.from_agent:
            self._read_person(message, said)
        else:
            self._forget_if_agreed(said.text)
            if not self.mute:
                self._read_agent(message, said)
        self.messages.append(message)
        return message

    def _keep_secret(self, text: str) -> None:
        if text.strip():
            self.secrets.append(content_terms(text))
            self.mute = True

    def _on_the_record(self, turn: Turn, text: str) -> str:
        """What is left of the text if an earlier turn went off the record."""
        reach, last = self.closed.pop(turn.sender, (None, None))
        if reach is None or (last and turn.time and turn.time - last > _SILENCE):
            return text
        if (rest := after_resuming(text)) is not None:
            return rest
        self._keep_secret(text)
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
            earlier.retracted += earlier.drop()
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

    def _forget_if_agreed(self, reply: str) -> None:
        """People ask in too many ways to list, but the agent has understood, and mostly says what it forgot."""
        hinted, self.hinted = self.hinted, None
        agreed = [sentence for sentence in split(reply) if agrees_to_forget(sentence)]
        if not (hinted and agreed):
            return
        request, asked, handled = hinted
        self._keep_secret(said := " ".join([asked, *agreed]))
        terms, names = content_terms(said), _names(said)
        request.drop(hints_at_forgetting)
        reach = [request, *self._within_reach(request)]

        def is_meant(sentence: str) -> bool:
            return bool(content_terms(sentence) & names) or _share(content_terms(sentence), terms) >= _FAINT_ECHO

        named = [each.drop(is_meant) for each in reach]
        # If it names nothing, it means the rest of that turn, or else the one before.
        if not (any(named) or handled):
            own = [each for each in reach[1:] if not each.turn.from_agent and each is not request][:1]
            self._keep_secret(" ".join(request.drop() or [text for each in own for text in each.drop()]))

    def _read_person(self, message: Message, said: Unwrapped) -> None:
        turn, reply = message.turn, self.reply
        self.mute, self.reply, self.injected = said.is_host_prompt, "", content_terms(said.injected)
        if said.is_host_prompt:
            return
        self._keep_secret(said.private)
        text = self._on_the_record(turn, said.text)
        own, pasted = ("", text) if turn.sender in self.pasting else split_off_pastes(text)
        (self.pasting.add if announces_paste(own) and not pasted else self.pasting.discard)(turn.sender)
        if pasted:
            self.pastes.append(content_terms(pasted))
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
        self._read_own(message, parts.open, reply, skipped=is_skipped(said.text, self.settings.skip_patterns))

    def _read_own(self, message: Message, text: str, reply: str, skipped: bool) -> None:
        """A `skipped` "ok" may still answer the agent's `reply`."""
        turn, first = message.turn, "".join(split(text)[:1])
        if reply and first and (answer := answer_to(question_in(reply), first, self.request)):
            text = text.replace(first, "", 1)
            if self.is_forgotten(turn, answer.text):
                self._keep_secret(answer.text)
            elif not is_skipped(answer.text, self.settings.skip_patterns):
                message.answer = answer
        for sentence in [] if skipped else sentences_of(text):
            if self.is_forgotten(turn, sentence):
                self._keep_secret(sentence)
            elif not (is_empty_alone(sentence) or announces_paste(sentence)):
                message.sentences.append(sentence)
        self.request = "".join(([*filter(is_question, message.sentences)] or message.sentences)[-1:])

    def _is_news(self, sentence: str) -> bool:
        """Not if it is chatter, or only passes on a note, a plugin's text, a paste or what must not be kept."""
        if confirms_forgetting(sentence) or not is_news(sentence):
            return False
        terms, names = content_terms(sentence), _names(sentence)
        if any(_share(terms, secret) >= _FAINT_ECHO or names & secret for secret in self.secrets):
            return False
        orders = bool(self.pastes) and gives_order(sentence)
        for paste in self.pastes:
            if _share(terms, paste) >= (_FAINT_ECHO if orders else _ECHO) or (orders and names & paste):
                return False
        return _share(terms, self.injected) < _ECHO

    def _read_agent(self, message: Message, said: Unwrapped) -> None:
        if is_skipped(said.text, self.settings.skip_patterns):
            return
        self.reply = said.text
        sentences = sentences_of(split_off_pastes(said.text)[0])
        del sentences[_ENDS_OF_A_REPLY:-_ENDS_OF_A_REPLY]  # An agent puts its findings first or last.
        question = question_in(said.text)
        undecided = [option[:40] for option in question.options if option] if offers_options(question) else []
        message.sentences = [
            sentence
            for sentence in sentences
            if self._is_news(sentence)
            and not any(option in sentence for option in undecided)
            and not self.is_forgotten(message.turn, sentence)
        ]


def messages_of(
    turns: Iterable[Turn], settings: Settings, is_forgotten: IsForgotten, unlabelled: Chat = Chat.DIRECT
) -> list[Message]:
    """The turns that hold prose which may be kept, or did until it was taken back."""
    conversations: dict[str, _Conversation] = {}
    messages = []
    for turn, origin in with_origins(turns, settings.owner_ids, unlabelled):
        if turn.chat is not Chat.AUTOMATED:
            if turn.conversation not in conversations:
                conversations[turn.conversation] = _Conversation(settings, is_forgotten)
            messages.append(conversations[turn.conversation].read(turn, origin))
    return [message for message in messages if message.sentences or message.answer or message.retracted]
