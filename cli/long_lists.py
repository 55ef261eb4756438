"""Lists of findings that may be long: the first few, and the rest behind `--all`."""

from collections.abc import Sequence
from typing import Annotated

import typer

Everything = Annotated[bool, typer.Option("--all", help="List every finding in full, not only the first ten.")]

_FEW = 10


def leading(items: Sequence[str], everything: bool, indent: str = "") -> list[str]:
    if everything or len(items) <= _FEW:
        return list(items)
    return [*items[:_FEW], f"{indent}and {len(items) - _FEW:,} more; --all lists them"]
