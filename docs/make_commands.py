"""Write docs/commands.md from the commands' own help. A test fails when the page is out of date."""

import inspect
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import typer

from agent_memsearch.cli.app import app
from agent_memsearch.cli.overview import LISTED

PAGE = Path(__file__).with_name("commands.md")
COMMON = ("--workspace", "--agent", "--config", "--today", "--json")
FREQUENT = ("--session", "--chat", "--dry-run")
INTRODUCTION = """\
# Commands

Flags follow the command. Data goes to stdout; progress and notices go to stderr. No match is exit 0, a failure is
exit 1 with one line that names the cause and the remedy, and a usage error is exit 2.

The workspace is `--workspace` or `--agent`, else `MEMSEARCH_WORKSPACE`, else the nearest folder upward that holds
MEMORY.md, dated notes in `memory/` or `.memsearch/config.json`, else OpenClaw's default, which is then named on stderr.

`memsearch --version` prints the version, and `memsearch --install-completion` sets up completion for your shell.

Each command has the first five of these flags, unless it says otherwise, and names those of the last three that it has.
"""


def commands(group: Any, name: str) -> Iterator[tuple[str, Any]]:
    for word, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, f"{name} {word}")
        elif not command.hidden:
            yield f"{name} {word}", command


def table(parameters: list[Any]) -> list[str]:
    rows = []
    for parameter in parameters:
        if parameter.param_type_name == "argument":
            name = parameter.metavar or parameter.name.upper()
        else:
            value = "" if parameter.is_flag else f" {parameter.metavar or parameter.name.upper()}"
            name = ", ".join(parameter.opts + parameter.secondary_opts) + value
        default = f"Default: {parameter.default}." if parameter.default else "Required." * parameter.required
        cells = (f"`{name}`", f"{parameter.help or ''} {default}".strip())
        rows.append("| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |")
    return ["| argument | meaning |", "|---|---|", *rows, ""] if rows else []


def page() -> str:
    listed = commands(typer.main.get_command(app), "memsearch")
    found = dict(sorted(listed, key=lambda each: list(LISTED).index(each[0].split()[1])))
    usual = {item.opts[0]: item for item in found["memsearch remember"].params}
    lines = [INTRODUCTION, *table([usual[flag] for flag in (*COMMON, *FREQUENT)])]
    for name, command in found.items():
        flags = {flag for parameter in command.params for flag in parameter.opts}
        lacking = ", ".join(f"`{flag}`" for flag in COMMON if flag not in flags)
        lines += [f"## {name}", "", re.sub("\b\n", "", inspect.cleandoc(command.help)), ""]
        own = [item for item in command.params if item.opts[0] not in COMMON and not item.hidden]
        frequent = [item for item in own if item.opts[0] in FREQUENT and item.help == usual[item.opts[0]].help]
        named = ", ".join(f"`{item.opts[0]}`" + " (required)" * item.required for item in frequent)
        if said := " ".join([f"Takes {named}."] * bool(named) + [f"Lacks {lacking}."] * bool(lacking)):
            lines += [said, ""]
        lines += table([item for item in own if item not in frequent])
    return "\n".join(lines)


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
