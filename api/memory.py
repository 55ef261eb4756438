"""`Memory`, the public face of one workspace. Each method narrows its `Access` to the caller, and calls one part.

The parts are imported by the methods that use them, so that opening a workspace loads next to nothing.
"""

from __future__ import annotations

import copy
import functools
import os
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import date, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, ParamSpec, Self, TypeVar

from ..retrieval.pages import load_bundle, read_excerpt
from ..retrieval.results import DEFAULT_BUDGET
from ..upkeep.capturing.results import Flushed
from ..workspace.errors import InputError, WorkspaceError
from ..workspace.files.tilde import expanded
from ..workspace.layout import Workspace
from ..workspace.notes.dates import parse_date
from ..workspace.privacy.groups import group_name
from ..workspace.privacy.layers import Layer, parse_layer
from ..workspace.privacy.sessions import Session, ceiling, narrowest, parse_session
from ..workspace.runs import JobRuns, read_runs
from ..workspace.writing.plans import Conflict, Event, Report, Source, Written, as_source
from .access import Access, open_workspace
from .chat_so_far import loaded_paths, recent_turns
from .daemon.callers import DeclinedError, current_caller, in_daemon
from .reader import Reader
from .requests import Request, Status, at_least, deadline_after

if TYPE_CHECKING:
    from .distilling import PlanData
    from .exports import (
        About,
        Annotated,
        AnnotatedEntry,
        Audit,
        Bundle,
        Captured,
        ChatsRead,
        Comparison,
        Context,
        DedupReport,
        Distillation,
        Doubt,
        Excerpt,
        Growth,
        Heartbeat,
        Imported,
        IndexReport,
        MaskedSecret,
        NotePage,
        Project,
        ProjectStatus,
        Reply,
        Review,
        SearchResults,
        Visibility,
    )

P = ParamSpec("P")
R = TypeVar("R")


def public(method: Callable[P, R]) -> Callable[P, R]:
    """Mark a method of the API, which reports a failure of the disk as a `WorkspaceError`."""

    @functools.wraps(method)
    def guarded(*args: P.args, **kwargs: P.kwargs) -> R:
        try:
            return method(*args, **kwargs)
        except OSError as error:
            raise WorkspaceError.caused_by(error) from error

    return guarded


class Memory:
    """One agent's workspace. Safe to share between threads."""

    @public
    def __init__(
        self,
        workspace: str | os.PathLike[str] | None = None,
        *,
        config: str | os.PathLike[str] | None = None,
        today: date | str | None = None,
        env: Mapping[str, str] | None = None,
        progress: bool = False,
        daemon: bool = False,
    ) -> None:
        """Open a workspace. Nothing is indexed or loaded until it is needed.

        `config` replaces the workspace's config file, `today` the date, and `env` the process's variables.
        `progress` draws bars on stderr. With `daemon`, searches go to the background process and writers use its
        model. It starts if the `daemon` setting allows.
        """
        caller = current_caller()
        self.env: Mapping[str, str] = dict(caller.env) if env is None else env
        self.config = Path(caller.folder or "", expanded(config)).absolute() if config else None
        opened = open_workspace(None if workspace is None else os.fspath(workspace), self.env, self.config)
        if in_daemon() and not opened.settings.daemon:
            raise DeclinedError
        ceiling(self.env)  # A bad value stops every call, not only those that look at it.
        self._access = Access(opened, self.env, None if today is None else parse_date(today, "today"), progress, daemon)
        self._reader = Reader()

    @property
    def workspace(self) -> Workspace:
        return self._access.workspace

    def now(self) -> datetime:
        """The time in the workspace's zone, on the day given as `today` if one was."""
        return self._access.now()

    def today(self) -> date:
        return self._access.today()

    def session(self, asked: Session | str) -> Session:
        """The session that a caller gets who asks for this one: `MEMSEARCH_SESSION` is a ceiling."""
        return self._access.of(asked).session

    def require_main(self, action: str, asked: Session | str = Session.MAIN) -> None:
        """Raise `AccessError` unless the caller gets the main session."""
        self._access.of_owner(action, asked)

    def _with(self, access: Access) -> Self:
        other = copy.copy(self)
        other._access = access
        return other

    def _read(
        self, op: Any, session: Session | str, chat: str | None, timeout: float | None = None, **asked: Any
    ) -> Any:
        access, deadline = self._access.of(session, chat), deadline_after(timeout)
        return self._reader.answer(access, Request(op, access.session, access.today(), deadline=deadline, **asked))

    @public
    def index(self, *, rebuild: bool = False, session: Session | str = Session.MAIN) -> IndexReport:
        """Bring the index level with the notes, and wait for it. Reads do this themselves, for what they need."""
        access = self._access.of_owner("rebuild the index", session) if rebuild else self._access.of(session)
        return self._reader.index(access, rebuild)

    @public
    def search(
        self,
        text: str,
        *,
        session: Session | str,
        chat: str | None = None,
        k: int = 10,
        layer: Layer | str | Iterable[Layer | str] | None = None,
        since: date | str | None = None,
        until: date | str | None = None,
        deep: bool = False,
        explain: bool = False,
        timeout: float | None = None,
    ) -> SearchResults:
        """The `k` best passages that the session may see.

        `since` and `until` include their days and leave out undated entries. `deep` reranks with a cross-encoder.
        After `timeout` seconds, entries that still lack a vector are searched by keywords alone.
        """
        first, last = (
            None if day is None else parse_date(day, name) for day, name in ((since, "since"), (until, "until"))
        )
        layers = tuple(map(parse_layer, [layer] if isinstance(layer, str) else layer or ()))
        filters = {"layers": layers, "since": first, "until": last}
        return self._read("search", session, chat, timeout, text=text, k=k, deep=deep, explain=explain, **filters)

    @public
    def context(
        self,
        text: str,
        *,
        session: Session | str,
        chat: str | None = None,
        budget: int = DEFAULT_BUDGET,
        conversation: str | None = None,
        deep: bool = False,
        timeout: float | None = None,
        before: Iterable[str] = (),
        loaded: Iterable[str] = (),
        explain: bool = False,
    ) -> Context:
        """A block of at most `budget` characters for the prompt that answers `text`; empty if memory can't help.

        What one `conversation` was given isn't given again until `reset_conversation`. After `timeout` seconds it
        gives what it has, which may be nothing.

        `before` is the chat's earlier turns, the person's and the agent's, oldest first; the last six count. `loaded`
        names the notes that are whole in the prompt already, by their paths in the workspace, as `load` gives them.
        With `explain`, each result says why it ranked, and the call is taken for a trial, which `replies` leaves out.
        """
        so_far = {"conversation": conversation, "before": recent_turns(before), "loaded": loaded_paths(loaded)}
        options = {"budget": budget, "deep": deep, "explain": explain}
        return self._read("context", session, chat, timeout, text=text, **so_far, **options)

    @public
    def reset_conversation(self, conversation: str, *, chat: str | None = None) -> None:
        """Forget what a conversation was given. Call it when the conversation is compacted."""
        self._read("reset_conversation", Session.MAIN, chat, conversation=conversation)

    @public
    def about(
        self, topic: str, *, session: Session | str, chat: str | None = None, k: int = 40, timeout: float | None = None
    ) -> About:
        """What memory holds on a topic, from the best `k` passages. `timeout` is as for `search`."""
        return self._read("about", session, chat, timeout, text=topic, k=k)

    @public
    def status(self, *, session: Session | str, chat: str | None = None) -> Status:
        """What is indexed for the session, and what isn't and why. It loads no model."""
        return self._read("status", session, chat)

    @public
    def load(self, *, session: Session | str, chat: str | None = None, budget: int | None = None) -> Bundle:
        """What the session reads when it starts. Under a `budget` of characters, every file keeps a fair share."""
        at_least(budget, 1, "the budget")
        access = self._access.of(session, chat)
        return load_bundle(access.workspace, access.session, access.today(), budget)

    @public
    def show(self, place: str | None = None, *, session: Session | str, chat: str | None = None) -> Excerpt:
        """MEMORY.md, the note `PATH`, or the section around `PATH:LINE`."""
        access = self._access.of(session, chat)
        return read_excerpt(access.workspace, place, access.session, access.today())

    @public
    def init(self, *, language: str | None = None, dry_run: bool = False) -> Report:
        """Create the files that a workspace starts with, in `en` or `zh`. Nothing that exists is overwritten."""
        from ..upkeep.editing.init import init

        return init(self._access.of_owner("set up a workspace").writer("init", dry_run), language)

    @public
    def remember(
        self,
        text: str,
        *,
        session: Session | str,
        chat: str | None = None,
        to: str = "memory",
        category: str | None = None,
        replaces: Source | str | None = None,
        cues: Iterable[str] = (),
        in_doubt: bool = False,
        dry_run: bool = False,
    ) -> Report:
        """File a dated fact, unless it is known already.

        `to` is `memory`, `private` (the day's private note), or one of the files that groups read: `daily`, `user`.
        `category` is `preference`, `project`, `decision`, `pattern`, `skill`, or any heading. A group or subagent
        always writes to its note for today. With `in_doubt`, for a session whose kind can't be proved, or for a group
        with no `chat`, the fact goes to the private note with no duplicate check.

        `replaces`, as `PATH:LINE`, names the line that the fact takes the place of, whatever the judge would say.
        A line that can't be taken out, as in a daily note, is marked as outdated. `cues` are messages for which a reply
        needs the fact; only the main session's are kept.
        """
        from ..upkeep.annotating.items import checked_cues
        from ..upkeep.editing.remember import can_be_swapped, parse_destination, remember, replace_line

        access = self._access.of(narrowest(self.session(session), Session.GROUP) if in_doubt else session, chat)
        writer, destination, cleaned = access.writer("remember", dry_run), parse_destination(to), checked_cues(cues)
        old = None if replaces is None else as_source(replaces)
        if old:
            self.require_main("replace a line", access.session)
        if old is None or not can_be_swapped(self.workspace, old):
            doubted = in_doubt or access.is_in_doubt
            return remember(writer, access.readers(), text, destination, category, doubted, cleaned, old)
        if category or destination in ("daily", "private"):
            raise InputError("a fact that replaces a line goes where that line is; leave out --to and --category")
        return replace_line(writer, text, old, cleaned)

    @public
    def log(
        self,
        request: str = "",
        *,
        session: Session | str,
        chat: str | None = None,
        kind: str = "note",
        action: str = "",
        details: str = "",
        follow_up: str = "",
        in_doubt: bool = False,
        dry_run: bool = False,
    ) -> Report:
        """Append a session entry to the day's note: the private one for the main session, or with `in_doubt`."""
        from ..upkeep.editing.session_log import log_session

        access = self._access.of(narrowest(self.session(session), Session.GROUP) if in_doubt else session, chat)
        fields = {"Request": request, "Action": action, "Details": details, "Follow-up": follow_up}
        return log_session(access.writer("log", dry_run), kind, fields, in_doubt or access.is_in_doubt)

    @public
    def forget(
        self,
        text: str,
        *,
        session: Session | str,
        only: Iterable[Written | Source | str] | None = None,
        purge: bool = False,
        dry_run: bool = False,
    ) -> Report:
        """Remove the lines that hold every word of `text`, or repeat it in other words.

        A dry run lists them, each with its place as its source. Pass some of its changes, or their places, as
        `only` to remove just those. `skipped` names what matches and has to be edited by hand.
        `purge` also scrubs them from the undo history and from the bytes of the index, and can't be undone.
        """
        from ..upkeep.editing.forget import forget

        access = self._access.of_owner("forget", session)
        given = [only] if isinstance(only, str) else only or ()
        places = None if only is None else {each if isinstance(each, Written) else as_source(each) for each in given}
        return forget(access.writer("forget", dry_run), access.readers(), text, places, purge)

    @public
    def history(
        self, change: int | None = None, *, session: Session | str, limit: int = 10, before: int | None = None
    ) -> list[Event]:
        """The latest changes with their diffs, newest first, or just the one whose id is `change`.

        With `before`, only those with a lower id.
        """
        from ..workspace.writing.history import latest_events
        from ..workspace.writing.writer import recover

        self.require_main("see the history", session)
        recover(self.workspace)
        return latest_events(self.workspace, change, limit, before)

    @public
    def undo(self, change: int | None = None, *, session: Session | str, dry_run: bool = False) -> Report:
        """Take back the change with this id, by default the newest that still stands. Later edits are kept."""
        from ..workspace.writing.history import undo

        with self._access.of_owner("undo", session).writer("undo", dry_run) as writer:
            return undo(writer, change)

    @public
    def dedup(self, *, session: Session | str, remove: bool = False, dry_run: bool = False) -> DedupReport:
        """List the entries that repeat another. With `remove`, take out those that no reader would miss."""
        from ..upkeep.editing.dedup import dedup

        access = self._access.of_owner("look for duplicates", session)
        readers = access.readers()
        readers.prepare(self.workspace.long_term_path())
        return dedup(access.writer("dedup", dry_run or not remove), readers.judge)

    @public
    def conflicts(
        self, *, session: Session | str, keep_both: Iterable[str] = (), dry_run: bool = False
    ) -> list[Conflict]:
        """The pairs of lines in MEMORY.md and USER.md that may disagree. It loads no model.

        `remember` with `replaces` settles one. Those whose ids are in `keep_both` are true, and aren't listed again.
        """
        from ..upkeep.judging import conflicts

        access = self._access.of_owner("list conflicts", session)
        if ids := [keep_both] if isinstance(keep_both, str) else list(keep_both):
            conflicts.keep_both(access.writer("conflicts", dry_run), ids)
        return [pair for pair in conflicts.conflicts(self.workspace) if pair.id not in ids]

    @public
    def settle(self, conflict: str, *, keep: Literal["older", "newer", "both"], dry_run: bool = False) -> Report:
        """Say which line of the pair with this id is true. The other is taken out."""
        from ..upkeep.editing.revisions import settle

        return settle(self._access.of_owner("settle a conflict").writer("settle", dry_run), conflict, keep)

    def compare(self, a: str, b: str) -> Comparison:
        """Whether `b` is a duplicate of `a`, an update of it, or distinct. Reads no memory."""
        return self.compare_many([(a, b)])[0]

    @public
    def compare_many(self, pairs: Iterable[tuple[str, str]]) -> list[Comparison]:
        """`compare` for each pair, and faster than one at a time."""
        from ..upkeep.judging.judge import compare_texts

        indexes = self._access.indexes()
        indexes.prepare(indexes.encoder)
        return compare_texts(list(pairs), indexes.encoder, self.workspace.settings.dedup_threshold)

    @public
    def capture(
        self,
        source: str | os.PathLike[str] | None = None,
        *,
        messages: Iterable[Mapping[str, Any]] | None = None,
        chat: str | None = None,
        dry_run: bool = False,
    ) -> Captured:
        """Save chats, and add their highlights to the notes of their days, unless those are known already.

        It reads the transcript at `source`, or `messages` such as `{"role": "user", "text": "..."}`, or else what
        this workspace's own sessions have said since the last capture. `chat` is the session key of the messages that
        name none.
        """
        from .capturing import capture

        return capture(self._access.of_owner("capture chats"), source, messages, chat, dry_run)

    @public
    def flush(
        self,
        source: str | os.PathLike[str] | None = None,
        *,
        session: Session | str | None,
        chat: str | None = None,
        messages: Iterable[Mapping[str, Any]] | None = None,
        session_id: str | None = None,
        used: int | None = None,
        limit: int | None = None,
        dry_run: bool = False,
    ) -> Flushed:
        """Save a conversation before it is compacted: what lasts to MEMORY.md, and what is open to the day's note.

        The conversation is the transcript at `source`, or `messages`, or the OpenClaw session `session_id`. Given
        `used` and `limit`, it acts only from 80%. A group or subagent writes only to its note for today. A
        `session` of None is one in doubt, which writes to the private note alone, as does a group with no `chat`.
        """
        from .capturing import flush, is_filling, read_turns

        access = self._access.of(Session.GROUP if session is None else session, chat)
        if not is_filling(used, limit):
            return Flushed(dry_run=dry_run, acted=False)
        turns = read_turns(access, source, messages, session_id)
        # A store holds every chat, and the report shows its caller what was saved.
        own_only = bool(session_id) and self.session(session or Session.MAIN) is not Session.MAIN
        return flush(access, turns, in_doubt=session is None, own_only=own_only, dry_run=dry_run)

    @public
    def import_chats(self, path: str | os.PathLike[str], *, dry_run: bool = False) -> Imported:
        """Save the chats of a ChatGPT or Claude export, or of a host's transcripts, unless they are saved already.

        `path` is a zip, a folder or one file. Their vectors follow in the daemon, or with the next search.
        """
        from .importing import import_chats

        done = import_chats(self._access.of_owner("import chats"), path, dry_run)
        if done.pending:
            self._read("catch_up", Session.MAIN, None)
        return done

    @public
    def read_chats(self, *, distiller: str | None = None, dry_run: bool = False) -> ChatsRead:
        """Send the distiller's model your turns in all saved chats, imported ones too, to annotate and consolidate.

        A dry run counts the prompts, and sends nothing.
        """
        from .importing import read_chats

        return read_chats(self._access.of_owner("have chats read"), distiller, dry_run)

    @public
    def consolidate(
        self,
        *,
        dry_run: bool = False,
        distiller: str | None = None,
        plan: PlanData | None = None,
        partial: bool = False,
        since: date | str | None = None,
        again: bool = False,
    ) -> Distillation:
        """Promote what lasts from recent notes to MEMORY.md and USER.md, then reindex.

        `distiller` is "builtin"; the agent's own model, by "openclaw", "claude-code" or "codex"; or "llm". By
        default it is the setting's. A model is sent the notes, in a dry run too. `plan` is the agent's own, made
        from `brief`; it is refused whole for one bad change, unless `partial`. `since` reads further back.
        `again` also reconsiders what earlier runs dealt with, so it brings deleted entries back, though never
        forgotten ones.
        """
        from .distilling import distil, job_named

        access = self._access.of_owner("consolidate")
        return distil(access, job_named("consolidate", access, dry_run, since, again), distiller, plan, partial)

    @public
    def compress(
        self,
        *,
        dry_run: bool = False,
        distiller: str | None = None,
        plan: PlanData | None = None,
        partial: bool = False,
        again: bool = False,
    ) -> Distillation:
        """Distil the notes that are over a week old, move them to `processed/`, and reindex. See `consolidate`."""
        from .distilling import distil, job_named

        access = self._access.of_owner("compress")
        return distil(access, job_named("compress", access, dry_run, None, again), distiller, plan, partial)

    @public
    def annotate(
        self,
        items: str | Iterable[Mapping[str, Any]] | None = None,
        *,
        distiller: str | None = None,
        dry_run: bool = False,
    ) -> Annotated:
        """Store which entries are outdated, and the messages for which each matters. A bad item is skipped.

        `items` are the owner's: `{"at": "PATH:LINE", "cues": [...]}` and `{"old": "PATH:LINE", "new": "PATH:LINE"}`,
        or such JSON as text. With none, the distiller's model reads what is new, and a dry run only counts the prompts.
        """
        from .annotating import annotate

        return annotate(self._access.of_owner("annotate"), items, distiller, dry_run)

    @public
    def annotations(self, place: Source | str | None = None) -> list[AnnotatedEntry]:
        """The entries that have cues or are outdated: all, those of the note `PATH`, or the one at `PATH:LINE`."""
        from ..upkeep.annotating.listing import annotated_entries

        return annotated_entries(self._access.of_owner("list annotations").workspace, place)

    @public
    def unannotate(
        self, place: Source | str, *, only: Literal["cues", "link"] | None = None, dry_run: bool = False
    ) -> Report:
        """Remove the cues of the entry at `PATH:LINE` and the link that makes it outdated, or `only` one of them."""
        from ..upkeep.annotating.listing import unannotate

        return unannotate(self._access.of_owner("annotate").writer("annotate", dry_run), as_source(place), only)

    @public
    def brief(
        self,
        job: Literal["consolidate", "compress", "annotate"],
        *,
        since: date | str | None = None,
        again: bool = False,
    ) -> str:
        """What an agent needs to write the job's `plan` itself. It holds private memory."""
        from .annotating import annotation_brief
        from .distilling import job_named

        if job == "annotate":
            return annotation_brief(self._access.of_owner(job))
        return job_named(job, self._access.of_owner(job), True, since, again).brief()

    @public
    def review(
        self,
        *,
        accept: Collection[int] | Literal["all"] = (),
        reject: Collection[int] | Literal["all"] = (),
        edits: Mapping[int, str] | None = None,
        dry_run: bool = False,
    ) -> Review:
        """The changes that wait for the owner, after accepting and rejecting those with the given ids.

        `edits` gives the owner's own words for some of those that are accepted.
        """
        from ..upkeep.distilling.review import review

        access = self._access.of_owner("review proposals")
        if any(isinstance(choice, str) and choice != "all" for choice in (accept, reject)):
            raise InputError('accept and reject take a list of ids, or "all"')
        result = review(access.writer("review", dry_run or not (accept or reject)), accept, reject, edits or {})
        return replace(result, dry_run=dry_run)

    @public
    def heartbeat(self, *, health: bool = False) -> Heartbeat:
        """Stale, blocked and unarchived projects, open items and failing jobs; on Sundays also memory's health."""
        from ..upkeep.checking.heartbeat import heartbeat

        self.require_main("run the heartbeat")
        return heartbeat(self.workspace, self.now(), health=health)

    @public
    def projects(self, *, archived: bool = False) -> list[Project]:
        """The projects in active_projects.json and the recent daily notes, each as last stated."""
        from ..upkeep.projects.editing import list_projects

        self.require_main("list projects")
        return list_projects(self.workspace, self.today(), archived)

    @public
    def set_project(
        self,
        name: str,
        *,
        status: ProjectStatus | str | None = None,
        last_action: str | None = None,
        next: str | None = None,
        blockers: Sequence[str] | None = None,
        dry_run: bool = False,
    ) -> Report:
        """Add or change a project in active_projects.json, and mark it as touched now.

        What is not given stays, except that a status other than BLOCKED clears the blockers.
        """
        from ..upkeep.projects.editing import given_fields, write_project

        writer = self._access.of_owner("change projects").writer("project", dry_run)
        return write_project(writer, name, given_fields(status, last_action, next, blockers), must_exist=False)

    @public
    def archive_project(self, name: str, *, dry_run: bool = False) -> Report:
        """Give a project the status ARCHIVED. Its record stays, and the heartbeat passes over it."""
        from ..upkeep.projects.editing import given_fields, write_project

        writer = self._access.of_owner("change projects").writer("project", dry_run)
        return write_project(writer, name, given_fields("ARCHIVED", None, None, None), must_exist=True)

    @public
    def audit(self, session: Session | str = Session.GROUP, *, chat: str | None = None, repeats: bool = True) -> Audit:
        """The files and entries that a group or subagent can reach, and those that look unsafe there.

        With no `chat`, every group's own notes are audited too.
        Without `repeats`, nothing is compared with private memory, so no model is loaded.
        """
        from ..upkeep.checking.audit import audit

        access, audited = self._access.of_owner("audit memory"), parse_session(session)
        if audited is Session.MAIN:
            raise InputError("the main session reaches everything; audit group or subagent")
        seen = self.workspace.seen_by(group_name(chat or ""))
        return audit(seen, audited, self.today(), access.indexes() if repeats else None)

    @public
    def note(self, path: str, *, first: int = 1, last: int | None = None) -> NotePage:
        """The note's passages that have a line from `first` to `last`, with secrets masked."""
        from .note_pages import note_page

        self.require_main("read a note whole")
        return note_page(self.workspace, path, first, last, self.today())

    @public
    def locate(self, path: str, text: str, *, near: int = 1) -> Source | None:
        """Where a line of a diff stands now: the copy nearest to line `near`, also if its note was put away since."""
        from .note_pages import locate

        self.require_main("look for a line")
        return locate(self.workspace, path, text, near)

    @public
    def place_of(self, entry: str) -> Source | None:
        """Where the result or passage that had this `id` stands now. None if it was reworded or removed."""
        from ..workspace.annotations.ids import Finder

        self.require_main("look for a line")
        return Finder(self.workspace).place_of(entry)

    @public
    def visibility(self) -> list[Visibility]:
        """Every note with who can see it and why: MEMORY.md and the profile first, then the newest."""
        from ..upkeep.checking.visibility import visibility_of

        self.require_main("see who reads what")
        notes, today = self.workspace.notes(), self.today()
        notes.sort(key=lambda note: (not note.layer.curated, -(note.date.toordinal() if note.date else 0)))
        return [visibility_of(self.workspace, note, today) for note in notes]

    @public
    def groups(self) -> list[str]:
        """The groups that have notes of their own, each by a name that `chat` takes. None unless they are separate."""
        self.require_main("list groups")
        return self.workspace.groups()

    @public
    def secrets(self) -> list[MaskedSecret]:
        """The lines that hold a credential, masked, and first those that groups reach. TOOLS.md and its like count."""
        from ..upkeep.checking.visibility import masked_secrets

        self.require_main("list secrets")
        return sorted(masked_secrets(self.workspace, self.today()), key=lambda secret: not secret.shared)

    @public
    def doubts(self) -> list[Doubt]:
        """The marks, front matter and globs that may not do what was meant, as `doctor` reports them."""
        from ..workspace.privacy.doubts import doubts

        self.require_main("list doubts")
        return list(doubts(self.workspace))

    @public
    def jobs(self) -> list[JobRuns]:
        """How each background job went, as in `status`. It doesn't open the index."""
        self.require_main("see how the jobs went")
        return read_runs(self.workspace, self.today())

    @public
    def replies(self) -> list[Reply]:
        """What `context` gave before the agent's last 50 replies, in any session, and why. Newest first."""
        from .replies import replies

        self.require_main("see what the agent was given")
        return replies(self.workspace)

    @public
    def growth(self) -> Growth:
        """The notes and entries of each day, week or month. It loads no model."""
        from ..upkeep.checking.growth import growth

        return growth(self._access.of_owner("measure memory").indexes(), self.today())

    @public
    def correct(self, place: Source | str, text: str, *, dry_run: bool = False) -> Report:
        """Put the text in place of the passage at `PATH:LINE`. A private passage stays private.

        A daily note is a record: there the old words are struck out, and the new ones are appended. The passage's
        copies are corrected too, and its source is marked as outdated.
        """
        from ..upkeep.editing.revisions import correct

        return correct(self._access.of_owner("correct a line").writer("correct", dry_run), as_source(place), text)

    @public
    def forget_line(self, place: Source | str, *, everywhere: bool = False, dry_run: bool = False) -> Report:
        """Remove the passage at `PATH:LINE`, with all that it heads, its source and its copies.

        With `everywhere`, also the lines that `forget` finds for its words.
        """
        from ..upkeep.editing.revisions import forget_everywhere, forget_line

        access, line = self._access.of_owner("forget"), as_source(place)
        writer = access.writer("forget", dry_run)
        return forget_everywhere(writer, access.readers(), line) if everywhere else forget_line(writer, line)

    @public
    def make_private(self, place: Source | str, *, dry_run: bool = False) -> Report:
        """Mark the passage at `PATH:LINE`, its source and its copies. A mark hides an entry or section from groups.

        A doubtful mark that the passage has already is written plainly.
        """
        from ..upkeep.editing.marking import make_private

        writer = self._access.of_owner("make a line private").writer("make private", dry_run)
        return make_private(writer, as_source(place))

    @public
    def share(self, place: Source | str, *, dry_run: bool = False) -> Report:
        """Take out the marks that hide the passage at `PATH:LINE`. `reached` lists what else groups then see."""
        from ..upkeep.editing.marking import share

        return share(self._access.of_owner("share a line").writer("share", dry_run), as_source(place))

    @public
    def versions(self, paths: Iterable[str]) -> dict[str, str]:
        """For each note, a text that changes whenever the note does."""
        from ..workspace.writing.writer import version_of

        self.require_main("compare versions")
        return {path: version_of(self.workspace, path) for path in paths}

    def as_seen(self, versions: Mapping[str, str]) -> Self:
        """This memory, with every write refused by a `ChangedError` unless the notes still have those `versions`."""
        return self._with(replace(self._access.of_owner("compare versions"), versions=dict(versions)))

    @public
    def reopened(self) -> Self:
        """This memory with its settings read again, for a program that outlives an edit of them."""
        return self._with(replace(self._access, workspace=open_workspace(self.workspace.root, self.env, self.config)))
