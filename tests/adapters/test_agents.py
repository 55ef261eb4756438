import os
from pathlib import Path

import pytest

from agent_memsearch.adapters.agents import configured_agents, workspace_of
from agent_memsearch.adapters.openclaw_config import read_config
from agent_memsearch.api import InputError, ServiceError
from machine import Machine
from support import write


def test_agents_come_from_the_command_past_its_log_lines(tmp_path):
    env = Machine(tmp_path / "bin").with_openclaw({"main": "/w/a", "Helper": "/w/b c"}).variables()
    assert workspace_of("helper", env) == Path("/w/b c")
    with pytest.raises(InputError, match="use one of: main, Helper"):
        workspace_of("nobody", env)


def test_without_openclaw_the_error_says_so(tmp_path):
    with pytest.raises(ServiceError, match="not on PATH"):
        workspace_of("main", Machine(tmp_path / "bin").variables())


@pytest.mark.parametrize(
    ("config", "expected"),
    [
        ("", {"main": ".openclaw/workspace"}),
        ("\ufeff{agents: {defaults: {workspace: '~/w'},}, // mine\r\n}", {"main": "w"}),
        ("{agents: {entries: {a: {workspace: '~/x'}, b: {}}}}", {"a": "x", "b": ".openclaw/workspace-b"}),
        ("{agents: {defaults: {workspace: '~/w'}, entries: {a: {}, b: {}}}}", {"a": "w/a", "b": "w/b"}),
    ],
)
def test_the_config_file_stands_in_for_the_command(tmp_path, config, expected):
    home = write(Path(os.environ["HOME"]), {".openclaw/openclaw.json": config})
    env = Machine(tmp_path / "bin").variables()
    assert {agent.id: workspace_of(agent.id, env) for agent in configured_agents(env)} == {
        name: home / folder for name, folder in expected.items()
    }


def test_a_broken_config_is_named(tmp_path):
    write(tmp_path, {"c.json": "{agents: "})
    with pytest.raises(ServiceError, match=r"c\.json is not a JSON5 object"):
        read_config({"OPENCLAW_CONFIG_PATH": str(tmp_path / "c.json")})
