"""OpenClaw as we call it: its command and its agents."""

import json
import re
import shutil
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..workspace.errors import InputError, ServiceError
from ..workspace.files.text import printable
from ..workspace.locate import openclaw_state_dir
from ..workspace.secrets.masking import redact
from .openclaw_config import config_path, config_value, expand, read_config


@dataclass(frozen=True)
class Agent:
    id: str
    workspace: Path
    agent_dir: Path | None = None


def find_openclaw(env: Mapping[str, str]) -> str | None:
    """The path of the `openclaw` command, if it is on this environment's PATH."""
    return shutil.which("openclaw", path=env.get("PATH"))


def run_openclaw(arguments: Sequence[str], env: Mapping[str, str], *, timeout: float = 120) -> str:
    """Run `openclaw`, with no shell, and return its stdout. Any failure is a `ServiceError`."""
    program = find_openclaw(env)
    if program is None:
        raise ServiceError("the `openclaw` command is not on PATH; install OpenClaw or add its folder to PATH")
    name = " ".join(["openclaw", *arguments[:2]])
    try:
        done = subprocess.run(
            [program, *arguments],
            env=dict(env),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=timeout,
        )
    except subprocess.TimeoutExpired:
        raise ServiceError(f"`{name}` gave no answer in {timeout:g} s; check `openclaw status`") from None
    except OSError as error:
        raise ServiceError(f"{program} can't be run ({error.strerror}); reinstall OpenClaw") from None
    if done.returncode:
        said = " ".join(printable(redact(done.stderr.strip() or done.stdout)).split())[:400]
        raise ServiceError(f"`{name}` failed with status {done.returncode} ({said}); check `openclaw status`")
    return done.stdout


def openclaw_json(arguments: Sequence[str], env: Mapping[str, str], *, timeout: float = 120) -> Any:
    """The JSON that an `openclaw` command prints last. Plugins may log lines such as `[plugins] ...` before it."""
    printed = run_openclaw(arguments, env, timeout=timeout)
    for start in re.finditer(r"^[\[{]", printed, re.MULTILINE):
        with suppress(ValueError):
            return json.JSONDecoder().raw_decode(printed, start.start())[0]
    raise ServiceError(f"`openclaw {' '.join(arguments[:2])}` printed no JSON; check `openclaw --version`")


def configured_agents(env: Mapping[str, str]) -> list[Agent]:
    """The agents that OpenClaw's config file implies. Quick, and needs no `openclaw` on PATH."""
    section = config_value(read_config(env), "agents")
    entries = config_value(section, "entries")
    if not (isinstance(entries, dict) and entries):
        entries = {"main": {}}
    state = openclaw_state_dir(env)
    base = config_value(section, "defaults", "workspace")

    def agent(name: str, entry: Any) -> Agent:
        default = len(entries) == 1 or config_value(entry, "default") is True
        if pinned := config_value(entry, "workspace"):
            folder = expand(str(pinned), env)
        elif base:
            folder = expand(str(base), env) / ("" if default else name)
        elif default:
            folder = Path(env.get("OPENCLAW_WORKSPACE_DIR") or state / "workspace")
        else:
            folder = state / f"workspace-{name}"
        own = config_value(entry, "agentDir")
        return Agent(name, folder, expand(str(own), env) if own else state / "agents" / name / "agent")

    return [agent(name.strip().lower(), entry) for name, entry in entries.items()]


def discover_agents(env: Mapping[str, str]) -> list[Agent]:
    """Every agent, by `openclaw agents list --json`; by the config file where the command is not on PATH."""
    if find_openclaw(env) is None and config_path(env).is_file():
        return configured_agents(env)
    listed = openclaw_json(["agents", "list", "--json"], env)
    try:
        return [
            Agent(
                str(item["id"]),
                expand(item["workspace"], env),
                expand(item["agentDir"], env) if item.get("agentDir") else None,
            )
            for item in listed
        ]
    except (KeyError, TypeError, AttributeError):
        raise ServiceError(
            "`openclaw agents list --json` did not list agents with an id and a workspace; pass --workspace"
        ) from None


def find_agent(agent_id: str, agents: Sequence[Agent]) -> Agent:
    for agent in agents:
        if agent.id.casefold() == agent_id.strip().casefold():
            return agent
    raise InputError(f"OpenClaw has no agent {agent_id!r}; use one of: {', '.join(agent.id for agent in agents)}")


def workspace_of(agent_id: str, env: Mapping[str, str]) -> Path:
    """The workspace of the OpenClaw agent with this id."""
    return find_agent(agent_id, discover_agents(env)).workspace
