"""The answer to "what do you know about X": a screenful that reads as a briefing, then the rest."""

import re
from collections.abc import Collection, Iterator, Sequence
from datetime import date

from ..language.changes import announces
from ..language.keywords import terms_of
from ..language.lexicon import pattern
from ..language.markup import cells, readable
from ..language.records import Act, Standing, State, Voice
from ..language.traits import is_open_item
from ..workspace.privacy.layers import Layer
from .captions import caption, within_bytes
from .hits import Compared
from .questions import read_question
from .ranking import ASSURED_LINES
from .results import WHOSE_WORDS, About, Briefing, Result, SearchResults

_CLOSE_TO_THE_BEST = 1 / 8
_SCREEN = 2400  # characters
_GIST_BYTES = 200
_CAPTION_BYTES = 40
_AROUND_A_LINE = 18  # characters: its bullet, date and brackets
_LATEST_LINES = 2
_SAME_POINT, _SAME_DECISION, _SAME_POINT_THAT_DAY = 0.4, 0.5, 0.7  # centred cosines
_TERSE = 120  # bytes


def gist(result: Result) -> str:
    """The passage on one line and cut short, led by its title if it is too terse to be read alone."""
    lines = (
        readable(cells(line) if line.startswith("|") else line) for line in map(str.strip, result.text.split("\n"))
    )
    text = re.sub(r"(?<=[:：.。;；]); ", " ", "; ".join(filter(None, lines)))
    above = (
        "" if result.lead.startswith("|") or result.lead.endswith((".", "。")) else readable(result.lead).rstrip(":：")
    )
    title = within_bytes(above or caption(result.heading), _CAPTION_BYTES)
    led = title and len(text.encode(errors="replace")) < _TERSE and title.casefold() not in text.casefold()
    return within_bytes(f"{title}: {text}" if led else text, _GIST_BYTES)


def _is_only_history(result: Result) -> bool:
    """What is outdated, and what others said or someone pasted. A quotation in a kept note was put there to hold."""
    pasted = result.voice == Voice.QUOTED and result.standing != Standing.KEPT
    return bool(result.superseded_by) or result.state != State.LIVE or result.voice == Voice.OTHER or pasted


def _part_of(result: Result) -> str:
    """The field of `Briefing` that takes it."""
    if _is_only_history(result):
        return "history"
    title = result.heading.rpartition(" > ")[2]
    if is_open_item(result.text, result.heading, result.lead):
        return "open"
    if result.standing != Standing.RAW and (result.act == Act.RULE or pattern("trait.rules").search(title)):
        return "rules"
    if result.act == Act.DECISION or pattern("act.decision").search(title):
        return "decisions"
    return "now" if result.date is None or result.layer.curated else "history"


def _successors(results: Sequence[Result]) -> set[tuple[str, int]]:
    """The path and line of each line that outdates one of these."""
    return {(new.path, new.line) for result in results if (new := result.superseded_by)}


def _by_date(result: Result) -> tuple[date, str, int]:
    return result.date or date.min, result.path, result.start_line


def _screenful(results: Sequence[Result]) -> Iterator[Result]:
    room = _SCREEN
    for result in results:
        if (room := room - len(gist(result)) - len(result.citation + WHOSE_WORDS[result.voice]) - _AROUND_A_LINE) < 0:
            return
        yield result


def _overtaken(found: SearchResults, kept: Sequence[Result], named: Collection[Result]) -> set[Result]:
    """The lines of daily notes on whose point a later line has more to say, so that they may no longer hold.

    A line that names the topic is overtaken only by another that does. A fact of MEMORY.md or the profile gives way
    only to a very like line that announces a change.
    """
    if not isinstance(found, Compared):
        return set()
    dated = {result: found.index(result) for result in kept if result.date and not _is_only_history(result)}

    def follows(new: Result, old: Result) -> bool:
        alike = found.alike[dated[new], dated[old]]
        if old in named and new not in named:
            return False
        if new.date == old.date:
            return new.path == old.path and new.start_line > old.start_line and alike >= _SAME_POINT_THAT_DAY
        return _by_date(new) > _by_date(old) and alike >= (_SAME_DECISION if old.act == Act.DECISION else _SAME_POINT)

    def is_changed(old: Result) -> bool:
        news = (new for new in dated if announces(new.text) and _by_date(new) > _by_date(old) and new.date != old.date)
        return any(found.alike[dated[new], found.index(old)] >= _SAME_POINT_THAT_DAY for new in news)

    changed = {old for old in kept if old.layer.curated and _part_of(old) == "now" and is_changed(old)}
    return changed | {old for old in dated if not old.layer.curated and any(follows(new, old) for new in dated)}


def _briefing(results: Sequence[Result], overtaken: Collection[Result], named: Collection[Result]) -> Briefing:
    """Of the daily lines that are the latest word on their points, Now has the best, and those that outdate a line."""
    shown = list(_screenful(results))
    parts = {result: "history" if result in overtaken else _part_of(result) for result in shown}
    latest = [r for r in shown if _part_of(r) == "history" and r not in overtaken and not _is_only_history(r)]
    successors = _successors(shown)
    parts |= dict.fromkeys(sorted(latest, key=lambda result: result not in named)[:_LATEST_LINES], "now")
    current = (result for result in shown if not _is_only_history(result) and parts[result] == "history")
    parts |= {result: "now" for result in current if (result.path, result.start_line) in successors}
    fields = {name: [result for result in shown if parts[result] == name] for name in parts.values()}
    fields.get("history", []).sort(key=_by_date)
    fields.get("now", []).sort(key=lambda result: result.standing != Standing.KEPT)
    return Briefing(**{name: tuple(part) for name, part in fields.items()})


def arrange(topic: str, found: SearchResults) -> About:
    """Keep what names the topic or is close to the best result, and sort it by what it says, and by layer and date."""
    question = read_question(topic, date.max)
    named = {*terms_of(" ".join(question.words)), *(question.pairs or question.characters)}

    def names_it(result: Result) -> bool:
        around = f"{re.sub('[-_/]', ' ', result.path)} {result.path} {result.heading} {result.lead}"
        return bool(named) and named <= set(terms_of(f"{around} {result.text}"))

    close = found[0].score * _CLOSE_TO_THE_BEST if found.relevant else 2
    naming = set(filter(names_it, found))
    kept = [result for result in found if result.score >= close or result in naming]
    successors = _successors(kept)
    kept = [result for result in found if result in kept or (result.path, result.start_line) in successors]
    long_term, profile = (tuple(r for r in kept if r.layer is layer) for layer in (Layer.LONG_TERM, Layer.PROFILE))
    rest = [result for result in kept if not result.layer.curated]
    timeline = tuple(sorted((result for result in rest if result.date), key=_by_date))
    notes = tuple(result for result in rest if not result.date)
    # However busy the topic, what long-term memory says of it is on the first screen.
    assured = [result for result in long_term if result in naming][:ASSURED_LINES]
    first = assured + [result for result in kept if result not in assured]
    briefing = _briefing(first, _overtaken(found, kept, naming), naming)
    return About(topic, long_term, profile, timeline, notes, found.pending, briefing)
