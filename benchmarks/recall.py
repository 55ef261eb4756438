"""Compare what memsearch, two baselines and two peers find: python benchmarks/recall.py FOLDER...

A FOLDER is a labelled set (see scoring.py), or holds several, whose questions are pooled under its name.
Answers are kept in the work folder, so a run that was stopped goes on where it was. The figures are merged into
benchmarks/results/recall.json, and the printed table and the chart in docs/ are drawn from that.
"""

import argparse
import json
import shutil
import sys
from pathlib import Path
from typing import Any

from peers.systems import SYSTEMS, copy_workspace, started
from recall_report import chart, table
from scoring import RESULTS_ASKED, averages, measures, read_set

from agent_memsearch.embeddings.cache import cache_dir
from agent_memsearch.embeddings.models import full_name, identity
from agent_memsearch.workspace.settings import DEFAULT_MODEL

HERE = Path(__file__).parent


def sets_in(folder: Path) -> list[Path]:
    found = [*folder.glob("questions.jsonl")] or sorted(folder.glob("*/questions.jsonl"))
    if not found:
        raise SystemExit(f"{folder} holds no questions.jsonl; name a labelled set, or a folder of them")
    return [questions.parent for questions in found]


def ask(system: str, folder: Path, work: Path, model: str) -> list[list[dict[str, Any]]]:
    """Index a scratch copy of the set, and put every question to it."""
    labelled = read_set(folder)
    scratch = work / "scratch" / system  # The same each run: a peer embeds hashes of its paths.
    shutil.rmtree(scratch, ignore_errors=True)
    workspace = copy_workspace(labelled.workspace, scratch / "workspace")
    with started(system, workspace, scratch / "store", work, model, labelled.today, timed=False) as driver:
        return [driver.search(question["q"], RESULTS_ASKED)["results"] for question in labelled.questions]


def figures(answers: dict[Path, Path]) -> dict[str, Any]:
    """The averages over the questions of some sets, given each one's file of answers, and by kind of question."""
    kinds: dict[str, list[dict[str, float]]] = {}
    for folder, file in answers.items():
        labelled = read_set(folder)
        for question, results in zip(labelled.questions, json.loads(file.read_text()), strict=True):
            kinds.setdefault(question["kind"], []).append(measures(labelled.workspace, question, results))

    def summary(rows: list[dict[str, float]]) -> dict[str, Any]:
        return {"questions": len(rows)} | {name: round(value, 3) for name, value in averages(rows).items()}

    everything = [row for rows in kinds.values() for row in rows]
    return summary(everything) | {"kinds": {kind: summary(rows) for kind, rows in sorted(kinds.items())}}


def read_report(file: Path, model: str) -> dict[str, Any]:
    report = json.loads(file.read_text()) if file.exists() else {"model": model, "sets": {}}
    if report["model"] != model:
        raise SystemExit(f"{file} was measured with {report['model']}; give --results another file")
    return report


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", nargs="+", type=Path, metavar="FOLDER")
    parser.add_argument("--only", action="append", choices=SYSTEMS, help="run this system alone; may be repeated")
    parser.add_argument("--again", action="store_true", help="first drop the kept answers of the systems that run")
    parser.add_argument("--pieces", type=int, metavar="N", help="stop after N runs of one system on one set")
    parser.add_argument("--model", default=DEFAULT_MODEL, help="the embedding model of every system")
    parser.add_argument("--work", type=Path, default=cache_dir() / "benchmarks", help="for answers and environments")
    parser.add_argument("--results", type=Path, default=HERE / "results/recall.json")
    parser.add_argument("--chart", type=Path, default=HERE.parent / "docs/recall.svg")
    return parser.parse_args()


def main() -> None:
    options = arguments()
    read_report(options.results, options.model)
    kept = options.work / "answers" / identity(full_name(options.model))
    plan = {
        (group.name, system): {one: kept / system / group.name / f"{one.name}.json" for one in sets_in(group)}
        for group in map(Path.resolve, options.folders)
        for system in options.only or SYSTEMS
    }
    pieces = [(system, *piece) for (_, system), answers in plan.items() for piece in answers.items()]
    for _, _, file in pieces if options.again else ():
        file.unlink(missing_ok=True)
    waiting = [(system, folder, file) for system, folder, file in pieces if not file.exists()]
    print(f"{len(pieces) - len(waiting)} of {len(pieces)} runs are kept from before", file=sys.stderr)
    for system, folder, file in waiting[: options.pieces]:
        print(f"{system} on {folder.name}", file=sys.stderr)
        answers = ask(system, folder, options.work.resolve(), options.model)
        file.parent.mkdir(parents=True, exist_ok=True)
        file.with_suffix(".part").write_text(json.dumps(answers))
        file.with_suffix(".part").replace(file)
    done = {row: figures(files) for row, files in plan.items() if all(file.exists() for file in files.values())}
    report = read_report(options.results, options.model)  # Again, since another system may have been run meanwhile.
    for (group, system), found in done.items():
        report["sets"].setdefault(group, {})[system] = found
    if report["sets"]:
        options.results.write_text(json.dumps(report, indent=1) + "\n")
        options.chart.write_text(chart(report["sets"]))
        print(table(report["sets"]), end="")


if __name__ == "__main__":
    main()
