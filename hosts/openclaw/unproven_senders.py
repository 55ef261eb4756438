"""The senders whose chats were read as groups for want of proof, kept so that `doctor` can name them."""

from ...workspace.layout import Workspace
from ...workspace.state import StateFile

_MOST_KEPT = 50


class _Doubted(StateFile):
    FILE = "doubted-chats.json"
    senders: list[str] = []


def doubted_senders(workspace: Workspace) -> list[str]:
    """Each as `channel:id`, latest last."""
    return _Doubted.of(workspace).senders


def note_doubt(workspace: Workspace, sender: str) -> None:
    others = [known for known in doubted_senders(workspace) if known != sender]
    _Doubted(senders=[*others, sender[:200]][-_MOST_KEPT:]).save(workspace)
