"""Claude Code's side of a connection: three hooks in the user's settings, and the MCP server in each project."""

import shlex
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from ...adapters.openclaw_config import config_value
from ...workspace.errors import InputError
from ...workspace.layout import Workspace
from ..connect.host_files import SERVER_NAME, FileEdit, JsonFile, mcp_server, pinned_workspace, setting_edit
from ..jobs.runner import MEMSEARCH

# The seconds that each hook gives itself. Claude Code is told to wait a little longer.
HOOK_SECONDS = {"SessionStart": 10, "UserPromptSubmit": 8, "PreCompact": 55}
_GRACE_SECONDS = 5


def _files(env: Mapping[str, str]) -> tuple[JsonFile, JsonFile]:
    """The user's settings, and the file that holds each project's MCP servers."""
    home, moved = Path(env.get("HOME") or Path.home()), env.get("CLAUDE_CONFIG_DIR")
    return JsonFile(Path(moved or home / ".claude") / "settings.json"), JsonFile(Path(moved or home) / ".claude.json")


def _is_ours(hook: Any, root: Path) -> bool:
    with suppress(ValueError):
        return pinned_workspace(shlex.split(str(config_value(hook, "command")))) == str(root)
    return False


def _hook(event: str, root: Path) -> dict[str, Any]:
    seconds = HOOK_SECONDS[event]
    command = shlex.join([*MEMSEARCH, "hook", "claude-code", "--workspace", str(root), "--timeout", str(seconds)])
    return {"type": "command", "command": command, "timeout": seconds + _GRACE_SECONDS}


def _set_hooks(settings: JsonFile, root: Path, wanted: bool) -> None:
    for event in HOOK_SECONDS:
        groups = settings.at(("hooks", event), list)
        missing = [_hook(event, root)] if wanted else []
        for group in list(groups):
            hooks = config_value(group, "hooks") or []
            for hook in [hook for hook in hooks if _is_ours(hook, root)]:
                if hook in missing:
                    missing.clear()
                    continue
                hooks.remove(hook)
                if not hooks:
                    groups.remove(group)
        if missing:
            groups.append({"hooks": missing})
        settings.prune(("hooks", event))


def _repository(project: Path) -> str:
    """Claude Code files a project's servers under the root of its git repository."""
    return str(next((folder for folder in (project, *project.parents) if (folder / ".git").exists()), project))


def _server_workspace(state: JsonFile, project: str) -> str | None:
    return pinned_workspace(config_value(state.data, "projects", project, "mcpServers", SERVER_NAME, "args"))


def _served_projects(state: JsonFile, root: Path) -> list[str]:
    return [project for project in state.data.get("projects") or {} if _server_workspace(state, project) == str(root)]


def is_connected(root: Path, env: Mapping[str, str]) -> bool:
    settings, state = _files(env)
    groups = (group for event in HOOK_SECONDS for group in settings.at(("hooks", event), list))
    hooks = (hook for group in groups for hook in config_value(group, "hooks") or [])
    return any(_is_ours(hook, root) for hook in hooks) or bool(_served_projects(state, root))


def hooks_disabled(env: Mapping[str, str]) -> bool:
    return _files(env)[0].data.get("disableAllHooks") is True


def plan(workspace: Workspace, env: Mapping[str, str], project: Path | None) -> list[FileEdit]:
    """Map the project to the workspace. With none, only bring what is connected up to date."""
    settings, state = _files(env)
    root, mapped = workspace.root, list(workspace.settings.project_dirs)
    served = _served_projects(state, root)
    if project is not None:
        repository = _repository(project)
        if repository not in served and config_value(state.data, "projects", repository, "mcpServers", SERVER_NAME):
            other = _server_workspace(state, repository)
            remedy = (
                f"memsearch connect claude-code --remove -w {other}" if other else f"claude mcp remove {SERVER_NAME}"
            )
            raise InputError(f"{repository} already has another MCP server named {SERVER_NAME}; run `{remedy}` there")
        served.append(repository)
        mapped = list(dict.fromkeys([*mapped, str(project)]))
    for name in served:
        state.at(("projects", name, "mcpServers", SERVER_NAME), dict).update(type="stdio", **mcp_server(root))
    _set_hooks(settings, root, wanted=True)
    return [setting_edit(root, "project_dirs", mapped), state.edit(), settings.edit()]


def plan_removal(workspace: Workspace, env: Mapping[str, str], project: Path | None) -> list[FileEdit]:
    """Unmap the project or, with none, every project. The hooks go with the last one."""
    settings, state = _files(env)
    root = workspace.root
    folders = {name: (root / Path(name).expanduser()).resolve() for name in workspace.settings.project_dirs}
    served = _served_projects(state, root)
    kept = [
        name
        for name, folder in folders.items()
        if (folder != project if project else _repository(folder) not in served)
    ]
    for name in set(served) - {_repository(folders[name]) for name in kept}:
        if project is None or name == _repository(project):
            del state.at(("projects", name, "mcpServers"), dict)[SERVER_NAME]
            state.prune(("projects", name, "mcpServers"))
    if is_connected(root, env) and not _served_projects(state, root):
        _set_hooks(settings, root, wanted=False)
    return [settings.edit(), state.edit(), setting_edit(root, "project_dirs", kept)]
