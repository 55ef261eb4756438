"""`consolidate`, `compress` and `review`."""

import re
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from ..api.memory import Memory
from ..workspace.errors import InputError
from ..workspace.files.jsonfiles import parse_json
from ..workspace.files.text import read_text
from ..workspace.files.tilde import expanded
from ..workspace.writing.report_text import on_one_line, report_text, undo_advice
from .common import DryRun, Output, command, notify, stdin_text

if TYPE_CHECKING:
    from ..upkeep.distilling.results import Distillation, Review
    from ..workspace.writing.review_queue import Proposal

DistillerName = Annotated[
    str | None,
    typer.Option(
        "--distiller",
        metavar="NAME",
        help="builtin; your agent's own model, by openclaw, claude-code or codex; or llm. A model is sent the notes. "
        "Default: the distiller setting, else llm if llm_url or llm_command is set, else builtin.",
    ),
]
Brief = Annotated[bool, typer.Option("--brief", help="Print what an agent needs to write the plan, and stop.")]
PlanFile = Annotated[str | None, typer.Option("--plan", metavar="FILE", help="Check and apply this plan (-: stdin).")]
Partial = Annotated[
    bool, typer.Option("--partial", help="With --plan: write the good changes, even if others are refused.")
]
Again = Annotated[
    bool, typer.Option("--again", help="Reconsider lines that earlier runs dealt with. Deleted entries come back.")
]
Counts = Annotated[bool, typer.Option("--counts", help="Print counts, and no text of memory.")]
Ids = list[str] | None

_LONGEST_TYPED = 20_000  # characters
_FENCED = re.compile(r"\A\s*```\w*\n(.*)```\s*\Z", re.DOTALL)


def _read_plan(name: str | None) -> Any:
    if name is None:
        return None
    text = stdin_text() if name == "-" else read_text(expanded(name))
    plan = parse_json(_FENCED.sub(r"\1", text), "the plan", InputError, strict=len(text) > _LONGEST_TYPED)
    if plan is None:
        raise InputError('the plan is null; write {"changes": [...]}')
    return plan


def _print_brief(memory: Memory, out: Output, job: Literal["consolidate", "compress"], **options: Any) -> None:
    if options.pop("plan") is not None:
        raise InputError("--brief and --plan are two steps; run one, then the other")
    text = memory.brief(job, **options)
    out.emit({"brief": text}, text)


def _summary(result: "Distillation", counts_only: bool) -> str:
    lines = [] if counts_only else [report_text(result)]
    if result.dry_run and result.proposals and not counts_only:
        lines += ["These would wait for you in `memsearch review`:"]
        for each in result.proposals:
            lines.append(f"  {each.op} in {each.path}: {on_one_line(each.text or each.was)}")
    lines.append(", ".join(f"{name} {count}" for name, count in result.counts.items()))
    if result.proposals and not result.dry_run:
        lines.append("Proposals wait for you: memsearch review")
    return "\n".join([*lines, result.status or ""])


def _print_result(out: Output, result: "Distillation", counts_only: bool) -> None:
    for notice in result.notices:
        notify(notice)
    brief = {name: getattr(result, name) for name in ("counts", "notices", "dry_run", "id", "status")}
    out.emit(brief if counts_only else result, lambda: _summary(result, counts_only))


@command()
def consolidate(
    memory: Memory,
    out: Output,
    since: Annotated[str | None, typer.Option(metavar="YYYY-MM-DD", help="Read back as far as this day.")] = None,
    distiller: DistillerName = None,
    brief: Brief = False,
    plan: PlanFile = None,
    partial: Partial = False,
    again: Again = False,
    counts: Counts = False,
    dry_run: DryRun = False,
) -> None:
    """Promote what lasts from the week's notes to MEMORY.md and USER.md.

    Adds decisions, lessons, rules and preferences with their date and source, updates what has changed, and keeps
    both files within their limits. The last line is CONSOLIDATION_COMPLETE if, and only if, all went well.
    """
    if brief:
        _print_brief(memory, out, "consolidate", plan=plan, since=since, again=again)
    else:
        result = memory.consolidate(
            dry_run=dry_run, distiller=distiller, plan=_read_plan(plan), partial=partial, since=since, again=again
        )
        if dry_run and not result.counts["notes"]:
            notify("no daily note is that recent; to read older ones, add --since YYYY-MM-DD")
        _print_result(out, result, counts)


@command()
def compress(
    memory: Memory,
    out: Output,
    distiller: DistillerName = None,
    brief: Brief = False,
    plan: PlanFile = None,
    partial: Partial = False,
    again: Again = False,
    counts: Counts = False,
    dry_run: DryRun = False,
) -> None:
    """Distil notes over a week old, then move them to memory/processed/.

    What lasts goes to USER.md and MEMORY.md, as with `consolidate`. Edits of SOUL.md and IDENTITY.md wait in
    `review`. Moved notes stay searchable, by the same readers as before.
    """
    if brief:
        _print_brief(memory, out, "compress", plan=plan, again=again)
    else:
        result = memory.compress(
            dry_run=dry_run, distiller=distiller, plan=_read_plan(plan), partial=partial, again=again
        )
        _print_result(out, result, counts)


def _choice(values: Ids) -> list[int] | Literal["all"]:
    words = [word.removeprefix("#") for value in values or () for word in re.split(r"[,，\s]+", value.strip())]
    if "all" in map(str.casefold, words):
        return "all"
    if not all(word.isdecimal() and len(word) < 10 for word in words):
        raise InputError("--accept and --reject take a proposal's number, several with commas, or all")
    return [int(word) for word in words]


def _proposal_text(proposal: "Proposal") -> str:
    cited = ", ".join(f"{source.path}:{source.line}" for source in proposal.sources[:3])
    lines = [
        f"{proposal.id}. {proposal.op.capitalize()} in {proposal.path}, from {cited or 'a line that has changed since'}"
    ]
    lines[0] += " (private: groups will see it)" if proposal.private else ""
    lines[0] += f" ({proposal.doubt})" if proposal.doubt else ""
    lines += [f"   was: {proposal.was}"] if proposal.old else []
    return "\n".join([*lines, *([f"   {proposal.text}"] if proposal.text else [])])


def _review_text(result: "Review") -> str:
    decided = {"Accepted": result.accepted, "Rejected": result.rejected}
    lines = [f"{verb}: {', '.join(map(str, ids))}" for verb, ids in decided.items() if ids]
    if result.changes:
        lines.append(report_text(replace(result, reached=())))
    elif result.can_be_undone:
        lines.append(undo_advice(result))
    if not result.proposals:
        return "\n".join([*lines, "Nothing waits for review."])
    advice = "To decide: memsearch review --accept N, --reject N, or either with all"
    return "\n".join([*lines, *map(_proposal_text, result.proposals), advice])


@command()
def review(
    memory: Memory,
    out: Output,
    accept: Annotated[Ids, typer.Option(metavar="N|all", help="Write these proposals.")] = None,
    reject: Annotated[Ids, typer.Option(metavar="N|all", help="Drop these proposals.")] = None,
    dry_run: DryRun = False,
) -> None:
    """List, accept or reject the proposals that wait for you.

    They are private text that belongs in USER.md, which groups read, edits of SOUL.md and IDENTITY.md, and for
    two weeks the best 20 of the entries that the nightly job was unsure of.
    """
    result = memory.review(accept=_choice(accept), reject=_choice(reject), dry_run=dry_run)
    for notice in result.notices:
        notify(notice)
    out.emit(result, lambda: _review_text(result))
