"""Reading AGENTS.md for an order to load MEMORY.md whoever is in the chat."""

import re

from ...language.lexicon import source
from ...workspace.files.text import without_comments
from ...workspace.notes.blocks import Kind
from ...workspace.notes.entries import parse_entries

_PRIVATE_MEMORY = re.compile(r"(?<![\w-])MEMORY\.md|memsearch \w+ .*--session[ =]main", re.IGNORECASE | re.ASCII)


def _says(what: str, text: str) -> bool:
    """In ASCII mode, so that an English word ends where Chinese begins."""
    return re.search(source(f"order.{what}"), text, re.IGNORECASE | re.ASCII) is not None


def _is_limited(text: str) -> bool:
    return _says("limited", text) and (not _says("in_groups", text) or _says("forbids", text))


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
        if ("@MEMORY" in line or _says("loads", line) or (_says("loads", context) and not _says("writes", line)))
        and not _is_limited(context)
        and (_says("at_start", context) or not has_rule)
    ]
