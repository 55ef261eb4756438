"""Setting one value in JSON that a person keeps, leaving their comments, order and spacing as they are."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import json5

_TOKEN = re.compile(
    r"""//[^\n]*|/\*.*?\*/|(?P<token>"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|[\[\]{}]|[^\s\[\]{}:,/]+)""", re.DOTALL
)


@dataclass
class _Node:
    """Where a value stands in the text. `lead` is where its key does, or in an array the value itself."""

    lead: int
    start: int
    end: int
    children: dict[str | int, "_Node"] = field(default_factory=dict)


def _parse(first: re.Match[str], lead: int, tokens: Iterator[re.Match[str]]) -> _Node:
    node = _Node(lead, first.start(), first.end())
    if first[0] in ("{", "["):
        while (token := next(tokens))[0] not in ("}", "]"):
            if first[0] == "[":
                node.children[len(node.children)] = _parse(token, token.start(), tokens)
            else:
                [key] = json5.loads(f"{{{token[0]}: 0}}")
                node.children[key] = _parse(next(tokens), token.start(), tokens)
        node.end = token.end()
    return node


def set_value(text: str, path: Sequence[str | int], value: Any) -> str:
    """Valid JSON5 text with `value` at `path`. The last step may be a new key, or the index after an array's end."""
    tokens = (token for token in _TOKEN.finditer(text) if token["token"])
    parent = _parse(next(tokens), 0, tokens)
    for step in path[:-1]:
        parent = parent.children[step]
    written = json.dumps(value, ensure_ascii=False)
    if old := parent.children.get(path[-1]):
        return text[: old.start] + written + text[old.end :]
    if isinstance(path[-1], str):
        written = f"{json.dumps(path[-1], ensure_ascii=False)}: {written}"
    if not parent.children:
        return text[: parent.start + 1] + written + text[parent.start + 1 :]
    last = list(parent.children.values())[-1]
    before = text[: last.lead].rpartition("\n")[2]
    # A comment at the end of the last value's line stays on that line.
    remark = re.compile(r"(?:[ \t]*(,))?([ \t]*//[^\n]*)").match(text, last.end)
    if remark:
        indent = before[: len(before) - len(before.lstrip())]
        return f"{text[: last.end]},{remark[2]}\n{indent}{written}{remark[1] or ''}{text[remark.end() :]}"
    gap = " " if before.strip() else f"\n{before}"
    return f"{text[: last.end]},{gap}{written}{text[last.end :]}"
