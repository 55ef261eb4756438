"""What the plugin lets a turn that isn't the owner's do and read. Its own judgement runs in Node."""

import json
import shutil
import subprocess

import pytest

from support import ROOT, run, write

TURN = {"channel": "telegram", "chat": "-5"}


def guard(function, *arguments):
    if not shutil.which("node"):
        pytest.skip("needs Node.js")
    script = f"""
        import * as guard from "{(ROOT / "hosts/openclaw/data/plugin/guard.js").as_uri()}";
        console.log(JSON.stringify(guard.{function}(...JSON.parse(process.argv[1])) ?? null));
    """
    return json.loads(subprocess.check_output(["node", "--input-type=module", "-e", script, json.dumps(arguments)]))


def hook(root, event, **fields):
    request = json.dumps({"hook_event_name": event, "session": "group", **fields})
    return json.loads(run(root, "hook", "openclaw", stdin=request, env={"OPENCLAW_CLI": "1"}).stdout)


@pytest.mark.parametrize(
    ("tool", "params", "allowed"),
    [
        *((tool, {}, False) for tool in ("exec", "wiki_get", "sessions_history", "apply_patch", "made_up_tomorrow")),
        ("web_search", {}, True),
        ("weather", {}, True),
        ("message", {"action": "send", "message": "Hello.", "target": "telegram:-5"}, True),
        ("message", {"action": "send", "message": "Hello.", "target": "1001"}, False),
        ("message", {"action": "send", "message": "Here.", "media": "MEMORY.md"}, False),
        ("message", {"action": "send", "message": "MEDIA:./MEMORY.md"}, False),
        ("message", {"action": "read"}, False),
    ],
)
def test_a_tool_is_refused_unless_it_is_harmless_or_the_owner_allows_it(tool, params, allowed):
    assert guard("mayCall", {"toolName": tool, "params": params}, TURN, [" Weather"]) == allowed


def test_the_owners_subagent_works_but_reads_no_memory():
    verdicts = [guard("mayCall", {"toolName": tool}, {"forOwner": True}, []) for tool in ("exec", "memory_get")]
    assert verdicts == [True, False]


def test_a_reply_loses_its_local_files():
    payload = {"text": "Here.", "mediaUrls": ["/home/a/MEMORY.md", "https://example.org/a.png"]}
    assert guard("withoutAttachments", payload, [])["mediaUrls"] == ["https://example.org/a.png"]
    assert guard("withoutAttachments", payload, ["attachments"]) is None


def test_read_gives_only_what_is_known_to_be_shared(root, tmp_path):
    expected = {
        "AGENTS.md": True,
        "skills/knots/SKILL.md": True,
        "skills/knots/pages/bowline.md": True,
        "skills/knots/.env": False,
        "MEMORY.md.bak": False,
        "notes/copy of memory.md": False,
        ".memsearch/config.json": False,
        str(tmp_path / ".codex/auth.json"): False,
    }
    write(root, dict.fromkeys(expected, "{}") | {"MEMORY.md": "- Allergic to walnuts.\n"})
    (root / "TOOLS.md").hardlink_to(root / "MEMORY.md")
    expected["TOOLS.md"] = False
    assert {path: hook(root, "readable", path=path)["readable"] for path in expected} == expected


def test_a_prompt_gets_the_profile_without_its_marked_parts(root):
    files = {
        "USER.md": "- Likes tea.\n- Is in debt. <!-- private -->\n",
        "SOUL.md": "# Soul\nBe brief.\n\n## At home <!-- private -->\nCall her Duck.\n",
        "MEMORY.md": "- Allergic to walnuts.\n",
        "users/p7/USER.md": "- Likes rum.\n",
    }
    given = [{"path": path, "content": text} for path, text in files.items()]
    user, soul, *others = hook(write(root, files), "bootstrap", files=given)["contents"]
    assert (user.strip(), soul.split(), others) == ("- Likes tea.", ["#", "Soul", "Be", "brief."], [None, None])


def test_the_plugins_own_calls_are_not_held_to_the_ceiling_of_openclaws_children(root):
    write(root, {"MEMORY.md": "- Allergic to walnuts.\n"})
    assert "walnuts" in hook(root, "tool", tool="read", arguments={}, session="main")["text"]
    assert "walnuts" not in run(root, "load", "--session", "main", env={"OPENCLAW_CLI": "1"}).stdout
