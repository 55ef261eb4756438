"""The templates, and what they may call. Every value that they print is escaped."""

import re
from datetime import date, datetime
from functools import partial
from itertools import groupby
from math import ceil, log10
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from ...retrieval.about import gist
from ...retrieval.results import WHOSE_WORDS, Result
from ...upkeep.editing.passages import VERBATIM, Passage
from ...workspace.files.text import printable
from ...workspace.notes.stamps import unstamped
from ...workspace.secrets.masking import MASK
from . import markdown

_OPENING = 60  # characters
_PLACE = re.compile(r"(.+?\.md):(\d+) ")


def link(root: str, address: str, /, **fields: Any) -> str:
    """The address under `root`, the path at which this run serves the page."""
    query = urlencode({key: value for key, value in fields.items() if value}, doseq=True, errors="replace")
    return f"{root}{address}?{query}" if query else root + address


def _shown(value: Any) -> Any:
    """A note's override of the text's direction must not turn the page's own words around."""
    return printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value


def _day(value: date | str) -> str:
    day = datetime.fromisoformat(value) if isinstance(value, str) else value
    return f"{day.day} {day:%b %Y}"


def _counted(number: int, one: str, several: str = "") -> str:
    return f"{number:,} {one if number == 1 else several or one + 's'}"


def _sentence(message: str) -> Markup:
    """One of our one-line messages, with its commands as code."""
    pieces = printable(message).split("`")
    if re.match(r"[a-z']+ ", pieces[0]):
        pieces[0] = pieces[0][0].upper() + pieces[0][1:]
    html = (Markup("<code>{}</code>").format(piece) if place % 2 else piece for place, piece in enumerate(pieces))
    return Markup().join(html) + "." * (not message.endswith("."))


def _place_in(root: str, message: str) -> str:
    """The address of the line that a message opens with, if it does."""
    found = _PLACE.match(message)
    return link(root, "/note", path=found[1], line=found[2]) if found else ""


def _opening(result: Result) -> str:
    """The first words of a later part of a long entry. Its line doesn't say enough, since a line can fill screens."""
    return result.text.strip().partition("\n")[0][:_OPENING] if result.part else ""


def _cited_at(passage: Passage, line: int, words: str) -> int | None:
    """Where in the passage's text that line starts, or the words do. None if the line is not one of its own."""
    if not passage.start_line <= line <= passage.end_line:
        return None
    above = max(line - passage.start_line - (passage.kind in VERBATIM), 0)
    start = sum(len(each) + 1 for each in passage.text.split("\n")[:above])
    return max(passage.text.find(words, start), start)


def _runs(items: Any, *names: str, among: tuple[Any, ...] = ()) -> list[list[Any]]:
    """Neighbours that agree in these attributes, or in whether the one attribute is `among` those values."""

    def key(item: Any) -> Any:
        values = [getattr(item, name) for name in names]
        return values[0] in among if among else values

    return [list(run) for _, run in groupby(items, key)]


def _round_top(highest: float) -> int:
    """The top of a chart's scale: a round, even number that is no lower."""
    unit = max(10 ** ceil(log10(max(highest, 1))) // 10, 1)
    return next(unit * factor for factor in (2, 4, 6, 8, 10) if unit * factor >= highest)


def make_templates(root: str) -> Environment:
    templates = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("data") / "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_shown,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.globals.update(link=partial(link, root), MASK=MASK, WHOSE_WORDS=WHOSE_WORDS)
    templates.filters.update(
        block=markdown.block,
        inline=markdown.inline,
        verbatim=markdown.verbatim,
        cells=markdown.cells,
        cited_at=_cited_at,
        opening=_opening,
        counted=_counted,
        day=_day,
        gist=gist,
        grouped="{:,}".format,
        place_in=partial(_place_in, root),
        round_top=_round_top,
        runs=_runs,
        sentence=_sentence,
        unstamped=unstamped,
    )
    return templates
