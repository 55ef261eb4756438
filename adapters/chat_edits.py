"""A transcript only grows, so it still holds the turns that were rewound, and those that compression has repeated."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import takewhile
from typing import Any

from .chat_speech import is_geminis, speech_of
from .openclaw_config import config_value

Records = list[tuple[int, dict[str, Any]]]
"""Each with its number in the transcript."""

_GEMINIS_SUMMARY = ("<state_snapshot>", "Got it. Thanks for the additional context!")


def _is_prompt(record: dict[str, Any]) -> bool:
    return (speech := speech_of(record)) is not None and not speech.from_agent


def _abandoned_in_tree(records: Records) -> Iterator[int]:
    """Claude Code starts a new branch where a prompt is rewound.

    It also forks for tool calls that run side by side, and where two terminals share a session. So a branch is given
    up only if a later prompt stands in its place, and nothing has been added to it since.
    """
    nodes = {record["uuid"]: (index, record) for index, record in records if isinstance(record.get("uuid"), str)}
    children: dict[str, list[str]] = defaultdict(list)
    follows: dict[str, str] = {}  # For each node, the last record above it that is the user's or the agent's.
    prompts: dict[str, list[str]] = defaultdict(list)
    for uuid, (_, record) in nodes.items():
        parent = str(record.get("parentUuid") or "")
        children[parent].append(uuid)
        is_message = parent in nodes and nodes[parent][1].get("type") in ("user", "assistant")
        is_boundary = record.get("subtype") == "compact_boundary"
        follows[uuid] = uuid if is_boundary else parent if is_message else follows.get(parent, parent)
        if "parentUuid" in record and record.get("type") == "user" and _is_prompt(record):
            prompts[follows[uuid]].append(uuid)
    for place, (*earlier, last) in prompts.items():
        for first in earlier:
            branch = [first]
            for uuid in branch:
                branch += (child for child in children[uuid] if child != first)
            if (place or len(branch) > 1) and max(nodes[uuid][0] for uuid in branch) < nodes[last][0]:
                yield from (nodes[uuid][0] for uuid in branch)


def _rolled_back(records: Records) -> Iterator[int]:
    """Codex records how many of the last prompts are taken back."""
    exchanges: list[list[int]] = [[]]
    for index, record in records:
        count = config_value(record, "payload", "num_turns")
        if config_value(record, "payload", "type") == "thread_rolled_back" and isinstance(count, int):
            for _ in range(min(count, len(exchanges) - 1)):
                yield from exchanges.pop()
        elif "payload" in record:
            exchanges += [[]] if _is_prompt(record) else []
            exchanges[-1].append(index)


class _GeminiLog:
    """Gemini CLI's edits, replayed. Compression removes the oldest messages, and writes those that it keeps again."""

    def __init__(self, records: Records) -> None:
        self.messages: dict[str, tuple[int, dict[str, Any]]] = {}
        self.history: dict[str, str] = {}
        """The ids of the messages that stand, in order, each with the id under which it was first written."""
        self.withdrawn: set[str] = set()
        self._first_to_say: dict[str, str] = {}
        self._compressing = False
        for index, record in records:
            if is_geminis(record):
                self._add(index, record)
            elif "$rewindTo" in record:
                kept = set(takewhile(lambda each, to=record["$rewindTo"]: each != to, self.history))
                self._withdraw([each for each in self.history if each not in kept])
            elif isinstance(removed := config_value(record, "$patch", "removeIds"), list):
                self._remove([each for each in map(str, removed) if each in self.history])

    def _said(self, record: dict[str, Any]) -> str:
        """With the files and the hooks' text, since a repeat doesn't tell those from what was typed."""
        speech = speech_of({**record, "displayContent": None})
        return speech.text if speech else ""

    def _add(self, index: int, record: dict[str, Any]) -> None:
        name, said = str(record["id"]), self._said(record)
        if name in self.messages:
            first_index, first = self.messages[name]
            self.messages[name] = first_index, first | {k: v for k, v in record.items() if v and k != "timestamp"}
            self.withdrawn.discard(name)
        elif any(mark in said for mark in _GEMINIS_SUMMARY):
            self._compressing = True
        else:
            self.messages[name] = index, record
            self._compressing &= not said or said in self._first_to_say
        self.history.setdefault(name, name)
        self._first_to_say[said] = self._first_to_say.get(said, name)
        if self._compressing:
            self._fold_repeats([name])

    def _fold_repeats(self, names: list[str]) -> None:
        for name in names:
            first = self._first_to_say[self._said(self.messages[name][1])] if name in self.messages else name
            if first == name:
                return
            self.history[name] = first
            del self.messages[name]

    def _withdraw(self, names: list[str]) -> None:
        self.withdrawn.update(self.history.pop(name) for name in dict.fromkeys(names))

    def _remove(self, names: list[str]) -> None:
        if next(iter(self.history), None) not in names:
            return self._withdraw(names)
        self._compressing = True
        self.history = {name: first for name, first in self.history.items() if name not in names}
        return self._fold_repeats(list(self.history)[::-1])


def as_edited(records: Records) -> tuple[Records, set[int]]:
    """The records with each turn once, and the numbers of those that were withdrawn."""
    if any(is_geminis(record) for _, record in records):
        log = _GeminiLog(records)
        return list(log.messages.values()), {log.messages[name][0] for name in log.withdrawn & log.messages.keys()}
    first_of: dict[object, tuple[int, dict[str, Any]]] = {}
    for index, record in records:
        first_of.setdefault((str(record["uuid"]), speech_of(record)) if record.get("uuid") else index, (index, record))
    once = list(first_of.values())
    return once, {*_abandoned_in_tree(once), *_rolled_back(once)}
