"""Give every flag and argument of every command odd values, and list the calls that end in a traceback.

python benchmarks/odd_flags.py [--sample N] [--seed 0]      # MEMSEARCH_MODEL picks the model

It exits 1 if there are any. The commands run in a scratch workspace and home, and can find no other program.
"""

import argparse
import os
import random
import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import typer
from stressing import notes
from stressing.forks import Fork, command, warm_up

from agent_memsearch.cli.app import app
from agent_memsearch.embeddings.cache import cache_dir

NUMBERS = ("-1", "0", "9" * 30, "nan", "inf")
DAYS = ("1900-01-01", "2099-12-31")
# The last but one is how a byte that isn't UTF-8 arrives.
TEXTS = ("", " \n", ".", "~nobody-here/x", "MEMORY.md:" + "9" * 5000, "9" * 5000, "²", "a\udcffb", "../%s{0}\x1b[2J")
_SERVERS = ("mcp", "ui", "daemon")
_FOR_ALL = ("workspace", "agent", "config")
_NUMERIC = ("-k", "-n", "--limit", "--budget", "--timeout", "--used", "change")
_NEEDED: dict[str, dict[str, str]] = {
    "query": {"words": "boiler"},
    "context": {"words": "boiler", "--session": "main"},
    "about": {"words": "boiler"},
    "load": {"--session": "main"},
    "remember": {"text": notes.FACT},
    "log": {"--action": "Booked the hall"},
    "forget": {"text": "logs", "--yes": ""},
    "compare": {"a": "The rent is 900", "b": "The rent is 950"},
    "capture": {"--from": "-"},
    "flush": {"--from": "-", "--session": "main"},
    "connect": {"host": "claude-code"},
    "hook": {"host": "claude-code"},
    "project set": {"name": "Fair"},
    "project archive": {"name": "Fair"},
    "fleet query": {"text": "boiler"},
}
_STDIN = '{"role": "user", "text": "We decided to hold the fair in the old barn tomorrow.", "session": "main"}\n'


def _commands(group: Any, above: str = "") -> Iterator[tuple[str, Any]]:
    for name, each in group.commands.items():
        if name not in _SERVERS:
            yield from _commands(each, f"{name} ") if hasattr(each, "commands") else [(above + name, each)]


def calls() -> Iterator[list[str]]:
    for name, each in _commands(typer.main.get_command(app)):
        for flag in each.params:
            if getattr(flag, "is_flag", False) or (flag.name in _FOR_ALL and name not in ("status", "context")):
                continue
            option = flag.opts[-1]
            values = NUMBERS if option in _NUMERIC else DAYS if flag.name in ("today", "since", "until") else TEXTS
            for value in values:
                given = _NEEDED.get(name, {}) | {option: value}
                flags = [key if key == "--yes" else f"{key}={given[key]}" for key in given if key.startswith("-")]
                yield [*name.split(), *flags, "--", *(given[key] for key in given if not key.startswith("-"))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--sample", type=int, help="make only so many of the calls")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", nargs="*", default=[], help="the commands to try")
    options = parser.parse_args()
    chosen = [call for call in calls() if call[0] in options.only or not options.only]
    chosen = random.Random(options.seed).sample(chosen, options.sample) if options.sample else chosen
    os.environ.update(MEMSEARCH_DAEMON="off", MEMSEARCH_SESSION="main", MEMSEARCH_CACHE_DIR=str(cache_dir()))
    for name in [name for name in os.environ if name.startswith(("OPENCLAW_", "CLAUDE", "CODEX_", "GEMINI_", "XDG_"))]:
        del os.environ[name]
    faults = 0
    with tempfile.TemporaryDirectory() as scratch:
        warm_up(Path(scratch, "warm-up"))
        home = Path(scratch, "home")
        for call in chosen:
            root = notes.lay_out(home / "workspace")
            os.chdir(root)
            env = {"HOME": str(home), "PATH": str(home / "no programs")}
            ended = Fork(command(root, call, env), _STDIN).wait(30)
            if "Traceback" in ended.stderr or ended.code not in (0, 1, 2):
                faults += 1
                print(ascii([part[:40] for part in call]), ended.code, ascii(ended.stderr[-500:]), flush=True)
            shutil.rmtree(home)
    print(f"{len(chosen)} calls, {faults} faults")
    sys.exit(bool(faults))


if __name__ == "__main__":
    main()
