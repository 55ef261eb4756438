"""Starting, replacing and ending the daemon, and doing without one."""

import os
import signal
import socket
import stat
import subprocess
import sys
from pathlib import Path

import pytest
from daemon_support import copy_of_the_code, daemons, eventually, runtime_folder
from filelock import FileLock

from agent_memsearch.api import Memory
from agent_memsearch.api.daemon.client import call, connect, daemon_status
from agent_memsearch.api.daemon.paths import NoDaemonError, find_paths
from agent_memsearch.embeddings.encoder import load_encoder
from support import MEMSEARCH, MODEL, run, run_json, write

RECALL = ("context", "staging database port", "--session", "main")


@pytest.fixture(autouse=True)
def runtime(environment, monkeypatch, root):
    load_encoder(MODEL).prepare()
    write(root, {"memory/2026-03-15.md": "- The staging database listens on port 5433\n"})
    with runtime_folder() as folder:
        monkeypatch.setenv("MEMSEARCH_RUNTIME_DIR", str(folder))
        monkeypatch.delenv("MEMSEARCH_DAEMON")
        yield folder


def start():
    return call({"op": "daemon"}, os.environ, start=True)["result"]["pid"]


def test_start_status_and_stop(root, runtime):
    assert daemon_status(os.environ) is None
    started = run_json(root, "daemon", "start")  # It returns, so the daemon holds neither of its pipes.
    assert run_json(root, "daemon", "status")["pid"] == started["pid"] == start()
    assert stat.S_IMODE(Path(started["socket"]).stat().st_mode) == 0o600
    assert "may not" in run(root, "daemon", "stop", env={"MEMSEARCH_SESSION": "group"}, check=False).stderr
    assert run_json(root, "daemon", "stop") == {"running": False, "stopped": started["pid"]}
    assert daemon_status(os.environ) is None
    eventually(lambda: not daemons(runtime))


def test_twenty_clients_at_once_get_one_daemon(root, runtime):
    ask = "import os; from agent_memsearch.api.daemon.client import call; input();"
    ask += "print(call({'op': 'daemon'}, os.environ, start=True)['result']['pid'])"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    clients = [subprocess.Popen([sys.executable, "-c", ask], bufsize=0, **pipes) for _ in range(20)]
    for client in clients:
        client.stdin.write(b"\n")
    [pid] = {int(client.communicate()[0]) for client in clients}
    env = {**os.environ, "MEMSEARCH_WORKSPACE": str(root)}
    clients = [subprocess.Popen([MEMSEARCH, *RECALL], env=env, **pipes) for _ in range(20)]
    [block] = {client.communicate()[0] for client in clients}
    assert b"5433" in block
    eventually(lambda: daemons(runtime) == [pid])


def test_a_dead_daemon_is_replaced(root):
    dead = start()
    os.kill(dead, signal.SIGKILL)
    assert "5433" in run(root, *RECALL).stdout
    assert daemon_status(os.environ)["pid"] != dead


def test_a_hung_daemon_is_replaced_even_by_callers_that_do_not_wait(root, runtime):
    hung = start()
    os.kill(hung, signal.SIGSTOP)
    done = run(root, *RECALL, "--timeout", "0.3")
    assert (done.stdout, done.stderr) == ("", "")
    eventually(lambda: len(daemons(runtime)) == 2)  # The successor, which is still giving it a chance.
    assert "5433" in run(root, *RECALL).stdout
    eventually(lambda: hung not in daemons(runtime))


def test_an_outdated_daemon_is_replaced(root, runtime, tmp_path):
    env = {"PYTHONPATH": str(copy_of_the_code(tmp_path / "code"))}
    assert "<recalled-notes" in run(root, *RECALL, env=env).stdout
    [old] = daemons(runtime)
    source = tmp_path / "code/agent_memsearch/retrieval/context.py"
    source.write_text(source.read_text().replace("<recalled-notes", "<upgraded"))
    assert "<upgraded" in run(root, *RECALL, env=env).stdout
    eventually(lambda: old not in daemons(runtime))


def test_it_exits_when_idle_or_when_its_socket_is_gone(root, runtime):
    Memory(root, env={**os.environ, "MEMSEARCH_DAEMON_IDLE_MINUTES": "0.005"}, daemon=True).status(session="main")
    eventually(lambda: not daemons(runtime))
    start()
    Path(find_paths(os.environ, create=False).socket).unlink()
    eventually(lambda: not daemons(runtime))


def test_a_request_that_makes_no_sense_is_declined():
    pid = start()
    for line in (b"\x80\x04junk\n", b"[]\n", b'{"op": "eval"}\n'):
        with socket.socket(socket.AF_UNIX) as connection:
            connection.connect(find_paths(os.environ, create=False).socket)
            connection.sendall(line)
            assert connection.makefile("rb").read().strip() == b'{"declined": true}'
    assert start() == pid


def test_a_folder_that_others_can_open_is_not_used(root, runtime):
    runtime.chmod(0o755)
    assert "5433" in Memory(root, daemon=True).context("staging database port", session="main").text
    assert "mode 700" in run(root, "daemon", "start", check=False).stderr
    assert not any(runtime.iterdir())


def test_another_users_folder_or_daemon_is_not_used(monkeypatch):
    start()
    place, stranger = find_paths(os.environ, create=False), os.geteuid() + 1
    with monkeypatch.context() as patch:
        patch.setattr(os, "geteuid", lambda: stranger)
        with pytest.raises(NoDaemonError, match="not a folder of yours"):
            find_paths(os.environ, create=True)
        with pytest.raises(NoDaemonError, match="another user"):
            connect(place)


def test_a_daemon_that_cannot_start_is_done_without(root, monkeypatch):
    monkeypatch.setattr(sys, "executable", "false")
    assert Memory(root, daemon=True).search("port", session="main")[0].text.endswith("5433")


@pytest.mark.parametrize("daemon", ["on", "off"])
def test_context_gives_up_quietly_on_a_locked_index(root, runtime, daemon):
    env = {"MEMSEARCH_DAEMON": daemon}
    Memory(root).status(session="main")
    with FileLock(root / "memory/embeddings/shared/index.lock"):
        done = run(root, *RECALL, "--timeout", "1", "--json", env=env)
        assert (done.stdout, done.stderr) == ('{"text": "", "results": [], "pending": 0}\n', "")
        assert (
            Memory(root, env={**os.environ, **env}, daemon=True).context("port", session="main", timeout=0.1).text == ""
        )
    assert "5433" in run(root, *RECALL, "--timeout", "60", env=env).stdout
    assert bool(daemons(runtime)) == (daemon == "on")


@pytest.mark.parametrize("daemon", ["on", "off"])
def test_work_that_is_late_goes_on_and_helps_the_next_call(root, runtime, daemon):
    assert run(root, *RECALL, "--timeout", "0.01", env={"MEMSEARCH_DAEMON": daemon}).stdout == ""
    eventually(lambda: daemons(runtime) or any(root.glob("memory/embeddings/*/index.json")))
    eventually(lambda: "5433" in run(root, *RECALL, "--timeout", "5", env={"MEMSEARCH_DAEMON": daemon}).stdout)
