"""Kill commands at random moments, then run eight at a time, and check that nothing is lost.

python benchmarks/stress.py [--kills 200] [--commands 120] [--seed 0]      # MEMSEARCH_MODEL picks the model

It prints its figures as JSON, and exits 1 if there are faults. The seed fixes the commands and the delays; what a
process has got to after a delay is up to the machine. docs/reliability.md says what is checked.
"""

import argparse
import json
import os
import random
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from stressing.crashes import crashes
from stressing.crowd import crowd
from stressing.forks import stop_the_clock, warm_up


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--kills", type=int, default=200, help="how many must land mid-command; 0 for none")
    parser.add_argument("--commands", type=int, default=120, help="with the daemon off, and again with it on")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    os.environ.update(MEMSEARCH_DAEMON="off", MEMSEARCH_SESSION="main")
    dice, started = random.Random(options.seed), time.monotonic()
    figures: dict[str, Any] = {}
    faults: list[str] = []
    with tempfile.TemporaryDirectory() as scratch:
        stop_the_clock()
        warm_up(Path(scratch, "warm-up"))
        for daemon in ("off", "on") if options.commands else ():
            try:
                figures[f"daemon {daemon}"] = crowd(Path(scratch, daemon), options.commands, daemon == "on", dice)
            except AssertionError as fault:
                faults.append(f"daemon {daemon}: {fault}")
        if options.kills:
            figures["kills"] = crashes(Path(scratch), options.kills, options.seed, faults)
    print(json.dumps(figures | {"seconds": round(time.monotonic() - started), "faults": faults}, indent=1))
    sys.exit(bool(faults))


if __name__ == "__main__":
    main()
