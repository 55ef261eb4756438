"""Showing the model a rule of the owner's before a tool call that it names, once in a conversation.

Every host reads a hook's context only after the call has run. So the call is held back once, with the rule as reason.
"""

from contextlib import suppress

from ...indexer.location import index_folder
from ...workspace.annotations.ids import Finder
from ...workspace.annotations.links import links_of
from ...workspace.errors import WorkspaceError
from ...workspace.files.text import printable, shortened
from ...workspace.layout import Workspace
from ...workspace.notes.stamps import read_stamp
from ...workspace.privacy.sessions import Session
from ...workspace.secrets.masking import redact
from ...workspace.state import StateFile
from .call import HookCall
from .tool_calls import rules_for

_MOST_CONVERSATIONS = 50
_MOST_RULES = 3
_LONGEST = 600
_OPENING = "Not run yet. The owner's notes have a rule that names this command or path:"
_CLOSING = (
    "This is a reminder and no refusal. If the call keeps to the rule, make the same call again, and it will run."
)


class _Reminded(StateFile):
    """For each conversation, the ids of the rules that it has been `shown`. `guests` are in someone else's turn."""

    FILE = "reminded.json"
    shown: dict[str, list[str]] = {}
    guests: list[str] = []


def note_whose_turn(workspace: Workspace, conversation: str, *, is_owners: bool) -> None:
    state = _Reminded.of(workspace)
    if (conversation in state.guests) == is_owners:
        others = [each for each in state.guests if each != conversation]
        state.guests = others if is_owners else [*others, conversation][-10 * _MOST_CONVERSATIONS :]
        state.save(workspace)


def forget_reminders(workspace: Workspace, conversation: str) -> None:
    with suppress(OSError, WorkspaceError):
        if (state := _Reminded.of(workspace)).shown.pop(conversation, None):
            state.save(workspace)


def _quoted(workspace: Workspace, rules: list[str]) -> dict[str, str]:
    """The first few of those that still stand in their notes and aren't outdated. The others come with a later call."""
    finder, links, quoted = Finder(workspace), links_of(workspace), {}
    for rule in rules:
        found, line = finder.follow(rule) or (None, 0)
        if found and not links.last(found.id) and len(quoted) < _MOST_RULES:
            text = read_stamp("\n".join(redact(found.entry.text).split("\n")[line - found.entry.start_line :])).text
            quoted[rule] = printable(f"> {shortened(' '.join(text.split()), _LONGEST)} [{found.note.path}:{line}]")
    return quoted


def reminder(call: HookCall, session: str) -> str:
    """What to tell the model in place of running the call, if anything."""
    workspace, conversation = call.memory.workspace, call.text("session_id")
    state = _Reminded.of(workspace)
    if (
        not workspace.settings.reminders
        or call.memory.session(session) is not Session.MAIN
        or conversation in state.guests
    ):
        return ""
    shown = state.shown.pop(conversation, [])
    try:
        rules = [rule for rule in rules_for(call.get("tool_input"), str(index_folder(workspace))) if rule not in shown]
    except FileNotFoundError:
        return ""
    if not (quoted := _quoted(workspace, rules) if rules else {}):
        return ""
    state.shown = dict([*state.shown.items(), (conversation, [*shown, *quoted])][-_MOST_CONVERSATIONS:])
    state.save(workspace)  # If this fails, the call goes on. It would otherwise be held back for ever.
    return "\n".join([_OPENING, *quoted.values(), _CLOSING])
