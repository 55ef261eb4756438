"""The commands that read memory."""

import re
import time
from collections.abc import Callable
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from ..api.daemon.callers import current_caller
from ..api.json_form import as_json
from ..api.memory import Memory
from ..retrieval.results import DEFAULT_BUDGET, Context, SearchResults
from ..workspace.errors import InputError, QueryError
from .common import Batch, ChatKey, Output, SessionName, command, notify, print_json, stdin_lines, stdin_text
from .display import about_text, status_text
from .results_text import results_text

Words = Annotated[list[str] | None, typer.Argument(metavar="TEXT", help="What to look for; - reads it from stdin.")]
Deep = Annotated[bool, typer.Option("--deep", help="Rerank the best results: slower, and a little better.")]
Day = Annotated[str | None, typer.Option(metavar="YYYY-MM-DD", help="Keep to dated entries; the day is included.")]

_SHORT_FLAG = re.compile(r"-k\d*|-w(?:[/.~].*)?")
_LIKELY_A_FLAG = re.compile(r"--\S+|-s|-session\S*")
_HANDING_BACK_SECONDS = 0.05
_SHIELD = "\0"  # No argument can hold it.


class _TakesText(TyperCommand):
    """A command whose text may start with a dash: "-rf", "--force", or "- a bullet with a w in it"."""

    ignore_unknown_options = True

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        flags = [flag for flag in self.params if not getattr(flag, "is_flag", False)]
        take_values = {name for flag in flags for name in flag.opts if name.startswith("-")}

        # The parser would look for -k and -w among the letters of such a text.
        def shielded(before: str, word: str) -> str:
            is_text = re.match(r"-[^-]", word) and not _SHORT_FLAG.fullmatch(word) and before not in take_values
            return _SHIELD + word if is_text and args != ["-h"] else word

        return super().parse_args(ctx, list(map(shielded, ["", *args], args)))


def _text(words: list[str] | None) -> str:
    words = [word.removeprefix(_SHIELD) for word in words or []]
    # Among other words it is more likely a slip, and `--sesion group` must not search as main.
    if len(words) > 1 and (flag := next(filter(_LIKELY_A_FLAG.fullmatch, words), None)):
        raise InputError(f"there is no flag {flag}; see --help, or put the whole query in quotes")
    return stdin_text() if words == ["-"] else " ".join(words)


def _answer_batch(words: list[str] | None, answer: Callable[[str], object], nothing: object) -> None:
    """One line out for each line in, even for a bad one, so that the caller's lists stay aligned."""
    if words:
        raise InputError(f"--batch reads its inputs from stdin; remove {words[0].removeprefix(_SHIELD)!r}")
    for line in stdin_lines():
        try:
            print_json(answer(line))
        except QueryError as error:
            print_json(as_json(nothing) | {"error": str(error)})


def _note_pending(pending: int) -> None:
    if pending:
        notify(f"still indexing: {pending} entries were searched by keywords only; `memsearch index` waits for them")


@command()
def index(
    memory: Memory,
    out: Output,
    rebuild: Annotated[
        bool, typer.Option("--rebuild", help="Throw the index away and embed everything again.")
    ] = False,
) -> None:
    """Index what has changed, and wait for it. Queries do this themselves."""
    report = memory.index(rebuild=rebuild)
    work = f"{report.embedded} embedded, {report.removed} removed"
    out.emit(report, f"{report.files} notes, {report.chunks} entries; {work}")


@command(cls=_TakesText)
def query(
    memory: Memory,
    out: Output,
    words: Words = None,
    k: Annotated[int, typer.Option("-k", "--limit", metavar="N", help="How many results.")] = 10,
    session: SessionName = "main",
    chat: ChatKey = None,
    layer: Annotated[list[str] | None, typer.Option(metavar="L", help="long-term, daily, profile or other.")] = None,
    since: Day = None,
    until: Day = None,
    deep: Deep = False,
    explain: Annotated[bool, typer.Option("--explain", help="Show why each result ranks where it does.")] = False,
    timeout: Annotated[float | None, typer.Option(metavar="SECONDS", help="Wait only so long for vectors.")] = None,
    batch: Batch = False,
) -> None:
    """Search the notes, by meaning and by words, and print the best entries with their places."""

    def search(text: str) -> SearchResults:
        filters = {"layer": layer, "since": since, "until": until}
        return memory.search(
            text, session=session, chat=chat, k=k, deep=deep, explain=explain, timeout=timeout, **filters
        )

    if batch:
        _answer_batch(words, search, SearchResults())
        return
    found = search(_text(words))
    _note_pending(found.pending)
    if out.json:
        print_json(found)
    elif found:
        print(results_text(found.results, found.terms), end="")
    else:
        notify("no results")


@command(cls=_TakesText)
def context(
    memory: Memory,
    out: Output,
    session: SessionName,
    words: Words = None,
    before: Annotated[
        list[str] | None, typer.Option(metavar="TEXT", help="An earlier turn of the chat; repeat it, oldest first.")
    ] = None,
    chat: ChatKey = None,
    budget: Annotated[int, typer.Option(metavar="CHARS", help="The most characters to print.")] = DEFAULT_BUDGET,
    conversation: Annotated[
        str | None, typer.Option(metavar="ID", help="Repeat nothing that this one has had.")
    ] = None,
    reset: Annotated[bool, typer.Option("--reset", help="First forget what the conversation has had.")] = False,
    timeout: Annotated[float | None, typer.Option(metavar="SECONDS", help="Give up quietly after so long.")] = None,
    deep: Deep = False,
    batch: Batch = False,
) -> None:
    """Print what an agent should recall before it answers a message, or nothing."""

    if timeout and timeout > 0 and not batch:  # The limit is on the whole command.
        timeout = max(current_caller().started + timeout - time.monotonic() - _HANDING_BACK_SECONDS, 0)

    def recall(text: str) -> Context:
        return memory.context(
            text,
            session=session,
            chat=chat,
            budget=budget,
            conversation=conversation,
            deep=deep,
            timeout=timeout,
            before=before or (),
        )

    if reset:
        if conversation is None:
            raise InputError("--reset needs the conversation; add --conversation ID")
        memory.reset_conversation(conversation, chat=chat)
    if batch:
        _answer_batch(words, recall, Context())
    elif words is None and not reset:
        raise InputError("the message is missing; give it as TEXT, or - to read it from stdin")
    else:
        block = recall(_text(words))
        out.emit(block, block.text)


@command(cls=_TakesText)
def about(
    memory: Memory,
    out: Output,
    words: Annotated[list[str], typer.Argument(metavar="TOPIC")],
    session: SessionName = "main",
    chat: ChatKey = None,
    k: Annotated[int, typer.Option("-k", "--limit", metavar="N", help="The most entries.")] = 40,
) -> None:
    """Say what memory knows about a topic: what holds now, rules, decisions, open items, history."""
    found = memory.about(_text(words), session=session, chat=chat, k=k)
    _note_pending(found.pending)
    if out.json:
        print_json(found)
    else:
        print(about_text(found), end="")


@command()
def load(
    memory: Memory,
    out: Output,
    session: SessionName,
    chat: ChatKey = None,
    budget: Annotated[int | None, typer.Option(metavar="CHARS", help="The most characters to print.")] = None,
) -> None:
    """Print the notes that a session reads when it starts."""
    bundle = memory.load(session=session, chat=chat, budget=budget)
    out.emit(bundle, bundle.text)


@command()
def show(
    memory: Memory,
    out: Output,
    place: Annotated[str | None, typer.Argument(metavar="[PATH[:LINE]]")] = None,
    session: SessionName = "main",
    chat: ChatKey = None,
) -> None:
    """Print MEMORY.md, a note, or the section around a result."""
    excerpt = memory.show(place, session=session, chat=chat)
    out.emit(excerpt, excerpt.text)


@command()
def status(memory: Memory, out: Output, session: SessionName = "main", chat: ChatKey = None) -> None:
    """Say what is indexed, with which model, what was skipped and why, and how background jobs went."""
    found = memory.status(session=session, chat=chat)
    out.emit(found, status_text(found))
