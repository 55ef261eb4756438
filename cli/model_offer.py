"""Asking whether the connected host's model may distil."""

import sys
from collections.abc import Sequence

import typer

from ..api.memory import Memory
from .common import Output, notify


def chosen_distiller(memories: Sequence[Memory], out: Output, host: str | None = None) -> str | None:
    """None if there is nothing to offer, or nobody to ask, in which case the offer is only stated."""
    from ..hosts.connect.model_offer import model_offer

    if (offer := model_offer(memories, host)) is None:
        return None
    if out.json or not sys.stdin.isatty():
        notify(f"{offer.terms} To agree, run `memsearch schedule install --distiller {offer.host}`.")
        return None
    return offer.host if typer.confirm(f"{offer.terms}\nUse it?", default=True, err=True) else "builtin"
