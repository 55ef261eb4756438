"""The quick form of benchmarks/stress.py."""

import json
import subprocess
import sys

from support import ROOT


def test_kills_and_crowds_lose_nothing():
    command = [sys.executable, ROOT / "benchmarks/stress.py", "--kills", "6", "--commands", "16"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stdout + done.stderr
    figures = json.loads(done.stdout)
    assert [counts["recovered"] for counts in figures["kills"].values()] == [1] * 6
    assert figures["daemon off"]["facts written"] and figures["daemon on"]["facts written"]
