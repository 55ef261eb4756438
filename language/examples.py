"""Files of labelled example sentences, which classifiers learn from."""

import re
from pathlib import Path


def read_examples(path: Path) -> list[tuple[str, str]]:
    """The (label, text) pairs of a file in which `[label]` opens a class, and each further line is an example."""
    examples: list[tuple[str, str]] = []
    label = ""
    for line in map(str.strip, path.read_text(encoding="utf-8").split("\n")):
        if heading := re.fullmatch(r"\[([\w -]+)\]", line):
            label = heading[1]
        elif line and not line.startswith("#"):
            examples.append((label, line))
    return examples
