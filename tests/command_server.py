"""Runs each command in a fork of a process that has the code and the model loaded, which spares a second each time.

python command_server.py [--still]             a forked command for each line of JSON on stdin
python command_server.py --still ARGUMENTS     one command

With --still the time of day stands still.
"""

import json
import os
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path


class CommandServer:
    def __init__(self, env, *flags):
        self._turn = threading.Lock()
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        self._process = subprocess.Popen([sys.executable, __file__, *flags], env=env, **pipes)

    def run(self, arguments, stdin, env, cwd):
        with self._turn:
            print(json.dumps([arguments, stdin, env, str(cwd)]), file=self._process.stdin, flush=True)
            return subprocess.CompletedProcess(arguments, *json.loads(self._process.stdout.readline()))

    def close(self):
        self._process.communicate()


def _serve(forks, main):
    def command(arguments, env, cwd):
        os.environ.clear()
        os.environ.update(env)
        time.tzset()
        os.chdir(cwd)
        sys.argv = ["memsearch", *arguments]
        main()

    with tempfile.TemporaryDirectory() as scratch:
        forks.warm_up(Path(scratch))
        for line in sys.stdin:
            arguments, stdin, *setting = json.loads(line)
            ended = forks.Fork(lambda: command(arguments, *setting), stdin).wait(300)  # noqa: B023 (called at once)
            print(json.dumps(ended), flush=True)


if __name__ == "__main__":
    sys.path.insert(0, str(Path(__file__).parents[1] / "benchmarks"))
    from stressing import forks

    from agent_memsearch.cli.main import main

    if sys.argv[1:2] == ["--still"]:
        forks.stop_the_clock()
        del sys.argv[1]
    main() if sys.argv[1:] else _serve(forks, main)
