"""How every command that writes says what it did."""

from ..workspace.plans import Report
from ..workspace.reports import report_text
from .common import Output


def print_report(out: Output, report: Report, counts_only: bool = False) -> None:
    """Print the changes, or a dry run's diff. `counts_only` is for scheduled jobs, whose output may be mailed."""
    out.emit(report, lambda: report_text(report, counts_only))
