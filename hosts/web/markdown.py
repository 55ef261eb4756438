"""A note's Markdown as HTML in which nothing is live: its tags, links and images are shown as text.

Notes are full of paths, globs and sums. So of the signs for emphasis, only a pair of `**` is taken for one, and
every other star, underscore and backslash is shown as it was written.
"""

import re
from collections.abc import Collection, Sequence

from markdown_it import MarkdownIt
from markdown_it.renderer import RendererHTML
from markdown_it.token import Token
from markdown_it.utils import EnvType, OptionsDict
from markupsafe import Markup, escape

from ...language.keywords import split_by_match
from ...language.markup import BOLD
from ...workspace.files.text import printable

_BOX = re.compile(r"^(\s*(?:[-*+] +)?)\[([ xX])\] ", re.MULTILINE)
_CELL_END = re.compile(r"(?<!\\)\|")
# Characters that Unicode keeps for a program's own use. They carry our tags through the parser.
_OPEN, _CLOSE, _HERE = "\ufdd0", "\ufdd1", "\ufdd2"
_OURS = re.compile(f"[{_OPEN}-{_HERE}]")
_TAGS = str.maketrans({_OPEN: "<strong>", _CLOSE: "</strong>", _HERE: '<span id="cited"></span>'})
_STARS_AGAIN = str.maketrans(dict.fromkeys((_OPEN, _CLOSE), "**"))


def _matches_marked(text: str, env: EnvType) -> str:
    pieces = split_by_match(text, env["terms"]) if env["terms"] else [(text, False)]
    return "".join(f"<mark>{escape(piece)}</mark>" if found else escape(piece) for piece, found in pieces)


class _Inert(RendererHTML):
    def text(self, tokens: Sequence[Token], idx: int, options: OptionsDict, env: EnvType) -> str:
        return _matches_marked(tokens[idx].content, env)

    def s_open(self, tokens: Sequence[Token], idx: int, options: OptionsDict, env: EnvType) -> str:
        return "<s>~~"

    def s_close(self, tokens: Sequence[Token], idx: int, options: OptionsDict, env: EnvType) -> str:
        return "~~</s>"

    def code_inline(self, tokens: Sequence[Token], idx: int, options: OptionsDict, env: EnvType) -> str:
        return f"<code>{_matches_marked(tokens[idx].content.translate(_STARS_AGAIN), env)}</code>"

    def fence(self, tokens: Sequence[Token], idx: int, options: OptionsDict, env: EnvType) -> str:
        return f"<pre>{_matches_marked(tokens[idx].content.translate(_STARS_AGAIN), env)}</pre>"

    def link_open(self, tokens: Sequence[Token], idx: int, options: OptionsDict, env: EnvType) -> str:
        env["link"] = tokens[idx]
        return '<span class="link">'

    def link_close(self, tokens: Sequence[Token], idx: int, options: OptionsDict, env: EnvType) -> str:
        return "</span>" + ("" if tokens[idx].markup == "autolink" else _target(env["link"], "href"))

    def image(self, tokens: Sequence[Token], idx: int, options: OptionsDict, env: EnvType) -> str:
        return f'<span class="link">[image: {escape(tokens[idx].content)}]</span>{_target(tokens[idx], "src")}'


def _target(token: Token, attribute: str) -> str:
    shown = f"{_parser.normalizeLinkText(str(token.attrs[attribute]))} {token.attrs.get('title', '')}".strip()
    return f' <span class="target">({escape(printable(shown))})</span>'


# A link's definition would vanish, and headings and tables are the page's to draw, each with its line.
_parser = MarkdownIt("js-default", {"breaks": True}, renderer_cls=_Inert).disable(
    ["reference", "table", "heading", "lheading", "code", "emphasis", "escape"]
)


def _pointing(text: str, at: int | None) -> str:
    """With a sign before the first word from `at` on, to which the page scrolls."""
    text = _OURS.sub("\ufffd", text)
    word = None if at is None else re.compile(r"(?<![\w.])[^\W\d]|[\u2e80-\u9fff]").search(text, at)
    return f"{text[: word.start()]}{_HERE}{text[word.start() :]}" if word else text


def _prepared(text: str, at: int | None = None) -> str:
    text = BOLD.sub(rf"{_OPEN}\1{_CLOSE}", printable(_pointing(text, at)))
    return _BOX.sub(lambda box: box[1] + ("☐ " if box[2] == " " else "☑ "), text)


def block(text: str, terms: Collection[str] = (), at: int | None = None) -> Markup:
    """`terms` are those of a search, whose words are marked. `at` is the place in the text that is cited."""
    return Markup(_parser.render(_prepared(text, at), {"terms": set(terms)}).translate(_TAGS))


def inline(text: str, terms: Collection[str] = ()) -> Markup:
    return Markup(_parser.renderInline(_prepared(text), {"terms": set(terms)}).translate(_TAGS))


def verbatim(text: str, at: int | None = None) -> Markup:
    return Markup(str(escape(printable(_pointing(text, at)))).translate(_TAGS))


def cells(row: str) -> list[str]:
    found = _CELL_END.split(row.strip().removeprefix("|").removesuffix("|"))
    return [cell.strip().replace("\\|", "|") for cell in found]
