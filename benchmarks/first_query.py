"""The memory that the first query takes, while it converts the model: python benchmarks/first_query.py

The figures go to benchmarks/results/first-query.json. Downloading is left out.
"""

import json
import shutil
import tempfile
from pathlib import Path

from speed import HERE, machine
from timing.measures import MEMSEARCH, forget_settings, peak_of

from agent_memsearch.embeddings.models import fetch
from agent_memsearch.workspace.settings import Settings


def main() -> None:
    forget_settings()
    for model in (Settings().model, Settings().reranker):
        fetch(model)
    figures = {"machine": machine()}
    with tempfile.TemporaryDirectory() as scratch:
        root = shutil.copytree(HERE.parent / "examples/workspace", Path(scratch, "workspace"))
        env = {"MEMSEARCH_DAEMON": "off", "MEMSEARCH_CACHE_DIR": f"{scratch}/cache", "MEMSEARCH_WORKSPACE": str(root)}
        for name, flags in (("first", ()), ("later", ()), ("first_deep", ("--deep",)), ("later_deep", ("--deep",))):
            seconds, peak = peak_of(MEMSEARCH, "query", "deployment decisions", *flags, env=env)
            figures[name] = {"seconds": round(seconds, 1), "peak": peak}
            print(f"{name:10} {seconds:5.1f} s {peak / 1e9:5.2f} GB")
    (HERE / "results/first-query.json").write_text(json.dumps(figures, indent=1) + "\n")


if __name__ == "__main__":
    main()
