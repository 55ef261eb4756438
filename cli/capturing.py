"""The commands that judge text: compare, capture and flush."""

import json
from typing import Annotated

import typer

from ..api.memory import Memory
from ..workspace.errors import InputError
from .common import Batch, Output, command, print_json, stdin_lines


def _pair(line: str, number: int) -> tuple[str, str]:
    try:
        record = json.loads(line)
        return record["a"], record["b"]
    except (ValueError, RecursionError, KeyError, TypeError):
        raise InputError(f'line {number} is not a pair; write each as {{"a": "old text", "b": "new text"}}') from None


@command()
def compare(
    memory: Memory,
    out: Output,
    a: Annotated[str | None, typer.Argument(metavar="A", help="The text that is known.")] = None,
    b: Annotated[str | None, typer.Argument(metavar="B", help="The new text.")] = None,
    batch: Batch = False,
) -> None:
    """Say whether B is a duplicate of A, an update of it, or distinct.

    With --batch, each line of stdin is {"a": ..., "b": ...}.

    Example: memsearch compare "Deploys are on Friday" "We now deploy on Tuesdays"
    """
    if batch and a is None:
        for number, line in enumerate(stdin_lines(), 1):
            if line.strip():
                print_json(memory.compare(*_pair(line, number)))
    elif batch or a is None or b is None:
        raise InputError("give two texts, each in quotes, or --batch alone")
    else:
        found = memory.compare(a, b)
        out.emit(found, f"{found.verdict} (similarity {found.similarity:.2f})")
