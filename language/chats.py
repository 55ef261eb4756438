"""Chat turns: who speaks in a saved chat, and what hosts and tools put around a person's words."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache
from itertools import pairwise

from ..workspace.files.text import without_comments
from ..workspace.notes.blocks import Kind
from ..workspace.notes.entries import Entry
from .lexicon import pattern, patterns_under, source
from .words import fold

_ENVELOPE = r"^.{0,120}(?:\(untrusted[^)\n]*\):|⟦openclaw:ctx⟧)"
_HOST_PROMPT = r"A new session was started via /|Read HEARTBEAT\.md|Pre-compaction memory flush"
_HOST_LINE = r"\[media attached|\[Replying to: |To send an image back,|Current time: "
_SILENCE = "(?:HEARTBEAT_OK|NO_REPLY)"
_REPLY_TAG = r"\[\[[^\]\n]{0,80}reply_to[^\]\n]{0,80}\]\] ?"

_ENVELOPE_LABEL = re.compile(rf"{_ENVELOPE}[ \t]*\Z", re.MULTILINE)
# Other people's earlier lines: below a label, in a fence or up to a blank line; or between two bracketed markers.
_REPLAY = re.compile(
    rf"{_ENVELOPE}[ \t]*\n(?![ \t]*```)(?:.+\n?)+|{_ENVELOPE}.{{0,20}}\n\s*```.*\n(?s:.*?)(?:^[ \t]*```|\Z)"
    r"|\[[^\]\n]{1,60} - for context\]\n(?s:.*?)(?:^\[Current message - [^\]\n]*\]|\Z)",
    re.MULTILINE,
)
_INJECTED = re.compile(
    rf"^(?:user: *)?(?:{_HOST_PROMPT}|{_HOST_LINE}).*|^(?:assistant: *)?{_SILENCE} *$|{_REPLY_TAG}", re.MULTILINE
)
_TAG = re.compile(r"<(/?)([^\W\d][\w:.-]{0,60})(?:\s[^<>]{0,500})?(?<!/)>|\[(/?)([A-Za-z][\w -]{0,40})\]")
# Left open at the start of a line, one of these runs to the end.
_HOST_TAG = re.compile(
    r"recalled-notes|relevant-memories|system-reminder|(?:local-)?command-\w+|bash-\w+|task-notification|ide_\w+"
    r"|environment_context|user_instructions|user-prompt-submit-hook|think(?:ing)?|tool_\w+|function_\w+"
)
# These stand around the speaker's own words.
_OWN_TAG = re.compile(r"final|user[_-](?:query|message|input|prompt|request)|[abipsu]|em|strong|code|kbd|span|mark")
PRIVATE_TAG = re.compile(r"private|secret|confidential|no-?(?:memory|save|log)|off[-_ ]?(?:the[-_ ])?record")
HOST_PROMPT = re.compile(
    rf"{_HOST_PROMPT}|\[OpenClaw heartbeat|\[cron:|This session is being continued from a previous"
    r"|Caveat: The messages below|# AGENTS\.md instructions|\[Request interrupted|/[a-z][\w:-]*(?: |$)"
)
SILENT_REPLY = re.compile(rf"^\W*{_SILENCE}\b|\b{_SILENCE}\W*$")
WRAPPING = re.compile(
    rf"{_ENVELOPE}.{{0,20}}$|^(?:System: \[|{_HOST_LINE}|\[message_id:|MEDIA:).*"
    rf"|^\[[^\]\n]{{0,120}}\d{{4}}-\d\d-\d\d[ T]\d\d:\d\d[^\]\n]{{0,30}}\] ?|{_REPLY_TAG}|\*\*",
    re.MULTILINE,
)
OUTPUT = re.compile(
    r"[$%❯] |[{}]|\[\s*[{\"]|\"[\w-]+\":|</?[a-z_-]+[ >]|(?:npm|yarn|pnpm) (?:WARN|ERR|warn|error)|at \S+ ?\(.*:\d"
    r"|File \"|Traceback \(|@@ |\+\+\+ |--- |diff --git|[d-][rwx-]{9}|\[?\d{4}-\d\d-\d\d[ T]\d\d:\d\d:\d\d"
    r"|\[?(?:\d[\d:T .,Z-]{7,}\]? +\[?)?(?:DEBUG|INFO|WARN(?:ING)?|TRACE|ERROR|FATAL)\b"
    r"|(?:warning|error|fatal|hint): [a-z]"
)
"""The start of a line that a program printed: a shell session, data, a log or a stack trace."""
_GENERATED_HEADING = re.compile(
    r"(?:light|rem|deep) sleep|dream diary|promoted from short-term|consolidated memory|possible lasting truths",
    re.IGNORECASE,
)
_GENERATED = re.compile(r"\[score=|\bconfidence[=:] ?0\.\d|^Candidate:|\bSource: \S+#L\d|openclaw-memory-")
_LONGEST_PLEASANTRY = 400
_SESSION_TITLE = re.compile(r"session[:：] ?\d", re.IGNORECASE)
_GROUP_KEY = re.compile(r"session key\W+agent:\S*:(?:group|channel|room):", re.IGNORECASE)
_CHAT_TITLE = re.compile(r"session[:：]?[\d: ]*(?:[A-Z]{3}[+\d:]*)?|conversation summary", re.IGNORECASE)
# A block whose opening and closing lines are in brackets, and aren't spelled alike as tags are.
_BRACKETED = re.compile(
    r"^[\[【][^\[\]【】\n]{1,80}[\]】] *\n(?:[^\[【\n].*\n|\n){1,60}"
    r"[\[【](?:/|(?i:end\b)|[^\]】\n]{0,20}结束)[^\]】\n]{0,80}[\]】] *$",
    re.MULTILINE,
)
_OPENS_BLOCK = re.compile(r"(?:^|[:：] *)<([A-Za-z][\w:.-]*)(?: [^<>\n]*)?>[ \t]*$", re.MULTILINE)
_CLOSES_BLOCK = re.compile(r"^[ \t]*</([A-Za-z][\w:.-]*)>", re.MULTILINE)


def without_replays(text: str) -> str:
    """The text without the chat's history that a host put before a message. Line numbers stay the same."""
    return _REPLAY.sub(lambda replay: "\n" * replay[0].count("\n"), text)


def split_off_blocks(text: str) -> tuple[str, list[tuple[str, str]]]:
    """The text without what stands between tags, and the name and content of each such block.

    A block on lines of its own leaves an empty quotation behind, for a sentence that announced it to refer to.
    """
    opened: dict[str, list[re.Match[str]]] = {}
    spans = [(*found.span(), "plugin") for found in _BRACKETED.finditer(text)]
    for tag in _TAG.finditer(text):
        name = (tag[2] or tag[4]).casefold()
        if not (tag[1] or tag[3]):
            opened.setdefault(name, []).append(tag)
        elif opened.get(name):
            first = opened[name].pop()
            own = [(*first.span(), ""), (*tag.span(), "")]
            spans += own if _OWN_TAG.fullmatch(name) else [(first.start(), tag.end(), name)]
    for name, tags in opened.items():
        for tag in tags if PRIVATE_TAG.fullmatch(name) or _HOST_TAG.fullmatch(name) else ():
            opens_line = not text[max(tag.start() - 80, 0) : tag.start()].rpartition("\n")[2].strip()
            if tag[2] and (opens_line or PRIVATE_TAG.fullmatch(name)):
                spans.append((tag.start(), len(text), name))
    kept, blocks, done = [], [], 0
    for start, end, name in sorted(spans):
        if start >= done:
            kept += [text[done:start], "\n>\n" if name and text[start - 1 : start] == "\n" else ""]
            blocks += [(name, text[start:end])] if name else []
        done = max(done, end)
    return "".join([*kept, text[done:]]), blocks


@cache
def _speaker() -> re.Pattern[str]:
    roles = "|".join(f"(?P<{role}>{source(role)})" for role in ("person", "machine", "agent", "tool"))
    aside = r"(?:\s*[(\[（][^\n]{0,40}[)\]）])?"
    return re.compile(rf"\W{{0,6}}(?:\d\d?:\d\d(?::\d\d)?\W{{0,4}})?(?:{roles}){aside}[*_\]]*\s*[:：]", re.IGNORECASE)


def speaker_of(line: str) -> str | None:
    """`person`, `machine`, `agent` or `tool`, if the line opens a turn."""
    found = _speaker().match(line)
    return found.lastgroup if found else None


def _by_headings(entries: list[Entry]) -> list[str | None]:
    """A title may say that a chat follows, or name who speaks. A `User` that no `Assistant` answers is about them."""
    titles = {title for entry in entries for title in entry.headings}
    roles = {title: role for title in titles for role in ("person", "machine") if pattern(role).fullmatch(title)}
    named = {title: "" for title in titles if pattern("chat_heading").search(title)}
    named |= roles if len(set(roles.values())) > 1 else {}
    return [next((named[title] for title in reversed(entry.headings) if title in named), None) for entry in entries]


def _opens_session(entry: Entry) -> bool:
    return entry.kind is Kind.HEADING and _SESSION_TITLE.match(entry.headings[-1]) is not None


def is_chat_title(title: str) -> bool:
    """Whether a title only says that a saved chat follows."""
    return _CHAT_TITLE.fullmatch(title) is not None


def _is_saved_session(entries: list[Entry]) -> bool:
    return any("session key" in entry.text.casefold() or _opens_session(entry) for entry in entries[:6])


def is_saved_group_chat(entries: list[Entry]) -> bool:
    return any(_GROUP_KEY.search(entry.text) for entry in entries[:6])


def split_at_turns(entry: Entry) -> list[Entry]:
    """The entry in parts, where a turn starts or a tag closes amid its lines."""
    if entry.kind is Kind.CODE or "\n" not in entry.text:
        return [entry]
    lines = entry.text.split("\n")
    starts = (at for at in range(1, len(lines)) if speaker_of(lines[at]) or _CLOSES_BLOCK.match(lines[at - 1]))
    return [
        replace(
            entry,
            kind=Kind.PARAGRAPH if start else entry.kind,
            start_line=entry.start_line + start,
            end_line=entry.start_line + end - 1,
            text="\n".join(lines[start:end]),
        )
        for start, end in pairwise([0, *starts, len(lines)])
    ]


def injected(entries: list[Entry]) -> set[int]:
    """The places of the entries between the tags of a block, such as a plugin puts before a person's words."""
    inside: set[int] = set()
    opened: dict[str, int] = {}
    for place, entry in enumerate(entries):
        if "<" in entry.text and entry.kind is not Kind.CODE:
            opened |= {name: place for name in _OPENS_BLOCK.findall(entry.text) if name not in opened}
            for name in _CLOSES_BLOCK.findall(entry.text):
                inside.update(range(opened.pop(name, place + 1), place + 1))
    return inside


def with_own_headings(entries: list[Entry], inside: set[int]) -> list[Entry]:
    """A heading ends with the injected block that it stands in, and in a saved session with its turn."""
    by_turn = _is_saved_session(entries)
    first_turn: Entry | None = None
    opened: set[str] = set()
    ended: set[str] = set()
    own = []
    for place, entry in enumerate(entries):
        turn = entry.kind is not Kind.CODE and speaker_of(entry.text) is not None
        first_turn = None if _opens_session(entry) else first_turn or (entry if turn else None)
        if (turn and by_turn) or (place - 1 in inside and place not in inside):
            ended, opened = ended | opened, set()
        if entry.kind is Kind.HEADING:
            ended.discard(entry.headings[-1])
            opened |= {entry.headings[-1]} if place in inside or (by_turn and first_turn) else set()
        if ended.isdisjoint(entry.headings):
            own.append(entry)
        else:
            headings = tuple(title for title in entry.headings if title not in ended)
            own.append(replace(entry, headings=headings, date=(first_turn or entry).date))
    return own


def speakers(entries: list[Entry]) -> list[str | None]:
    """For each entry of a saved chat, who speaks as it opens: as `speaker_of`, or empty. None outside a chat.

    A reply has bullets of its own, which read like notes, so a chat runs from its first turn to the next heading
    that follows its last. `User: ...` and `Agent: ...` alone are labels, not a chat.
    """
    opened = [
        [] if entry.kind is Kind.CODE else list(filter(None, map(speaker_of, entry.text.split("\n"))))
        for entry in entries
    ]
    found = _by_headings(entries)
    if all(role in ("person", "agent") for roles in opened for role in roles):
        return found
    saved_session = _is_saved_session(entries)
    talking = "" if saved_session else None
    for place, (entry, roles) in enumerate(zip(entries, opened, strict=True)):
        if roles:
            found[place] = speaker_of(entry.text) or talking or ""
            talking = roles[-1] if talking is not None or entry.kind is not Kind.BULLET else None
            continue
        if entry.kind is Kind.HEADING and not saved_session:
            talking = None
        found[place] = found[place] if talking is None else talking
    return found


def is_generated(entry: Entry) -> bool:
    """Whether another tool wrote the entry, and manages it."""
    return entry.managed or any(map(_GENERATED_HEADING.search, entry.headings)) or bool(_GENERATED.search(entry.text))


def without_envelopes(entries: Iterable[Entry]) -> Iterator[Entry]:
    """The entries without comments, envelopes and the host's own prompts. Line numbers stay true."""
    envelope_follows = False
    for entry in entries:
        if entry.kind is Kind.CODE:
            if not envelope_follows:
                yield entry
            envelope_follows = False
            continue
        text, labels = _ENVELOPE_LABEL.subn("", without_replays(entry.text))
        envelope_follows = bool(labels)
        text = _INJECTED.sub("", without_comments(text))
        if text.strip():
            yield entry if text == entry.text else replace(entry, text=text)


@cache
def _pleasantries() -> re.Pattern[str]:
    return re.compile(rf"(?:{source('pleasantry')}|[\W_]){{0,40}}+")


def is_pleasantry(text: str) -> bool:
    """Whether a message is only a greeting, thanks or a nod."""
    return not any(map(str.isalnum, text)) or _pleasantries().fullmatch(fold(text[:_LONGEST_PLEASANTRY])) is not None


def is_news(sentence: str) -> bool:
    """Whether an agent's sentence does more than tell what it is doing, or read out a note."""
    return not any(each.search(sentence[:_LONGEST_PLEASANTRY]) for each in patterns_under("agent_says"))
