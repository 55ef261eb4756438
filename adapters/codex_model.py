"""Codex's model, by `codex exec`.

No option keeps Codex from reading the AGENTS.md in its home, so it runs in a scratch home that has only the user's
choice of model and links to the login.
"""

import json
import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import tomlkit

from ..workspace.errors import ServiceError
from ..workspace.files.text import read_text
from .agent_homes import codex_home
from .host_model import HostModel, json_objects
from .openclaw_config import config_value

_KEPT = re.compile(r"model|model_(?:providers?|reasoning_effort|context_window)|\w+_base_url|forced_\w+|oss_provider")
# Codex follows the link when it renews a login, so the user's own stays valid.
_LINKED = ("auth.json", ".env")
_FEATURES_OFF = (
    *("apps", "hooks", "memories", "plugins", "goals", "multi_agent", "tool_suggest", "model_catalog_lookup"),
    *("shell_tool", "shell_snapshot", "unified_exec", "sleep_tool", "view_image", "image_generation"),
    *("daemon_auto_start", "unbounded_connection_retries"),
)
_ALONE = {
    "approval_policy": "never",
    "sandbox_mode": "read-only",
    "web_search": "disabled",
    "project_doc_max_bytes": 0,
    "project_root_markers": [],
    "include_permissions_instructions": False,
    "include_environment_context": False,
    "check_for_update_on_startup": False,
    "analytics": {"enabled": False},
    "agents": {"enabled": False},
    "tools": {"experimental_request_user_input": {"enabled": False}, "update_plan": {"enabled": False}},
    "features": dict.fromkeys(_FEATURES_OFF, False),
}
# A model's entry in Codex's catalogue gives it tools too, whatever the settings say.
_NO_TOOLS = {
    "tool_mode": None,
    "multi_agent_version": None,
    "apply_patch_tool_type": None,
    "shell_type": "disabled",
    "experimental_supported_tools": [],
    "supports_search_tool": False,
}
_ROLE = "You have no tools. Follow the developer's instructions, and answer in one message."


def _no_skills(material: str) -> dict[str, Any]:
    """Skills also live outside Codex's home, and `$name` or a link in a note would bring one into the prompt."""
    mentions = {"name": r"\$([\w:-]+)", "path": r"\(\s*(?:skill://)?(/[^()\n]*SKILL\.md)"}
    named = [
        {key: value, "enabled": False}
        for key, pattern in mentions.items()
        for value in re.findall(pattern, material, re.ASCII)
    ]
    return {"include_instructions": False, "bundled": {"enabled": False}, "config": named}


class CodexModel(HostModel):
    title = "Codex"
    program = "codex"
    login = "run `codex login`"
    trial = "codex exec --ephemeral --skip-git-repo-check hello"

    def _user_config(self) -> dict[str, Any]:
        path = codex_home(self.env) / "config.toml"
        try:
            config = tomllib.loads(read_text(path)) if path.exists() else {}
        except tomllib.TOMLDecodeError as error:
            raise ServiceError(f"{path} is not valid TOML ({error}); correct it") from None
        profile = config_value(config, "profiles", str(config.get("profile")))
        return config | profile if isinstance(profile, dict) else config

    def _login_patterns(self) -> list[str]:
        config = self._user_config()
        provider = config_value(config, "model_providers", str(config.get("model_provider")))
        headers = config_value(provider, "env_http_headers")
        named = [config_value(provider, "env_key"), *(headers.values() if isinstance(headers, dict) else ())]
        cloud = [r"AWS_\w+"] if "bedrock" in str(config.get("model_provider")) else []
        own = r"OPENAI_\w+|CODEX_(?:API_KEY|ACCESS_TOKEN|CA_CERTIFICATE|OSS_\w+)"
        return [own, *cloud, *(re.escape(str(name)) for name in named if name)]

    def _link_login(self, config: Mapping[str, Any], home: Path) -> None:
        real = codex_home(self.env).absolute()
        for name in _LINKED:
            if (real / name).exists():
                (home / name).symlink_to(real / name)
        in_keyring = config.get("cli_auth_credentials_store") in ("keyring", "auto")
        has_other = (real / "auth.json").exists() or self.env.get("CODEX_API_KEY") or self.env.get("CODEX_ACCESS_TOKEN")
        if in_keyring and not has_other and config.get("model_provider", "openai") == "openai":
            raise ServiceError(
                "Codex can't use a login in the keyring without also reading its AGENTS.md; "
                'set cli_auth_credentials_store = "file" in its config.toml and run `codex login`'
            )

    def _catalogue(self, env: Mapping[str, str], scratch: Path) -> dict[str, Any]:
        """Codex's list of models, with no tools for any."""
        done = self._run(["debug", "models"], "", env, scratch)
        models = next(json_objects(done.stdout), {}).get("models")
        if done.returncode or not (isinstance(models, list) and all(isinstance(model, dict) for model in models)):
            raise self._failure(done)
        return {"models": [model | _NO_TOOLS for model in models]}

    def _ask(self, instructions: str, material: str, scratch: Path) -> str:
        home, theirs = scratch / "home", self._user_config()
        home.mkdir()
        self._link_login(theirs, home)
        env = {**self.env, "CODEX_HOME": str(home), "CODEX_SQLITE_HOME": str(home)}
        config = {key: value for key, value in theirs.items() if _KEPT.fullmatch(key)} | _ALONE
        (home / "config.toml").write_text(tomlkit.dumps(config), encoding="utf-8")
        (home / "models.json").write_text(json.dumps(self._catalogue(env, scratch)))
        (home / "role.md").write_text(_ROLE)
        config |= {"model_catalog_json": str(home / "models.json"), "model_instructions_file": str(home / "role.md")}
        config |= {"developer_instructions": instructions, "skills": _no_skills(material)}
        (home / "config.toml").write_text(tomlkit.dumps(config), encoding="utf-8")

        done = self._run(["exec", "--ephemeral", "--skip-git-repo-check", "--json", "-"], material, env, scratch)
        events = list(json_objects(done.stdout))
        said = [event["item"].get("text") for event in events if config_value(event, "item", "type") == "agent_message"]
        if done.returncode or not (said and isinstance(said[-1], str)):
            raise self._failure(done, [event.get("error") for event in events if event.get("type") == "turn.failed"])
        return said[-1]
