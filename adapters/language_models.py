"""Which language model distils, and telling the owner what text goes to it. A model fails by a `ServiceError`."""

import logging
from collections.abc import Mapping

from ..workspace.errors import InputError, SettingsError
from ..workspace.layout import Workspace
from ..workspace.runs import SETUP_PATH
from ..workspace.settings import DISTILLERS, Settings
from ..workspace.state import read_state, save_state
from .chat_command import ChatCommand
from .chat_endpoint import ChatEndpoint
from .claude_code_model import ClaudeCodeModel
from .codex_model import CodexModel
from .host_model import HostModel
from .openclaw_model import OpenClawModel

log = logging.getLogger("agent_memsearch")

Model = ChatEndpoint | ChatCommand | HostModel
HOST_MODELS: dict[str, type[HostModel]] = {
    "openclaw": OpenClawModel,
    "claude-code": ClaudeCodeModel,
    "codex": CodexModel,
}
_DISCLOSED = "disclosed.json"
SENT = "lines of your daily notes and topic pages, private ones too, and of MEMORY.md, USER.md, SOUL.md and IDENTITY.md"
_DISCLOSURE = (
    "annotate, consolidate and compress send {} to {}. Secrets are masked. The last two send the same with "
    "--dry-run; --brief shows the text and sends nothing, and --distiller builtin keeps it on this machine."
)
_NOTES, _AND_CHATS = "notes ", "and chats "
"""These start the record of a disclosure, so that the owner is told again when more is sent."""


def _was_promised_no_chats(workspace: Workspace) -> bool:
    """Whether a model or a schedule was set up under a release that sent no saved chat."""
    told, schedule = read_state(workspace.memory_dir / ".state" / _DISCLOSED), read_state(workspace.root / SETUP_PATH)
    return any(not key.startswith(_NOTES) for key in told) or bool(schedule and not schedule.get("told_of_chats"))


def sends_chats(workspace: Workspace) -> bool:
    """Whether a distiller's model reads the owner's turns in captured chats."""
    chosen = workspace.settings.send_chats
    return not _was_promised_no_chats(workspace) if chosen is None else chosen


def what_is_sent(workspace: Workspace) -> str:
    return f"{SENT}, and your turns in recent chats with the end of each reply" if sends_chats(workspace) else SENT


def distiller_name(settings: Settings, asked: str | None = None) -> str:
    """The one asked for, else the setting's, else `llm` if that is set up, else `builtin`."""
    if asked is not None and asked not in DISTILLERS:
        raise InputError(f"there is no distiller {asked!r}; use one of {', '.join(DISTILLERS)}")
    return asked or settings.distiller or ("llm" if settings.llm_url or settings.llm_command else "builtin")


def configured_model(workspace: Workspace, env: Mapping[str, str], asked: str | None = None) -> Model | None:
    """The distiller's model. The built-in distiller has none."""
    settings = workspace.settings
    name = distiller_name(settings, asked)
    if name == "builtin":
        return None
    if name in HOST_MODELS:
        return HOST_MODELS[name](workspace.root, settings.llm_timeout, env)
    if settings.llm_url and settings.llm_command:
        raise SettingsError("llm_url and llm_command are both set; keep one")
    if settings.llm_url:
        key = env.get("MEMSEARCH_LLM_KEY", "").strip()
        return ChatEndpoint(settings.llm_url, settings.llm_model, settings.llm_timeout, key)
    if settings.llm_command:
        return ChatCommand(settings.llm_command, settings.llm_timeout, env, workspace.root)
    raise SettingsError("no language model is set up; set llm_url or llm_command, or choose another --distiller")


def disclose(workspace: Workspace, model: Model, *, dry_run: bool = False, again: bool = False) -> None:
    """Say what goes where, once for each destination unless `again`. A dry run always says it, and keeps no record."""
    told = {} if dry_run else read_state(workspace.state_file(_DISCLOSED))
    key = f"{_NOTES}{_AND_CHATS * sends_chats(workspace)}to {model.destination}"
    if again or key not in told:
        log.warning("%s", _DISCLOSURE.format(what_is_sent(workspace), model.destination))
        if workspace.settings.send_chats is None and not sends_chats(workspace):
            log.warning('saved chats are not sent; to have the model read your turns too, set "send_chats": true')
    if not dry_run and key not in told:
        save_state(told | {key: workspace.now().date()}, workspace.state_file(_DISCLOSED))
