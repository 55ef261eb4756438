"""Time memsearch against a plain chromadb script and its peers, as ratios within one run: python benchmarks/speed.py

It wants a quiet machine. The first run also installs the peers, in the work folder.
The figures go to benchmarks/results/speed.json, and the chart to docs/speed.svg.
"""

import argparse
import json
import os
import platform
import re
import sys
import tempfile
import time
from importlib.metadata import version
from pathlib import Path
from typing import Any

from peers.systems import SYSTEMS
from timing import bulk, measures, report
from timing.notes import questions, write_workspace

from agent_memsearch.embeddings.cache import cache_dir
from agent_memsearch.workspace.settings import DEFAULT_MODEL

HERE = Path(__file__).parent
_LIBRARIES = ("chromadb", "sentence-transformers", "torch", "onnxruntime", "numpy")


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--entries", type=int, default=10_000, help="of the small workspace; the large has ten times")
    parser.add_argument("--peer-entries", type=int, default=1_000, help="of the workspace that the peers index")
    parser.add_argument("--peers", nargs="*", choices=SYSTEMS, default=["memsearch", "zilliz", "mempalace"])
    parser.add_argument("--model", default=DEFAULT_MODEL, help="the embedding model of every system")
    parser.add_argument("--work", type=Path, default=cache_dir() / "benchmarks", help="for the peers' environments")
    parser.add_argument("--results", type=Path, default=HERE / "results/speed.json")
    parser.add_argument("--chart", type=Path, default=HERE.parent / "docs/speed.svg")
    return parser.parse_args()


def machine() -> dict[str, Any]:
    facts = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.+)", facts.read_text()) if facts.exists() else None
    return {
        "processor": named[1] if named else platform.machine(),
        "cores": os.cpu_count(),
        "system": platform.system(),
        "versions": {"python": platform.python_version()} | {name: version(name) for name in _LIBRARIES},
    }


def step(name: str) -> None:
    print(f"{time.strftime('%X')} {name} (load {os.getloadavg()[0]:.1f})", file=sys.stderr, flush=True)


def measure(options: argparse.Namespace, scratch: Path) -> dict[str, Any]:
    model, sizes = options.model, {"small": options.entries, "large": 10 * options.entries}
    roots = {size: write_workspace(scratch / size, entries) for size, entries in sizes.items()}
    step("the baseline")
    seconds = measures.against_baseline(roots["small"], scratch / "baseline", model)
    step("the large workspace")
    vectors, likeness = bulk.all_vectors(bulk.real_vectors(roots["small"]), sizes["large"], model, questions())
    bulk.index_with(vectors, write_workspace(scratch / "imports", 100), model)  # So that neither size pays for them.
    stored = {"small": write_workspace(scratch / "again", sizes["small"]), "large": roots["large"]}
    seconds |= {f"storing_{size}": bulk.index_with(vectors, root, model) for size, root in stored.items()}
    disk = {size: measures.disk_bytes(root) for size, root in stored.items()}
    recall = bulk.chroma_recall(roots["large"], questions())
    step("warm queries")
    seconds |= measures.warm_queries(roots)
    peak = measures.daemon_peak_bytes(scratch, len(roots))
    seconds |= measures.beside_a_first_index(roots["large"], write_workspace(scratch / "fresh", sizes["small"]))
    return {
        "machine": machine(),
        "model": model,
        "entries": sizes | {"peers": options.peer_entries},
        "seconds": seconds,
        "disk_bytes": disk,
        "chroma_recall": recall,
        "likeness_of_bulk": likeness,
        "daemon_peak_bytes": peak,
        "peers": {},
    }


def save(run: dict[str, Any], options: argparse.Namespace) -> None:
    ratios = [row._asdict() | {"met": row.met} for row in report.rows(run)]
    rounded = json.loads(json.dumps(run | {"ratios": ratios}), parse_float=lambda number: float(f"{float(number):.4g}"))
    options.results.write_text(json.dumps(rounded, indent=1, ensure_ascii=False) + "\n", "utf-8")
    options.chart.write_text(report.chart(run), "utf-8")


def main() -> None:
    options = arguments()
    measures.forget_settings()
    # A socket's path must be short, and a daemon leaves when its folder goes.
    with tempfile.TemporaryDirectory() as scratch, tempfile.TemporaryDirectory(dir="/tmp") as runtime:
        os.environ.update(MEMSEARCH_MODEL=options.model, MEMSEARCH_RUNTIME_DIR=runtime)
        try:
            run = measure(options, Path(scratch))
        finally:
            measures.stop_daemon()
        save(run, options)  # A peer that fails must not cost the rest.
        step("the peers")
        run["peers"] = measures.peers(options.peers, options.peer_entries, Path(scratch), options.work, options.model)
    save(run, options)
    print(report.table(run), end="")


if __name__ == "__main__":
    main()
