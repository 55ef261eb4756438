"""Claude Code's side of a connection: hooks in the user's settings, and the MCP server in each project."""

from collections.abc import Mapping
from pathlib import Path

from ...adapters.agent_homes import claude_home, user_home
from ...adapters.openclaw_config import config_value
from ...workspace.errors import InputError
from ...workspace.files.tilde import expanded
from ...workspace.layout import Workspace
from ...workspace.worktrees import main_checkout
from ..connect.hook_settings import HookSettings
from ..connect.host_files import SERVER_NAME, FileEdit, JsonFile, mcp_server, pinned_workspace, settings_edit

_HOOKS = HookSettings("claude-code")


def _files(env: Mapping[str, str]) -> tuple[JsonFile, JsonFile]:
    """The user's settings, and the file that holds each project's MCP servers."""
    beside = claude_home(env) if env.get("CLAUDE_CONFIG_DIR") else user_home(env)
    return JsonFile(claude_home(env) / "settings.json"), JsonFile(beside / ".claude.json")


def _repository(project: Path) -> str:
    """Claude Code files a project's servers under the main checkout of its git repository."""
    return str(main_checkout(project))


def _server_workspace(state: JsonFile, project: str) -> str | None:
    return pinned_workspace(config_value(state.data, "projects", project, "mcpServers", SERVER_NAME, "args"))


def _served_projects(state: JsonFile, root: Path) -> list[str]:
    return [project for project in state.data.get("projects") or {} if _server_workspace(state, project) == str(root)]


def is_connected(root: Path, env: Mapping[str, str]) -> bool:
    settings, state = _files(env)
    return any(_HOOKS.find(settings, root)) or bool(_served_projects(state, root))


def hooks_remedy(_workspace: Workspace, env: Mapping[str, str]) -> str | None:
    """What the user must do before the hooks run, if anything."""
    settings = _files(env)[0]
    return f"remove disableAllHooks from {settings.path}" if settings.data.get("disableAllHooks") is True else None


def plan(root: Path, env: Mapping[str, str], project: Path | None = None) -> list[FileEdit]:
    """Serve the project from the workspace. With none, only bring what is connected up to date."""
    settings, state = _files(env)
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
    for name in served:
        state.at(("projects", name, "mcpServers", SERVER_NAME), dict).update(type="stdio", **mcp_server(root))
    _HOOKS.add(settings, root, sole=False)
    return [state.edit(), settings.edit()]


def plan_removal(workspace: Workspace, env: Mapping[str, str], project: Path | None) -> list[FileEdit]:
    """Unmap the project or, with none, every project. The hooks go with the last one."""
    settings, state = _files(env)
    root = workspace.root
    folders = {name: (root / expanded(name)).resolve() for name in workspace.settings.project_dirs}
    served = _served_projects(state, root)
    if project:
        kept = [name for name, folder in folders.items() if folder != project]
    else:
        kept = [name for name, folder in folders.items() if _repository(folder) not in served]
    for name in set(served) - {_repository(folders[name]) for name in kept}:
        if project is None or name == _repository(project):
            del state.at(("projects", name, "mcpServers"), dict)[SERVER_NAME]
            state.prune(("projects", name, "mcpServers"))
    if not _served_projects(state, root):
        _HOOKS.remove(settings, root)
    return [settings.edit(), state.edit(), settings_edit(root, project_dirs=kept)]
