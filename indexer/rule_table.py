"""The table by which a hook finds the rules that name a tool call's command or path, with no model and no index."""

from collections import defaultdict
from contextlib import suppress
from pathlib import Path

from ..language.commands import Trigger, triggers_of
from ..workspace.annotations.ids import anchor_of
from ..workspace.files.jsonfiles import replace_file
from .chunks import RULE_TERM
from .corpus import Corpus

TABLE = "rules.tsv"
"""Its first line is the version of the rules. Each other has a key, the words that must come with it, and a rule's id.

hosts/hooks/tool_calls.py reads it.
"""
_MOST_RULES = 3
"""A command or path that more rules name is an everyday word of the workspace, and sets off none."""


def write_rule_table(corpus: Corpus, folder: Path, version: str) -> None:
    """This reads every rule, so it is done only for a new `version` of them."""
    with suppress(FileNotFoundError), (folder / TABLE).open("rb") as file:
        if file.readline().rstrip() == version.encode():
            return
    rules: dict[Trigger, dict[bytes, str]] = defaultdict(dict)
    for row in corpus.rows(corpus.postings("context", RULE_TERM)):
        for trigger in triggers_of(row.text):
            rules[trigger].setdefault(row.twin, anchor_of(row.entry, row.offset))
    named = ((trigger, ids.values()) for trigger, ids in rules.items() if len(ids) <= _MOST_RULES)
    lines = (f"\n{trigger.key}\t{' '.join(trigger.also)}\t{rule}" for trigger, ids in named for rule in ids)
    replace_file(folder / TABLE, "".join([version, *sorted(lines)]).encode())
