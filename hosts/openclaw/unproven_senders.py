"""The senders whose chats were read as groups for want of proof, kept so that `doctor` can name them."""

from ...workspace.jsonfiles import read_state, write_state
from ...workspace.layout import Workspace

_FILE = "doubted-chats.json"
_MOST_KEPT = 50


def doubted_senders(workspace: Workspace) -> list[str]:
    """Each as `channel:id`, latest last."""
    senders = read_state(workspace.memory_dir / ".state" / _FILE).get("senders")
    return [str(sender) for sender in senders] if isinstance(senders, list) else []


def note_doubt(workspace: Workspace, sender: str) -> None:
    others = [known for known in doubted_senders(workspace) if known != sender]
    write_state(workspace.state_file(_FILE), {"senders": [*others, sender[:200]][-_MOST_KEPT:]})
