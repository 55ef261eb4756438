"""The contract of the commands that read, through the real command."""

import json
import os
import pty
import subprocess
import sys

import pytest
from reading_support import ENTRIES, NOTES

from support import MEMSEARCH, MODEL, TODAY, run, run_json, write

ESCAPES = {"memory/2026-03-02.md": "## Log \x1b]0;title\x07\n- The \x1b[31mzebra\x1b[0m \x9b2J\u202e printed.\n"}


def test_index_query_and_status_as_json(root):
    report = run_json(write(root, NOTES), "index")
    assert [report[key] for key in ("files", "chunks", "embedded", "removed")] == [len(NOTES), ENTRIES, ENTRIES, 0]
    filters = ["--layer", "daily", "--since", "2026-03-02", "--until", "2026-03-14"]
    [result] = run_json(root, "query", "deployment", "decisions", "-k", "3", *filters)["results"]
    assert 0 < result["score"] <= 1
    assert (
        result.items()
        >= {
            "path": "memory/2026-03-14.md",
            "start_line": 4,
            "end_line": 4,
            "text": "- We decided to deploy on Tuesdays only.",
            "layer": "daily",
            "date": "2026-03-14",
            "heading": "2026-03-14 > Releases",
        }.items()
    )
    status = run_json(root, "status")
    assert (status["model"], status["layers"]["long-term"]) == (MODEL, {"files": 1, "chunks": 2})


def test_piped_output_is_plain_and_warnings_go_to_stderr(root):
    write(root, {**NOTES, **ESCAPES, "memory/old.md": b"caf\xe9"})
    done = run(root, "query", "deployment decisions")
    assert done.stdout.startswith("1. memory/2026-03-14.md:4  2026-03-14  Releases\n   - We decided to deploy on")
    assert done.stderr == "memsearch: skipped: memory/old.md is not UTF-8; save it as UTF-8\n"
    for output in (done.stdout, run(root, "show", "memory/2026-03-02.md:2").stdout):
        assert "The zebra" in output
        assert output.replace("\n", "").isprintable()
    status = run(root, "status").stdout
    assert all(part in status for part in (MODEL, "long-term", "memory/old.md is not UTF-8"))


def test_a_terminal_gets_our_highlights_and_none_of_the_notes_codes(root):
    ours, theirs = pty.openpty()
    command = [MEMSEARCH, "query", "zebras", "--workspace", write(root, ESCAPES)]
    subprocess.run(command, stdout=theirs, env={**os.environ, "TERM": "xterm", "NO_COLOR": ""}, check=True)
    shown = os.read(ours, 10_000).decode()
    for end in (ours, theirs):
        os.close(end)
    assert "\x1b[1;33mzebra\x1b[0m" in shown
    assert not any(code in shown for code in ("\x1b]", "\x1b[31m", "\x9b", "\u202e"))


def test_a_batch_answers_every_line_in_order(root):
    done = run(write(root, NOTES), "query", "--batch", "-k", "1", stdin="\ufeffquince\r\n\r\nkettle")
    first, empty, last = map(json.loads, done.stdout.splitlines())
    assert [answer["results"][0]["path"] for answer in (first, last)] == [
        "memory/2026-03-01.md",
        "memory/2026-03-15.md",
    ]
    assert (empty["results"], "empty" in empty["error"]) == ([], True)


@pytest.mark.parametrize("text", ["- we know the kettle", "-kettle", "--kettle"])
def test_a_query_may_start_with_a_dash(root, text):
    [result] = run_json(write(root, NOTES), "query", text, "-k1")["results"]
    assert "kettle" in result["text"]


def test_no_match_is_no_failure(root):
    done = run(root, "query", "anything")
    assert (done.stdout, done.stderr) == ("", "memsearch: no results\n")


def test_a_group_gets_neither_long_term_memory_nor_its_copy(root):
    write(root, {**NOTES, "memory/imports/codex/MEMORY.md": NOTES["MEMORY.md"]})
    assert "9 June" not in run(root, "query", "birthday", "--session", "group").stdout
    assert (
        "9 June" not in run(root, "query", "birthday", "--session", "main", env={"MEMSEARCH_SESSION": "group"}).stdout
    )
    assert "9 June" in run(root, "show").stdout
    assert run_json(root, "load", "--session", "subagent", "--today", TODAY)["files"] == ["memory/2026-03-15.md"]


def test_an_ascii_locale_changes_nothing(tmp_path):
    root = write(tmp_path / "mémoire", {"memory/笔记 café.md": "- 周五把数据库迁到杭州机房\n"})
    ascii_only = {"LC_ALL": "C", "LANG": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert (
        run(root, "query", "杭州", env=ascii_only).stdout == "1. memory/笔记 café.md:1\n   - 周五把数据库迁到杭州机房\n"
    )


@pytest.mark.parametrize(
    ("arguments", "env", "message"),
    [
        (["query", "x", "--workspace", "~nobody-at-all/notes"], {}, "is not a folder; check the path"),
        (["query", " "], {}, "the query is empty"),
        (["query", "x", "--since", "last week"], {}, "write it as YYYY-MM-DD"),
        (["status", "--today", "2026-02-30"], {}, "write it as YYYY-MM-DD"),
        (["query", "x", "--sesion", "group"], {}, "there is no flag --sesion"),
        (["query", "x", "-s", "group"], {}, "there is no flag -s"),
        (["show", "../MEMORY.md"], {}, "there is no note"),
        (["status"], {"MEMSEARCH_SESSION": "grop"}, "use main, group or subagent"),
        (["query", "x"], {"MEMSEARCH_MODEL": "no/such-model", "HF_HUB_OFFLINE": "1"}, "can't fetch the model no/such"),
        (["query", "x"], {"MEMSEARCH_MODEL": "./no-folder"}, "does not exist"),
    ],
)
def test_bad_input_gets_one_clear_line(root, arguments, env, message):
    done = run(write(root, NOTES), *arguments, env=env, check=False)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1), done.stderr
    assert message in done.stderr


@pytest.mark.parametrize("arguments", [["load"], ["context", "birthday"]])
def test_an_agents_commands_have_no_default_session(root, arguments):
    done = run(write(root, NOTES), *arguments, check=False)
    assert (done.returncode, done.stdout) == (2, "")
    assert "--session" in done.stderr


@pytest.mark.parametrize("arguments", [["--help"], ["query", "--help"], ["--version"], ["load", "--session", "main"]])
def test_what_needs_no_model_loads_nothing_heavy(root, arguments):
    command = [sys.executable, "-X", "importtime", MEMSEARCH, *arguments]
    done = subprocess.run(command, cwd=write(root, NOTES), capture_output=True, text=True, check=True)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert done.stdout
    assert "typer" in loaded
    assert not loaded & {"numpy", "torch", "chromadb", "onnxruntime", "sentence_transformers", "sklearn", "mcp"}
