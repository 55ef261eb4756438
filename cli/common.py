"""What the commands share: the Typer app, the common flags and the way they print."""

import functools
import inspect
import json
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any, TypeVar

import typer

from ..api.daemon.callers import current_caller
from ..api.json_form import as_json
from ..api.memory import Memory
from ..workspace.errors import InputError
from ..workspace.files.streams import lines_within
from ..workspace.files.text import printable
from ..workspace.locate import NoWorkspaceError
from ..workspace.writing.plans import Report
from ..workspace.writing.report_text import report_text
from .overview import ByTask

F = TypeVar("F", bound=Callable[..., None])

app = typer.Typer(
    name="memsearch",
    help="Search and keep an AI agent's Markdown memory. With no command, it says what to do next.",
    epilog="Flags follow the command. `memsearch COMMAND --help` lists them.",
    cls=ByTask,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)

DryRun = Annotated[bool, typer.Option("--dry-run", help="Show what would change, and change nothing.")]
Batch = Annotated[bool, typer.Option("--batch", help="Read one input a line from stdin; print one JSON line for each.")]
SessionName = Annotated[str, typer.Option("--session", metavar="S", help="Who is asking: main, group or subagent.")]
ChatKey = Annotated[
    str | None,
    typer.Option("--chat", metavar="KEY", help="Which group chat it is, by its session key. See group_chats."),
]

_JSON_FLAG = ("json_output", Annotated[bool, typer.Option("--json", help="Print JSON.")], False)
_MEMORY_FLAGS = (
    ("workspace", Annotated[Path | None, typer.Option("--workspace", "-w", help="The workspace folder.")], None),
    ("agent", Annotated[str | None, typer.Option(metavar="ID", help="Use this OpenClaw agent's workspace.")], None),
    ("config", Annotated[Path | None, typer.Option(help="Read settings from this file.")], None),
    ("today", Annotated[str | None, typer.Option(metavar="YYYY-MM-DD", help="Take this as today's date.")], None),
)


@dataclass(frozen=True)
class Output:
    """Where a command prints its data."""

    json: bool

    def emit(self, data: Any, text: str | Callable[[], str]) -> None:
        """Print `data` as one line of JSON if that was asked for, else `text` with its escape codes neutralised."""
        if self.json:
            print_json(data)
        elif shown := printable(text if isinstance(text, str) else text()).rstrip("\n"):
            print(shown)


def print_json(data: Any) -> None:
    line = json.dumps(as_json(data), ensure_ascii=False)
    print(line if line.isprintable() else json.dumps(as_json(data)), flush=True)


def notify(message: str) -> None:
    """Say something on stderr."""
    print(f"memsearch: {printable(message)}", file=sys.stderr)


def stdin_text() -> str:
    return "\n".join(stdin_lines(together=True))


def stdin_lines(*, together: bool = False) -> Iterator[str]:
    try:
        yield from (line.rstrip("\r\n") for line in lines_within(sys.stdin, "standard input", together=together))
    except UnicodeDecodeError:
        raise InputError("standard input is not UTF-8; send it as UTF-8") from None


def open_memory(workspace: Path | None, agent: str | None, config: Path | None, today: str | None) -> Memory:
    if agent is not None:
        if workspace is not None:
            raise InputError("--workspace and --agent both name a workspace; pass one")
        from ..adapters.agents import workspace_of

        workspace = workspace_of(agent, current_caller().env)
    return Memory(workspace, config=config, today=today, progress=True, daemon=True)


@contextmanager
def _opened(flags: Sequence[Any], needs_notes: bool) -> Iterator[Memory]:
    with ExitStack() as stack:
        try:
            memory = open_memory(*flags)
        except NoWorkspaceError:
            if needs_notes:
                raise
            memory = open_memory(Path(stack.enter_context(TemporaryDirectory())), *flags[1:])
        yield memory


def command(
    name: str | None = None, group: typer.Typer = app, *, needs_notes: bool = True, **options: Any
) -> Callable[[F], F]:
    """Register a command, and give it the common flags.

    A parameter `memory: Memory` becomes --workspace, --agent, --config and --today; `out: Output` becomes --json.
    Unless the command `needs_notes`, it gets an empty workspace where none is found.
    """

    def register(function: F) -> F:
        own = inspect.signature(function).parameters
        flags = (*(_MEMORY_FLAGS if "memory" in own else ()), _JSON_FLAG)

        @functools.wraps(function)
        def run(json_output: bool, **values: Any) -> None:
            if "out" in own:
                values["out"] = Output(json_output)
            if "memory" not in own:
                return function(**values)
            with _opened([values.pop(flag) for flag, _, _ in _MEMORY_FLAGS], needs_notes) as memory:
                return function(memory=memory, **values)

        keyword = inspect.Parameter.KEYWORD_ONLY
        parameters = [item.replace(kind=keyword) for item in own.values() if item.name not in ("memory", "out")]
        parameters += [inspect.Parameter(flag, keyword, annotation=kind, default=value) for flag, kind, value in flags]
        vars(run).update(__signature__=inspect.Signature(parameters))
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        group.command(name, **options)(run)
        return function

    return register


def print_report(out: Output, report: Report, counts_only: bool = False) -> None:
    """Print the changes, or a dry run's diff. `counts_only` is for scheduled jobs, whose output may be mailed."""
    out.emit(report, lambda: report_text(report, counts_only))
