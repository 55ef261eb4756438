"""A turn of a chat, whichever program recorded it, and whose words it holds."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from ...workspace.writing.plans import Origin


class Chat(StrEnum):
    """The kinds of conversation. `AUTOMATED` is one that a timer or a webhook started."""

    DIRECT = "direct"
    GROUP = "group"
    SUBAGENT = "subagent"
    AUTOMATED = "automated"
    UNKNOWN = "unknown"


@dataclass(frozen=True)
class Sender:
    """What the host says of a person. `is_owner` is None where it doesn't say."""

    id: str = ""
    channel: str = ""
    name: str = ""
    is_owner: bool | None = None

    def owns(self, owner_ids: Collection[str]) -> bool | None:
        """Whether this is the owner. None if nothing tells."""
        if not self.id:
            return self.is_owner
        owners = [owner.strip().casefold().partition(":") for owner in owner_ids]
        person, channel = self.id.casefold(), self.channel.casefold()
        for first, colon, rest in owners:
            if person == first + colon + rest or (person == rest and channel in ("", first)):
                return True
        # The host's word holds on a channel that `owner_ids` says nothing about.
        return self.is_owner is True and not any(first == channel or not colon for first, colon, _ in owners)


@dataclass(frozen=True)
class Turn:
    """`index` counts the transcript's records from 0. `chat` and `time` are None where it doesn't give them.

    `group` is the name of the group that it was said in, if that is known. `title` is the chat's, and `pasted` is text
    that the host has kept apart from what was typed. An `interim` turn is the agent's on its way to a tool call. A
    `withdrawn` one was rewound.
    """

    index: int
    text: str
    from_agent: bool
    time: datetime | None = None
    chat: Chat | None = None
    conversation: str = ""
    sender: Sender = Sender()
    group: str | None = None
    title: str = ""
    pasted: str = ""
    interim: bool = False
    withdrawn: bool = False


@dataclass(frozen=True)
class Reading:
    """The turns of a workspace's own sessions, and how many transcripts could not be read."""

    turns: list[Turn]
    failures: int


def with_origins(
    turns: Iterable[Turn], owner_ids: Collection[str], unlabelled: Chat = Chat.DIRECT
) -> Iterator[tuple[Turn, Origin | None]]:
    """Each turn with its origin. A reply to someone else counts as their words, since it may only repeat them."""
    asked_by: dict[str, Origin | None] = {}
    for turn in turns:
        usual = {Chat.DIRECT: Origin.OWNER, Chat.GROUP: Origin.OTHER, Chat.SUBAGENT: Origin.AGENT}
        origin = usual.get(turn.chat or unlabelled)
        if turn.from_agent:
            origin = Origin.OTHER if asked_by.get(turn.conversation, origin) is Origin.OTHER else Origin.AGENT
        else:
            if (owns := turn.sender.owns(owner_ids)) is not None:
                origin = Origin.OWNER if owns else Origin.OTHER
            asked_by[turn.conversation] = origin
        yield turn, origin
