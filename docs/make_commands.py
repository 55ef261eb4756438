"""Write docs/commands.md from the commands' own help. A test fails when the page is out of date."""

import inspect
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import typer

from agent_memsearch.cli.app import app
from agent_memsearch.cli.overview import LISTED

PAGE = Path(__file__).with_name("commands.md")
COMMON = ("--workspace", "--agent", "--config", "--today", "--json")
SESSION = "Who is asking: main, group or subagent."
INTRODUCTION = """\
# Commands

Flags follow the command. Data goes to stdout, and progress and notices go to stderr. A search with no match exits 0.
A failure exits 1, with one line that names the cause and the remedy, and a usage error exits 2.

The workspace is the one that `--workspace`, `--agent` or `MEMSEARCH_WORKSPACE` names. Failing that, it is the nearest
folder upward that holds MEMORY.md, dated notes in `memory/` or `.memsearch/config.json`, and then OpenClaw's default.

`memsearch --version` prints the version, and `memsearch --install-completion` sets up completion for your shell.

Every command has these flags, unless it says otherwise:
"""


def commands(group: Any, name: str) -> Iterator[tuple[str, Any]]:
    for word, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, f"{name} {word}")
        elif not command.hidden:
            yield f"{name} {word}", command


def name_of(parameter: Any) -> str:
    if parameter.param_type_name == "argument":
        return parameter.metavar or parameter.name.upper()
    value = "" if parameter.is_flag else f" {parameter.metavar or parameter.name.upper()}"
    return ", ".join(parameter.opts + parameter.secondary_opts) + value


def item(parameter: Any) -> str:
    # A command that has no default session says so itself.
    default = "main" if parameter.help == SESSION else parameter.default
    default = f" Default: {default}." if default else ""
    return f"- `{name_of(parameter)}`" + f": {parameter.help}{default}" * bool(parameter.help)


def page() -> str:
    """A flag that means the same in three commands or more is explained once."""
    listed = commands(typer.main.get_command(app), "memsearch")
    found = dict(sorted(listed, key=lambda each: list(LISTED).index(each[0].split()[1])))
    own = {
        name: [each for each in command.params if each.opts[0] not in COMMON and not each.hidden]
        for name, command in found.items()
    }
    uses = Counter(item(each) for flags in own.values() for each in flags if each.param_type_name == "option")
    frequent = [text for text, count in uses.items() if count >= 3]
    common = [item(each) for each in found["memsearch remember"].params if each.opts[0] in COMMON]
    lines = [INTRODUCTION, *common, "", "Several commands have these:", "", *frequent, ""]
    for name, command in found.items():
        lines += [f"## {name}", "", re.sub("\b\n", "", inspect.cleandoc(command.help)), ""]
        flags = {flag for parameter in command.params for flag in parameter.opts}
        lacking = ", ".join(f"`{flag}`" for flag in COMMON if flag not in flags)
        shared = (each for each in own[name] if item(each) in frequent)
        named = ", ".join(f"`{each.opts[0]}`" + " (required)" * each.required for each in shared)
        if said := " ".join([f"Takes {named}."] * bool(named) + [f"Lacks {lacking}."] * bool(lacking)):
            lines += [said, ""]
        if items := [item(each) for each in own[name] if item(each) not in frequent]:
            lines += [*items, ""]
    return "\n".join(lines)


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
