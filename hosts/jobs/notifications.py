"""Telling a chat how jobs went: status and counts, never text from memory and never an error's words."""

import logging
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from ...workspace.errors import MemsearchError, SettingsError
from ...workspace.layout import Workspace
from ...workspace.runs import record_run
from ...workspace.settings import Settings
from .runner import JobOutcome, Member

log = logging.getLogger("agent_memsearch")


def post(settings: Settings, text: str, outcomes: Sequence[JobOutcome] = ()) -> None:
    """Send one message to the webhook that the settings name."""
    from ...adapters.webhooks import send

    if not settings.notify_url:
        raise SettingsError("no webhook is set; set notify_url or MEMSEARCH_NOTIFY_URL")
    runs = [outcome.brief() for outcome in outcomes]
    send(settings.notify_url, f"memsearch: {text}", {"runs": runs}, settings.notify_kind, settings.notify_secret)


def _post_outcomes(news: list[tuple[Workspace, JobOutcome]]) -> None:
    # Failures go first, since a long message is cut.
    outcomes = sorted((outcome for _, outcome in news), key=lambda outcome: outcome.ok)
    failed = sum(not outcome.ok for outcome in outcomes)
    title = f"{failed} of {len(outcomes)} failed; run `memsearch status`" if failed else "all well"
    error = None
    try:
        post(news[0][0].settings, "\n".join([title, *(outcome.summary() for outcome in outcomes)]), outcomes)
    except MemsearchError as failure:
        error = failure
        log.warning("the notification was not sent: %s", error)
    for workspace, _ in news:
        record_run(workspace, "notify", error=error)


def announce(runs: Sequence[tuple[Member, JobOutcome]], env: Mapping[str, str]) -> None:
    """Send each webhook one message about its own workspaces. A failure is logged and recorded, not raised."""
    by_webhook: dict[str, list[tuple[Workspace, JobOutcome]]] = {}
    for member, outcome in runs:
        # A workspace that can't be opened names no webhook, and its outcome already says why.
        with suppress(MemsearchError, OSError):
            workspace = member.open(env)
            settings = workspace.settings
            if settings.notify_url and (not outcome.ok or outcome.job in settings.notify_jobs):
                told = outcome if settings.notify_counts else replace(outcome, counts={})
                by_webhook.setdefault(settings.notify_url, []).append((workspace, told))
    for news in by_webhook.values():
        _post_outcomes(news)
