"""Runs memsearch with the clock stopped. It needs benchmarks/ on PYTHONPATH.

python command_server.py ARGUMENTS      one command
python command_server.py                a forked command for each line of JSON on stdin, with the model loaded once
"""

import json
import sys
import tempfile
from pathlib import Path

from stressing.forks import Fork, command, stop_the_clock, warm_up

from agent_memsearch.cli.main import main


def serve():
    with tempfile.TemporaryDirectory() as scratch:
        warm_up(Path(scratch))
        for line in sys.stdin:
            root, arguments, stdin, env = json.loads(line)
            print(json.dumps(Fork(command(root, arguments, env), stdin).wait()), flush=True)


if __name__ == "__main__":
    stop_the_clock()
    main() if sys.argv[1:] else serve()
