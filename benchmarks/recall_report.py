"""The figures of recall.py as a Markdown table and as an SVG chart."""

from collections.abc import Iterator, Mapping
from html import escape
from typing import Any

from peers.systems import SYSTEMS

Figures = Mapping[str, Mapping[str, Mapping[str, Any]]]
"""By set, then by system, then by measure."""

COLUMNS = ("recall@4k", "recall@1k", "file R@1", "file R@10")
_PANELS = {"recall@4k": "Found in the first 4,000 characters", "recall@1k": "Found in the first 1,000 characters"}
_COLOURS = {"memsearch": "#1f6feb", "deep": "#0a3069"}
_LABELS, _BAR, _PANEL, _ROW = 215, 240, 290, 19  # pixels


def _in_order(systems: Mapping[str, Mapping[str, Any]]) -> list[tuple[str, Mapping[str, Any]]]:
    return [(name, systems[name]) for name in SYSTEMS if name in systems]


def _title(name: str, systems: Mapping[str, Mapping[str, Any]]) -> str:
    return f"{name} ({next(iter(systems.values()))['questions']} questions)"


def table(sets: Figures) -> str:
    """A row for each set and system. The best figure of each set is bold."""
    rows = [["set", "system", *COLUMNS], ["---"] * 2 + ["---:"] * len(COLUMNS)]
    for name, systems in sorted(sets.items()):
        best = {column: max(found[column] for found in systems.values()) for column in COLUMNS}
        for place, (system, found) in enumerate(_in_order(systems)):
            cells = [f"**{found[c]:.3f}**" if found[c] == best[c] else f"{found[c]:.3f}" for c in COLUMNS]
            rows.append(["" if place else _title(name, systems), SYSTEMS[system].label, *cells])
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)


def _text(x: float, y: float, words: str, attributes: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}"{attributes}>{escape(words)}</text>'


def _bars(system: str, found: Mapping[str, Any], y: int) -> Iterator[str]:
    yield _text(_LABELS - 10, y, SYSTEMS[system].label, ' text-anchor="end"')
    for place, measure in enumerate(_PANELS):
        x, width = _LABELS + place * _PANEL, found[measure] * _BAR
        for length, colour in ((_BAR, "#f0f2f4"), (width, _COLOURS.get(system, "#9aa4af"))):
            yield f'<rect x="{x}" y="{y - 11}" width="{length:.0f}" height="14" fill="{colour}"/>'
        yield _text(x + _BAR + 6, y, f"{found[measure]:.2f}")


def chart(sets: Figures) -> str:
    """Bars from 0 to 1, a panel for each budget."""
    bold = ' font-weight="bold"'
    y = 24
    shapes = [_text(_LABELS + place * _PANEL, y, title, bold) for place, title in enumerate(_PANELS.values())]
    for name, systems in sorted(sets.items()):
        y += _ROW + 8
        shapes.append(_text(12, y, _title(name, systems), bold))
        for system, found in _in_order(systems):
            y += _ROW
            shapes += _bars(system, found, y)
    size = f'width="{_LABELS + len(_PANELS) * _PANEL}" height="{y + _ROW}"'
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="12" fill="#1f2328">'
    return "\n".join([opening, "<title>Recall by system</title>", f'<rect {size} fill="#fff"/>', *shapes, "</svg>\n"])
