"""Converting the model on a machine that has too little memory, and after its caller has gone."""

import subprocess
import time

import psutil
import pytest

from support import MEMSEARCH, run, write


@pytest.fixture
def converting(root, tmp_path, monkeypatch):
    """A first query, and the process that converts its model."""
    monkeypatch.setenv("MEMSEARCH_CACHE_DIR", str(tmp_path / "cache"))
    write(root, {"MEMORY.md": "- The boiler is serviced in May.\n- Tea is in the left cupboard.\n"})
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with psutil.Popen([MEMSEARCH, "query", "boiler", "-w", root], **pipes) as query:
        while not (workers := [each for each in query.children() if "export" in each.cmdline()]):
            assert query.poll() is None
            time.sleep(0.02)
        yield query, workers[0]


def test_when_memory_runs_out_keywords_answer_and_only_index_tries_again(root, tmp_path, converting):
    query, worker = converting
    worker.kill()  # As the kernel does.
    out, err = query.communicate()
    assert query.returncode == 0 and "serviced in May" in out and "memory ran out" in err
    again = run(root, "query", "boiler")
    assert "serviced in May" in again.stdout and "memory ran out" in again.stderr and "tuning" not in again.stderr
    run(root, "index")
    assert "memory ran out" not in run(root, "query", "boiler").stderr


def test_the_converter_dies_with_its_caller(tmp_path, converting):
    query, worker = converting
    query.kill()
    while worker.is_running() and worker.status() != psutil.STATUS_ZOMBIE:
        time.sleep(0.05)
    assert not list(tmp_path.rglob("model.onnx"))
