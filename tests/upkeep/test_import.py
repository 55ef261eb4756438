"""`import`: past chats become saved chats, once, and can be taken back."""

import json
import random
import subprocess
import time

import pytest
from annotating_support import prompts_in, scripted_model
from chat_exports import chatgpt, claude, node, saved_chats, zipped

from agent_memsearch.adapters import past_chats
from agent_memsearch.api import InputError, Memory
from support import MEMSEARCH, run, run_json, write

RENT = "My rent goes up to 1,450 euros in May."
TEXTS = (RENT, "> That is a rise of fifty euros.", "我下个月搬到杭州。")


@pytest.fixture
def export(tmp_path):
    return zipped(tmp_path / "export.zip", {"conversations.json": [chatgpt("Flat", "2025-04-02", *TEXTS)]})


@pytest.mark.parametrize("form", [chatgpt, claude])
@pytest.mark.parametrize("given", ["zip", "folder", "file"])
def test_an_export_is_found_by_the_owner_alone_and_dated_when_it_took_place(root, tmp_path, form, given):
    chats = [form("Flat", "2025-04-02", *TEXTS)]
    folder = write(tmp_path / "my export", {"conversations.json": "\ufeff" + json.dumps(chats), "users.json": "[]"})
    path = {"zip": zipped(tmp_path / "a.zip", {"x/conversations.json": chats}), "folder": folder}
    done = run_json(root, "import", path.get(given, folder / "conversations.json"))
    assert (done["chats"], done["turns"], done["skipped"]) == (1, 3, [])
    first = Memory(root).search("how much is the rent", session="main")[0]
    assert (RENT in first.text, str(first.date), first.voice, first.standing) == (True, "2025-04-02", "owner", "raw")
    assert not Memory(root).search("how much is the rent", session="group")
    assert not (root / "MEMORY.md").exists()


def test_a_dry_run_counts_a_second_import_adds_what_is_new_and_undo_takes_one_back(root, tmp_path, export):
    assert run_json(root, "import", export, "--dry-run")["turns"] == 3 and not saved_chats(root)
    run(root, "import", export)
    first = saved_chats(root)
    assert run_json(root, "import", export)["turns"] == 0
    later = {
        "conversations-000.json": [chatgpt("Flat", "2025-04-02", *TEXTS, "The deposit is three months.")],
        "conversations-001.json": [chatgpt("Bike", "2025-05-01", "My bike has a belt drive.")],
    }
    second = run_json(root, "import", zipped(tmp_path / "later.zip", later))
    assert second["turns"] == 2 and saved_chats(root).count(RENT) == 1
    run(root, "undo", second["id"])
    assert saved_chats(root) == first and "belt" not in run(root, "query", "belt drive").stdout


def test_only_the_branch_that_stands_is_read_and_no_hidden_node(root, tmp_path):
    chat = chatgpt("Flat", "2025-04-02", RENT, "> Noted.")
    chat["mapping"] |= {
        "edited": node("0", "user", "My rent goes up to 9,999 euros.", 1743595000),
        "hidden": node("2", "user", "Custom instructions", None, metadata={"is_visually_hidden_from_conversation": 1}),
        "call": node("hidden", "assistant", "search(rent index)", None, recipient="web"),
        "result": node("call", "tool", "A page about rents", None),
    }
    run(root, "import", zipped(tmp_path / "a.zip", {"conversations.json": [chat | {"current_node": "result"}]}))
    turns = [line.split(" ", 2)[2] for line in saved_chats(root).split("\n") if line.startswith("- ")]
    assert turns == [f"User: {RENT}", "Assistant: Noted."]


def test_a_damaged_chat_is_skipped_and_named_and_a_cut_file_gives_what_is_whole(root, tmp_path):
    chats = [claude("Flat", "2025-04-02", RENT), {"name": "Broken", "chat_messages": [7]}]
    text = json.dumps([*chats, claude("Bike", "2025-05-01", "My bike is red."), claude("Cut", "2025-05-02", "Lost.")])
    done = run(root, "import", write(tmp_path / "cut", {"conversations.json": text[:-30]}))
    assert "chat 2 ('Broken')" in done.stderr and "after chat 3" in done.stderr
    assert RENT in saved_chats(root) and "My bike is red." in saved_chats(root)


def test_no_name_in_an_archive_decides_where_a_file_goes(root, tmp_path):
    archive = zipped(tmp_path / "a.zip", {"../../conversations.json": [claude("../../../x", "2025-04-02", RENT)]})
    before = set(tmp_path.rglob("*"))
    run(root, "import", archive)
    assert RENT in saved_chats(root)
    assert all(root / "memory" in path.parents for path in set(tmp_path.rglob("*")) - before)


def test_an_archive_that_unpacks_past_the_limit_is_refused(root, tmp_path, monkeypatch):
    monkeypatch.setattr(past_chats, "MOST_UNPACKED", 10**6)
    with pytest.raises(InputError, match="over the limit"):
        Memory(root).import_chats(zipped(tmp_path / "a.zip", {"conversations.json": b"[" + b" " * 10**6 + b"]"}))


@pytest.mark.parametrize(
    ("content", "said"), [(b"PK\x03\x04 cut", "not a whole zip"), (None, "there is nothing at"), ({}, "holds no chats")]
)
def test_what_is_no_export_is_refused_with_the_cause(root, tmp_path, content, said):
    file = tmp_path / "a.zip"
    if content is not None:
        file.write_bytes(content) if content else zipped(file, {"user.json": []})
    done = run(root, "import", file, check=False)
    assert done.returncode == 1 and said in done.stderr


def test_secrets_are_masked_and_what_was_forgotten_does_not_come_back(root, tmp_path, export):
    run(root, "import", export)
    run(root, "forget", "1,450 euros", "--yes")
    again = [claude("Other", "2025-06-01", RENT, "My password is hunter2-Zx81!")]
    run(root, "import", export)
    run(root, "import", zipped(tmp_path / "b.zip", {"conversations.json": again}))
    assert "1,450" not in saved_chats(root) and "hunter2" not in saved_chats(root) and "杭州" in saved_chats(root)


def test_a_hosts_transcripts_are_offered_and_a_turn_that_was_captured_counts_once(root, tmp_path):
    record = {"type": "user", "sessionId": "s", "uuid": "u", "cwd": str(root), "timestamp": "2026-03-01T09:00:00Z"}
    line = json.dumps(record | {"message": {"role": "user", "content": RENT}})
    home = write(tmp_path / "claude", {"projects/p/s.jsonl": line + "\n"})
    assert f"memsearch import {home}/projects" in run(root, "init", env={"CLAUDE_CONFIG_DIR": home}).stdout
    run(root, "capture", "--from", home / "projects/p/s.jsonl")
    assert run_json(root, "import", home / "projects")["turns"] == 0 and saved_chats(root).count(RENT) == 1


def test_a_model_reads_old_chats_only_once_the_owner_has_agreed(root, tmp_path, export):
    env = scripted_model(tmp_path / "model", cues={"rent": ["what can I afford?"]})
    run(root, "import", export, env=env)
    run(root, "consolidate", env=env)
    refused = run(root, "import", "--read", env=env, check=False)
    assert refused.returncode == 1 and "prompts" in refused.stderr
    assert RENT not in "".join(prompts_in(tmp_path / "model"))
    assert run_json(root, "import", "--read", "--yes", env=env)["cues"] == 1
    assert "Nothing is left" in run(root, "import", "--read", env=env).stdout


@pytest.mark.slow
def test_a_killed_import_adds_all_or_nothing_and_the_next_completes_it(root, tmp_path):
    chats = [claude(f"Chat {n}", "2025-04-02", f"Crate {n} is in the loft.") for n in range(300)]
    archive, rng = zipped(tmp_path / "a.zip", {"conversations.json": chats}), random.Random(1)
    for _ in range(6):
        with subprocess.Popen([MEMSEARCH, "import", archive, "-w", root], stdout=subprocess.DEVNULL) as running:
            time.sleep(rng.uniform(0.4, 1.5))
            running.kill()
        assert saved_chats(root).count("is in the loft") in (0, 300)
    run(root, "import", archive)
    assert saved_chats(root).count("is in the loft") == 300
