"""The tools that a model gets, the same through MCP and through the OpenClaw plugin.

Each is a class: its docstring is what the model reads, and its fields are its arguments. None of them is a session.
"""

import hashlib
import json
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from ...api.json_form import as_json
from ...api.memory import Memory
from ...retrieval.context import context_block
from ...retrieval.results import DEFAULT_BUDGET, Result
from ...workspace.errors import InputError
from ...workspace.privacy.sessions import Session, require_main
from ...workspace.writing.plans import Report
from ...workspace.writing.report_text import report_text

# Hosts cut or refuse a tool result that is much longer.
_MOST_CHARS = 30_000
_NOTHING = "Memory has nothing on this."


@dataclass(frozen=True)
class ToolCaller:
    """Whose call this is. One that is `in_doubt` reads as a group, and adds to the private note."""

    memory: Memory
    session: Session
    in_doubt: bool = False
    chat: str | None = None

    @property
    def who(self) -> dict[str, Any]:
        return {"session": self.session, "chat": self.chat}


@dataclass(frozen=True)
class ToolAnswer:
    """A tool's result, in words for the model and as JSON for a program."""

    text: str
    data: dict[str, Any]


def _passages(results: Sequence[Result], pending: int) -> str:
    return context_block(results, _MOST_CHARS, pending).text or _NOTHING


def _written(report: Report, *notices: str) -> ToolAnswer:
    data = {"changes": as_json(report.changes), "skipped": as_json(report.skipped)}
    data |= {
        "conflicts": as_json(report.conflicts),
        "nearest": as_json(report.nearest),
        "reached": as_json(report.reached),
    }
    return ToolAnswer("\n".join([report_text(report)[:_MOST_CHARS], *notices]), data)


class Tool(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    main_only: ClassVar[bool] = False
    writes: ClassVar[bool] = False
    removes: ClassVar[bool] = False

    @abstractmethod
    def run(self, caller: ToolCaller) -> ToolAnswer: ...

    @classmethod
    def description(cls) -> str:
        return " ".join((cls.__doc__ or "").split())

    @classmethod
    def input_schema(cls) -> dict[str, Any]:
        """Plain types only, since some model providers refuse `anyOf`."""
        schema = cls.model_json_schema()
        properties = {
            name: {key: value for key, value in field.items() if key != "title" and value != ""}
            for name, field in schema["properties"].items()
        }
        required = schema.get("required", [])
        return {"type": "object", "properties": properties, "required": required, "additionalProperties": False}


class SearchTool(Tool):
    """Search your memory of this user by meaning and by keyword, in English or Chinese. Use it before you say that
    you don't know about an earlier decision, preference, person or event. Gives passages, best first, each cited as
    PATH:LINE with its date."""

    query: str = Field(description="A question or a few words, such as 'which day do we deploy'.")
    k: int = Field(8, ge=1, le=50, description="How many passages.")
    layer: Literal["any", "long-term", "daily", "profile", "other"] = Field("any", description="The kind of note.")
    since: str = Field("", description="Only notes dated on or after this day, as YYYY-MM-DD.")
    until: str = Field("", description="Only notes dated on or before this day, as YYYY-MM-DD.")
    deep: bool = Field(False, description="Rank more carefully, and more slowly, if a first search missed.")

    def run(self, caller: ToolCaller) -> ToolAnswer:
        found = caller.memory.search(
            self.query,
            **caller.who,
            k=self.k,
            layer=None if self.layer == "any" else self.layer,
            since=self.since or None,
            until=self.until or None,
            deep=self.deep,
        )
        doubt = "These are the nearest passages; none may answer the query.\n" if found and not found.relevant else ""
        return ToolAnswer(doubt + _passages(found, found.pending), as_json(found))


class ContextTool(Tool):
    """Recall what bears on the user's message. Call it with the message as written, before you answer. Gives a short
    block of cited notes, or says that memory has nothing."""

    message: str = Field(description="The user's message.")
    before: list[str] = Field(
        [],
        description="The last two to four turns before it, the user's and yours, oldest first. Give them whenever the "
        "message leans on them, as in 'and when is the call with him?' or 'do the same for staging'.",
    )
    budget: int = Field(DEFAULT_BUDGET, ge=200, le=_MOST_CHARS, description="The most characters to give.")

    def run(self, caller: ToolCaller) -> ToolAnswer:
        block = caller.memory.context(self.message, **caller.who, budget=self.budget, before=self.before)
        return ToolAnswer(block.text or _NOTHING, as_json(block))


class AboutTool(Tool):
    """Gather what memory holds on one person, project or topic: what holds now first, then rules, decisions, open items
    and history. Use it for "what do you know about X"."""

    topic: str = Field(description="A name or a few words.")

    def run(self, caller: ToolCaller) -> ToolAnswer:
        found = caller.memory.about(self.topic, **caller.who)
        results = [result for part in (*found.briefing.parts().values(), found.others()) for result in part]
        return ToolAnswer(_passages(results, found.pending), as_json(found))


class ReadTool(Tool):
    """Read the section around a citation, or a whole note. With no place, it shows long-term memory (MEMORY.md)."""

    place: str = Field("", description="PATH:LINE as a search cited it, such as memory/2026-04-13.md:7, or a PATH.")

    def run(self, caller: ToolCaller) -> ToolAnswer:
        excerpt = caller.memory.show(self.place or None, **caller.who)
        text = f"[{excerpt.path}:{excerpt.start_line}-{excerpt.end_line}]\n{excerpt.text[:_MOST_CHARS]}"
        if len(excerpt.text) > _MOST_CHARS:
            text += "\n[cut to fit; give PATH:LINE for a later section]"
        return ToolAnswer(text, as_json(excerpt) | {"text": excerpt.text[:_MOST_CHARS]})


class LoadTool(Tool):
    """Read what a session starts with: who you and the user are, the latest daily notes and long-term memory. Call it
    once, unless those files are already in your prompt."""

    def run(self, caller: ToolCaller) -> ToolAnswer:
        bundle = caller.memory.load(**caller.who, budget=_MOST_CHARS)
        return ToolAnswer(bundle.text or "Memory is empty.", as_json(bundle))


class RememberTool(Tool):
    """Save one lasting fact, preference or decision, when the user asks you to or plainly states one. If it outdates a
    line that you were shown, name that in `replaces`. A fact that is known already is skipped. Similar lines are
    listed: if one is outdated, call again with `replaces`. In a group it goes to that group's note for today."""

    writes = True
    text: str = Field(description="One sentence that stands alone: names for pronouns, dates for 'tomorrow'.")
    replaces: str = Field("", description="PATH:LINE of the line that the user's words outdate or settle.")
    cues: list[str] = Field(
        [],
        description="Two to four short messages for which you would go wrong without this fact. Write the situation, "
        "not the rule: for 'no flights before nine', 'book me a trip to Berlin'.",
    )

    def run(self, caller: ToolCaller) -> ToolAnswer:
        given = {**caller.who, "in_doubt": caller.in_doubt, "replaces": self.replaces or None, "cues": self.cues}
        return _written(caller.memory.remember(self.text, **given))


class LogTool(Tool):
    """Add an entry to today's note on what was asked and done. Use it for events; `remember` is for lasting facts.
    Fill in at least one field."""

    writes = True
    request: str = Field("", description="What the user asked for.")
    action: str = Field("", description="What was done or decided.")
    details: str = Field("", description="Names, figures or paths that are worth keeping.")
    follow_up: str = Field("", description="What is left to do.")

    def run(self, caller: ToolCaller) -> ToolAnswer:
        return _written(caller.memory.log(**caller.who, in_doubt=caller.in_doubt, **self.model_dump()))


class ForgetTool(Tool):
    """Remove something from memory, in two steps. The first call removes nothing: it lists the matching lines with a
    code. Show them to the user, and if they agree call again with the same text and that code as `confirm`."""

    main_only = writes = removes = True
    text: str = Field(description="Words that the lines to remove all hold.")
    confirm: str = Field("", description="The code from the first call.")
    only: list[str] = Field([], description="With `confirm`: remove just these of the listed places, as PATH:LINE.")

    def run(self, caller: ToolCaller) -> ToolAnswer:
        found = caller.memory.forget(self.text, session=caller.session, dry_run=True)
        matches = {f"{change.sources[0].path}:{change.sources[0].line}": change.text for change in found.changes}
        if not matches:
            named = f"\n{report_text(found)[:_MOST_CHARS]}" if found.skipped else ""
            return ToolAnswer(f"Nothing matches, and nothing was removed.{named}", {"changes": [], "matches": []})
        # Made from the matches, so it can't be had without seeing them, and lapses when they change.
        code = hashlib.sha256(json.dumps(matches).encode()).hexdigest()[:8]
        if self.confirm == code:
            return _written(caller.memory.forget(self.text, session=caller.session, only=self.only or found.changes))
        listing = "\n".join(f"[{place}] {text}" for place, text in matches.items())
        if len(listing) > _MOST_CHARS:
            raise InputError(f"{len(matches)} lines match, which is too many to show; give more words")
        lapsed = "That code is not for these matches. " if self.confirm else ""
        text = f'{lapsed}Nothing is removed yet. If the user agrees, call again with confirm="{code}".\n{listing}'
        return ToolAnswer(text, {"changes": [], "matches": as_json(found.changes), "confirm": code})


class UpdateTool(Tool):
    """Bring long-term memory up to date from the recent daily notes. Use it when the user says "update memory"."""

    main_only = writes = True

    def run(self, caller: ToolCaller) -> ToolAnswer:
        done = caller.memory.consolidate()
        return _written(done, *done.notices)


class StatusTool(Tool):
    """Say how much memory is indexed, what was skipped, and whether a background job has failed."""

    def run(self, caller: ToolCaller) -> ToolAnswer:
        status = caller.memory.status(**caller.who)
        counts = f"{status.files} files, {status.chunks} entries, {status.pending} not yet embedded"
        lines = [f"{status.session} session: {counts}", *status.skipped.values()]
        return ToolAnswer("\n".join([*lines, *(job.describe() for job in status.jobs)]), as_json(status))


TOOLS: dict[str, type[Tool]] = {tool.__name__.removesuffix("Tool").lower(): tool for tool in Tool.__subclasses__()}


def call_tool(caller: ToolCaller, name: str, arguments: Any) -> ToolAnswer:
    """Check the arguments and run the tool. A refusal is a `MemsearchError`, worded for the model to act on."""
    if name not in TOOLS:
        raise InputError(f"there is no tool {name!r}; use one of: {', '.join(TOOLS)}")
    if TOOLS[name].main_only:
        require_main(caller.session, f"{name} memory")
    if isinstance(arguments, dict):
        # Some models send null for each argument that they don't need.
        arguments = {key: value for key, value in arguments.items() if value is not None}
    try:
        tool = TOOLS[name].model_validate(arguments)
    except ValidationError as error:
        faults = ", ".join(f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors())
        raise InputError(f"bad arguments ({faults}); it takes: {', '.join(TOOLS[name].model_fields)}") from None
    return tool.run(caller)
