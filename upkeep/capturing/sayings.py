"""The sentences of each message that could stand alone in a note, and its answer to the agent. Needs no model."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ...language.answers import Answer, answer_to, is_empty_alone, question_in
from ...language.chats import is_news
from ...language.pastes import announces_paste, is_rule
from ...language.sentences import is_question, split
from ...workspace.notes.blocks import BULLET
from .dialogue import Message
from .prose import sentences_of, without_code

_ENDS_OF_A_REPLY = 2  # sentences


class Saying(NamedTuple):
    """`answer` is the message's first sentence with the question that it answers."""

    message: Message
    sentences: list[str]
    answer: Answer | None = None

    @property
    def texts(self) -> list[str]:
        return [*([self.answer.text] if self.answer else ()), *self.sentences]


def _of_agent(message: Message) -> Saying:
    """An agent reports at the ends of its reply. Its lists and any rule that it states are left out."""
    prose = (line for line in without_code(message.text).split("\n") if not BULLET.match(line))
    sentences = sentences_of("\n".join(prose))
    del sentences[_ENDS_OF_A_REPLY:-_ENDS_OF_A_REPLY]
    return Saying(message, [each for each in sentences if is_news(each) and not is_rule(each)])


def _of_person(message: Message, reply: str, request: str) -> Saying:
    text, first = message.text, "".join(split(message.text)[:1])
    answer = answer_to(question_in(reply), first, request) if reply and first else None
    sentences = [] if message.skipped else sentences_of(text.replace(first, "", 1) if answer else text)
    return Saying(message, [each for each in sentences if not (is_empty_alone(each) or announces_paste(each))], answer)


def sayings_of(messages: Iterable[Message]) -> Iterator[Saying]:
    """One for each message. The agent's reply to a paste says nothing, since it may only repeat that."""
    replies: dict[str, str] = {}
    requests: dict[str, Saying] = {}
    for message in messages:
        chat = message.turn.conversation
        request = requests.get(chat)
        if message.turn.from_agent:
            replies[chat] = without_code(message.text) or replies.get(chat, "")
            yield Saying(message, []) if request and request.message.pasted else _of_agent(message)
        else:
            asked = ([*filter(is_question, request.sentences)] or request.sentences) if request else []
            requests[chat] = _of_person(message, replies.pop(chat, ""), "".join(asked[-1:]))
            yield requests[chat]
