"""A note's Markdown as HTML in which nothing is live: its tags, links and images are shown as text."""

import re
from collections.abc import Collection, Sequence

from markdown_it import MarkdownIt
from markdown_it.renderer import RendererHTML
from markdown_it.token import Token
from markdown_it.utils import EnvType, OptionsDict
from markupsafe import Markup, escape

from ...language.keywords import split_by_match
from ...workspace.files.text import printable

# CommonMark leaves `**标题：**正文` alone, for the punctuation before the closing stars.
_BOLD = re.compile(r"\*\*(?=\S)([^*]+)(?<=\S)\*\*")
_BOX = re.compile(r"^(\s*(?:[-*+] +)?)\[([ xX])\] ", re.MULTILINE)
_CELL_END = re.compile(r"(?<!\\)\|")


def _matches_marked(text: str, env: EnvType) -> str:
    pieces = split_by_match(text, env["terms"]) if env["terms"] else [(text, False)]
    return "".join(f"<mark>{escape(piece)}</mark>" if found else escape(piece) for piece, found in pieces)


class _Inert(RendererHTML):
    def text(self, tokens: Sequence[Token], idx: int, options: OptionsDict, env: EnvType) -> str:
        return _BOLD.sub(r"<strong>\1</strong>", _matches_marked(tokens[idx].content, env))

    def code_inline(self, tokens: Sequence[Token], idx: int, options: OptionsDict, env: EnvType) -> str:
        return f"<code>{_matches_marked(tokens[idx].content, env)}</code>"

    def fence(self, tokens: Sequence[Token], idx: int, options: OptionsDict, env: EnvType) -> str:
        return f"<pre>{_matches_marked(tokens[idx].content, env)}</pre>"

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
    ["reference", "table", "heading", "lheading", "code"]
)


def _prepared(text: str) -> str:
    return _BOX.sub(lambda box: box[1] + ("☐ " if box[2] == " " else "☑ "), printable(text))


def block(text: str, terms: Collection[str] = ()) -> Markup:
    """`terms` are those of a search, whose words are marked."""
    return Markup(_parser.render(_prepared(text), {"terms": set(terms)}))


def inline(text: str, terms: Collection[str] = ()) -> Markup:
    return Markup(_parser.renderInline(_prepared(text), {"terms": set(terms)}))


def cells(row: str) -> list[str]:
    return [cell.strip() for cell in _CELL_END.split(row.strip().removeprefix("|").removesuffix("|"))]
