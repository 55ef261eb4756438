"""A writer's report in words."""

from ..files.text import shortened
from .plans import Conflict, Op, Quoted, Report, Skipped, Written

_VERBS = {Op.ADD: "Added to", Op.UPDATE: "Updated", Op.REMOVE: "Removed from"}
_WIDTH = 200


def on_one_line(text: str, whole: bool = False) -> str:
    line = " ".join(text.split())
    return line if whole else shortened(line, _WIDTH)


def change_line(change: Written) -> str:
    if change.op is Op.MOVE:
        return f"Moved {change.path} to {change.to}"
    heading = f" ({change.heading})" if change.heading else ""
    was = f" (was: {on_one_line(change.old)})" if change.old else ""
    return f"{_VERBS[change.op]} {change.path}{heading}: {on_one_line(change.text) or '(no text)'}{was}"


def _skipped_line(skipped: Skipped, verb: str = "Skipped") -> str:
    where = ", ".join(f"{source.path}:{source.line}" for source in skipped.sources)
    return f"{verb} ({skipped.reason}{', ' if where else ''}{where}): {on_one_line(skipped.text)}"


def _quoted_line(line: Quoted) -> str:
    setting = ", ".join(filter(None, [line.heading and f"under {line.heading}", str(line.day or "")]))
    return f"  {line.path}:{line.line}  {on_one_line(line.text)}" + f"  ({setting})" * bool(setting)


def conflict_text(conflict: Conflict, dry_run: bool = False) -> str:
    quoted = map(_quoted_line, (conflict.older, conflict.newer))
    if dry_run:  # One of the two isn't written yet, so no command could settle them.
        return "\n".join(["These may disagree, and both would stay:", *quoted])
    return "\n".join(
        [
            "These may disagree, and both stay:",
            *quoted,
            f"  If only the second is true: {conflict.command or 'edit the first by hand'}",
            f"  If both are: memsearch conflicts --keep-both {conflict.id}",
        ]
    )


def undo_advice(report: Report) -> str:
    return f"To take it back: memsearch undo {report.id}"


def report_text(report: Report, counts_only: bool = False) -> str:
    if counts_only:
        lines = [f"{len(report.changes)} changed, {len(report.skipped)} skipped."]
        if report.conflicts and not report.dry_run:
            lines.append(f"{len(report.conflicts)} may disagree; see `memsearch conflicts`.")
    else:
        shown = report.diff.splitlines() if report.dry_run and report.diff else map(change_line, report.changes)
        reached = (_skipped_line(each, "Also") for each in report.reached)
        lines = [*shown, *reached, *map(_skipped_line, report.skipped)]
        lines = lines or ["Nothing to change."]
        lines += (conflict_text(conflict, report.dry_run) for conflict in report.conflicts)
        if report.nearest:
            lines.append("Similar lines stay. If one is outdated, remember the fact again with --replaces PATH:LINE.")
            lines += map(_quoted_line, report.nearest)
    if report.dry_run and report.changes:
        lines.append("Dry run: nothing was changed.")
    elif report.can_be_undone:
        lines.append(undo_advice(report))
    return "\n".join(lines)
