"""The figures of a run as ratios against their targets: a table and a chart."""

from html import escape
from math import log10
from typing import Any, NamedTuple

_WIDTH, _LEFT, _DECADE, _LINE = 760, 250, 105, 24
_ALSO = {
    "process_daemon_warm": "Whole `context` process, daemon warm",
    "python_alone": "Python, starting and doing nothing",
    "process_daemon_cold": "The `context` process that starts the daemon",
    "query_large": "Warm query, large workspace",
    "append_large": "Append a line, then query, large workspace",
    "first_answer": "First answer from a small workspace that has no index yet",
    "query_beside_reading": "Query while the daemon reads that workspace's notes",
    "query_beside_embedding": "Query while it embeds them",
    "storing_small": "First index without the model's share, small workspace",
    "storing_large": "The same, large workspace",
}


class Row(NamedTuple):
    measure: str
    figures: str
    value: float
    target: float
    at_least: bool
    unit: str = "×"

    @property
    def met(self) -> bool:
        return self.value >= self.target if self.at_least else self.value <= self.target


def _time(seconds: float) -> str:
    return f"{seconds * 1000:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"


def within(times: dict[str, float], measure: str, more: str, less: str, target: float) -> Row:
    return Row(measure, f"{_time(times[more])} against {_time(times[less])}", times[more] / times[less], target, False)


def rows(run: dict[str, Any]) -> list[Row]:
    small, large = run["entries"]["small"], run["entries"]["large"]
    times = {name: value["median"] if isinstance(value, dict) else value for name, value in run["seconds"].items()}
    # The model's share of indexing is linear: what is left of the small index, without storing and starting up.
    embedding = times["index"] - times["storing_small"] - times["process_daemon_off"]
    times["index_large"] = times["process_daemon_off"] + times["storing_large"] + embedding * large / small
    disk = run["disk_bytes"]

    def faster(measure: str, ours: str, theirs: str, target: float) -> Row:
        return Row(
            measure, f"{_time(times[ours])} against {_time(times[theirs])}", times[theirs] / times[ours], target, True
        )

    sizes = f"{disk['large'] / 1e6:.0f} MB against {disk['small'] / 1e6:.0f} MB"
    return [
        faster("Whole `context` process, daemon warm", "process_daemon_warm", "baseline_process", 100),
        faster("The same with the daemon off", "process_daemon_off", "baseline_process", 3),
        faster("First index", "index", "baseline_index", 2),
        within(times, "Append a line, then query, against a warm query", "append_small", "query_small", 2),
        within(times, f"Warm query at {large:,} entries, against {small:,}", "query_large", "query_small", 2),
        within(times, f"Index time at {large:,}, against {small:,}", "index_large", "index", 11),
        Row(f"Disk at {large:,}, against {small:,}", sizes, disk["large"] / disk["small"], 11, False),
        Row(f"Chroma's top 20 against exact search at {large:,}", "recall", run["chroma_recall"], 0.98, True, ""),
        Row("Daemon's memory, seven agents", "peak resident", run["daemon_peak_bytes"] / 1e9, 1.5, False, " GB"),
    ]


def ratios_table(ratios: list[Row]) -> list[str]:
    """A ratio that falls short of its target says so."""
    lines = ["| measure | figures | result |", "|---|---|---|"]
    for row in ratios:
        value = f"{row.value:.3g}{row.unit}" if row.unit else f"{row.value:.3f}"
        short = "" if row.met else f" (should be {'at least' if row.at_least else 'at most'} {row.target:g}{row.unit})"
        lines.append(f"| {row.measure} | {row.figures} | {value}{short} |")
    return lines


def table(run: dict[str, Any]) -> str:
    lines = [*ratios_table(rows(run)), "", "| also measured | time | 95th percentile |", "|---|---|---|"]
    for name, label in _ALSO.items():
        found = run["seconds"][name]
        times = (_time(found["median"]), _time(found["p95"])) if isinstance(found, dict) else (_time(found), "")
        lines.append(f"| {label} | {' | '.join(times)} |")
    if run["peers"]:
        lines += ["", f"| system, at {run['entries']['peers']:,} entries | first index | warm query |", "|---|---|---|"]
    for label, peer in run["peers"].items():
        lines.append(f"| {label} | {_time(peer['index'])} | {_time(peer['query']['median'])} |")
    return "\n".join(lines) + "\n"


def chart(run: dict[str, Any]) -> str:
    """An SVG of the times to an answer, on a logarithmic scale that starts at a millisecond."""
    times, sizes = run["seconds"], run["entries"]
    groups = {
        f"A whole process, {sizes['small']:,} entries": [
            ("memsearch, daemon warm", times["process_daemon_warm"]),
            ("memsearch, daemon off", times["process_daemon_off"]),
            ("chromadb + sentence-transformers", times["baseline_process"]),
        ],
        "One call to the warm daemon": [
            (f"memsearch, {sizes[size]:,} entries", times[f"query_{size}"]) for size in ("small", "large")
        ],
        f"A search inside a warm process, {sizes['peers']:,} entries": [
            (label, peer["query"]) for label, peer in run["peers"].items()
        ],
    }
    shapes, y = [], 0
    for title, bars in groups.items():
        if bars:
            y += _LINE + 10
            shapes.append(f'<text x="12" y="{y}" font-weight="bold">{title}</text>')
        for label, spread in bars:
            y += _LINE
            length = max(log10(spread["median"] * 1000) * _DECADE, 2)
            colour = "#1f6feb" if label.startswith("memsearch") else "#8c959f"
            shapes += [
                f'<text x="{_LEFT - 8}" y="{y}" text-anchor="end">{escape(label)}</text>',
                f'<rect x="{_LEFT}" y="{y - 13}" width="{length:.0f}" height="17" fill="{colour}"/>',
                f'<text x="{_LEFT + length + 6:.0f}" y="{y}">{_time(spread["median"])}</text>',
            ]
    for decade in range(5):
        x = _LEFT + decade * _DECADE
        shapes.insert(0, f'<path d="M{x} 40V{y + 12}" stroke="#eaeef2"/>')
        shapes.append(
            f'<text x="{x}" y="{y + 28}" text-anchor="middle" fill="#57606a">{_time(10**decade / 1000)}</text>'
        )
    font = 'font-family="sans-serif" font-size="13"'
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {_WIDTH} {y + 42}" {font}>'
    return "\n".join([opening, '<rect width="100%" height="100%" fill="white"/>', *shapes, "</svg>\n"])
