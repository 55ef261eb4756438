"""The config file, its variables, and state files."""

import re

import pytest

from agent_memsearch.api import Memory
from agent_memsearch.workspace.errors import MemsearchError, WorkspaceError
from agent_memsearch.workspace.settings import Settings
from agent_memsearch.workspace.state import read_state, save_state
from support import ROOT, write

CONFIG = '{\n  "private_paths": ["memory/santé/**"],\n  "group_days": 7\n}\n'


def settings(root, config, **env):
    return Memory(write(root, {".memsearch/config.json": config}), env=env).workspace.settings


@pytest.mark.parametrize(
    "config",
    [
        "\ufeff" + CONFIG,
        CONFIG.replace("\n", "\r\n"),
        CONFIG.replace("\n", "\r"),
        CONFIG.replace("  ", "\u00a0"),
        CONFIG.replace("7", "7, // a week"),
        CONFIG.replace("7", '"7"'),
        CONFIG.replace('"', "'"),
        CONFIG.replace("[", "").replace("]", ""),
        CONFIG.replace("{", '{"$schema": "x",'),
    ],
)
def test_a_config_as_people_save_it(root, config):
    assert settings(root, config) == Settings(private_paths=("memory/santé/**",), group_days=7)


def test_a_variable_wins_over_the_file(root):
    found = settings(root, CONFIG, MEMSEARCH_GROUP_DAYS="2", MEMSEARCH_PRIVATE_PATHS="a.md, b/", MEMSEARCH_DAEMON="off")
    assert (found.group_days, found.private_paths, found.daemon) == (2, ("a.md", "b/"), False)


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ('{"private_path": []}', "unknown key 'private_path'; did you mean 'private_paths'"),
        ('{"group_days": -1}', "group_days has a bad value -1"),
        ('{"timezone": "Paris"}', "no such time zone"),
        ('{"private_paths": ["a"], "private_paths": []}', "not valid JSON"),
        ('{\n"group_days": 7', "not valid JSON .line 2"),
        ("[]", "must hold one object"),
        ("[" * 5000, "nested too deeply"),
        (CONFIG.encode("utf-16"), "save it as UTF-8"),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_a_config_that_might_share_too_much_stops_the_command(root, config, message):
    with pytest.raises(MemsearchError, match=f"config.json.*{message}"):
        settings(root, config)


def test_every_setting_is_documented():
    documented = re.findall(r"^\| `(\w+)` \|", (ROOT / "docs/settings.md").read_text(), re.MULTILINE)
    assert set(Settings.model_fields) <= set(documented)


@pytest.mark.parametrize("damage", [b"", b'{"memsearch_format": 1, "a"', b"\xff\xfe", b"[]", b'{"theirs": 1}'])
def test_a_damaged_state_file_is_kept_aside(tmp_path, damage):
    state = write(tmp_path, {"state.json": damage}) / "state.json"
    assert read_state(state) == {}
    save_state({"a": 1}, state)
    assert read_state(state) == {"a": 1}
    assert [file.read_bytes() for file in tmp_path.glob("state.json.kept-*")] == [damage]


def test_a_state_file_from_a_newer_release_is_left_alone(tmp_path):
    newer = '{"memsearch_format": 2, "a": 1}'
    write(tmp_path, {"state.json": newer})
    with pytest.raises(WorkspaceError, match="upgrade"):
        read_state(tmp_path / "state.json")
    assert (tmp_path / "state.json").read_text() == newer
