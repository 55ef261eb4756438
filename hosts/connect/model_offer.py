"""Offering the connected host's model as the distiller, to an owner who hasn't chosen one."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from ...adapters.language_models import HOST_MODELS, distiller_name, what_is_sent
from ...api.memory import Memory
from ...workspace.errors import MemsearchError
from ...workspace.settings import CONFIG_PATH
from .coding_agents import connected_hosts
from .host_files import JsonFile

_A_NIGHT = "20,000 to 60,000"


class ModelOffer(NamedTuple):
    """`terms` says what would be sent, and about how much."""

    host: str
    terms: str


def model_offer(memories: Sequence[Memory], host: str | None = None) -> ModelOffer | None:
    """None unless all of the workspaces are connected to one such host, and none has chosen a distiller."""
    hosts = [name for name in HOST_MODELS if host in (None, name)]
    with suppress(MemsearchError):
        for memory in memories:
            if memory.workspace.settings.distiller or distiller_name(memory.workspace.settings) != "builtin":
                return None
            hosts = [name for name in hosts if name in connected_hosts(memory.workspace.root, memory.env)]
        if hosts and memories:
            left = [memory.annotate(dry_run=True) for memory in memories]
            prompts, characters = sum(each.prompts_left for each in left), sum(each.characters_left for each in left)
            sent = max((what_is_sent(memory.workspace) for memory in memories), key=len)
            backlog = f"Reading your notes so far takes about {characters:,} characters in {prompts:,} prompts. "
            return ModelOffer(
                hosts[0],
                f"The model of {hosts[0]} can read the notes each night, to keep what lasts and mark what is outdated. "
                f"It is sent {sent}, with secrets masked. {backlog if prompts else ''}"
                f"A busy day's new notes take about {_A_NIGHT} characters.",
            )
    return None


def save_distiller(memory: Memory, name: str) -> None:
    config = JsonFile(memory.workspace.root / CONFIG_PATH)
    config.data["distiller"] = name
    config.edit().apply()
