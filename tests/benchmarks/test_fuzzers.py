"""A seeded sample of each fuzzer. Their full runs, and their time limits, are the benchmarks'."""

import subprocess
import sys

import pytest

from support import ROOT


@pytest.mark.parametrize(
    ("script", "flags", "said"),
    [
        ("odd_flags.py", "--sample 25", "25 calls, 0 faults"),
        ("slow_notes.py", "--rounds 100 --size 400 --limit 600", "100 notes, 0 faults"),
    ],
)
def test_nothing_raises(script, flags, said):
    command = [sys.executable, ROOT / "benchmarks" / script, *flags.split()]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.stdout.strip() == said, done.stderr
