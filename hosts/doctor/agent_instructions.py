"""Reading AGENTS.md for an order to load MEMORY.md whoever is in the chat."""

import re

from ...workspace.blocks import Kind
from ...workspace.entries import parse_entries
from ...workspace.text import without_comments

_PRIVATE_MEMORY = re.compile(r"(?<![\w-])MEMORY\.md|memsearch \w+ .*--session[ =]main", re.IGNORECASE | re.ASCII)
_LOADS = re.compile(r"\b(?:read|load|open|check|cat|memsearch)\b|@MEMORY|读|加载|载入|查看", re.IGNORECASE | re.ASCII)
_WRITES = re.compile(r"\b(?:update|write|save|add|append)\b|更新|写入", re.IGNORECASE | re.ASCII)
_LIMITED = re.compile(
    r"(?<!--session[ =])\bmain\b|\bdirect (?:chat|message|session)|\bprivate (?:chat|session)|\bDMs?\b|\b1:1\b"
    r"|one-on-one|\b(?:never|not|don['’]t|no) (?:\w+ )?(?:read|load|open|in|for|`?MEMORY)|\b(?:except|unless)\b"
    r"|主会话|主 ?session|私聊|单聊|(?:不要?|禁止|勿)(?:在|读|加载)",
    re.IGNORECASE | re.ASCII,
)
_IN_GROUPS = re.compile(
    r"\b(?:even in|including|and|or) (?:in )?(?:a )?groups?\b|包括群|和群聊|群聊也", re.IGNORECASE | re.ASCII
)
_AT_START = re.compile(r"(?:every|each|all|any) (?:new )?session|start|always|before|每次|启动|开始", re.IGNORECASE)
_FORBIDS = re.compile(r"never|not\b|n['’]t|不|禁止|勿", re.IGNORECASE)


def _is_limited(text: str) -> bool:
    return bool(_LIMITED.search(text)) and (not _IN_GROUPS.search(text) or bool(_FORBIDS.search(text)))


def unconditional_loads(text: str) -> list[int]:
    """The lines that tell the agent to load private memory, and don't say in which kind of session."""
    mentions = []
    lead_in = ""
    for entry in parse_entries(without_comments(text), private=True):
        if entry.kind is Kind.HEADING:
            lead_in = ""
            continue
        lines = entry.text.replace("*", "").split("\n")
        for place, line in enumerate(lines):
            if _PRIVATE_MEMORY.search(line):
                own = " ".join(lines) if entry.kind is Kind.PARAGRAPH else f"{lines[0]} {line}"
                above = " ".join([*entry.headings[-2:], lead_in, entry.table_header])
                mentions.append((entry.start_line + place, line, f"{above} {own}"))
        if entry.kind is Kind.PARAGRAPH:
            lead_in = lines[-1] if lines[-1].rstrip().endswith((":", "：")) else ""
    # A rule elsewhere in the file covers passing mentions, but not a list of what to read at the start.
    has_rule = any(_is_limited(context) for _, _, context in mentions)
    return [
        number
        for number, line, context in mentions
        if (_LOADS.search(line) or (_LOADS.search(context) and not _WRITES.search(line)))
        and not _is_limited(context)
        and (_AT_START.search(context) or not has_rule)
    ]
