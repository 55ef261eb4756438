"""Labelled questions as training examples: the signals of each candidate, and which candidates are evidence."""

import json
import pickle
import random
import re
import shutil
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np
from peers.systems import copy_workspace
from scoring import LabelledSet, lines_of, read_set

from agent_memsearch.api import Memory
from agent_memsearch.embeddings.encoder import load_reranker
from agent_memsearch.indexer.chunks import Chunk
from agent_memsearch.indexer.indexes import BOTH, Indexes
from agent_memsearch.language.words import has_cjk
from agent_memsearch.retrieval.candidates import Candidates, gather, look_up
from agent_memsearch.retrieval.network import Network
from agent_memsearch.retrieval.questions import following_on, read_question, subject
from agent_memsearch.retrieval.ranking import RERANKED, Ranking
from agent_memsearch.retrieval.relevance import gate_signals, message_signals
from agent_memsearch.retrieval.search import BRIEFING_POOL
from agent_memsearch.retrieval.signals import Frame, signals_of
from agent_memsearch.workspace.annotations.store import FOLDER
from agent_memsearch.workspace.settings import DEFAULT_MODEL

_POOL = 100
_HEADER = 45  # characters that a passage of a block costs beside its text


@dataclass
class Example:
    """`evidence` has a row for each place that must be found, and a column for each candidate.

    `tiny` means asked of a few entries only. `daily` means of a set of chat messages, not of quiz questions. A
    follow-up is searched for with its earlier turns, and `alone` holds its `message` signals without them. `cued` is
    the share of the set's cues that the workspace had.
    """

    workspace: str
    tiny: bool
    label: dict[str, Any]
    english: bool
    signals: dict[str, np.ndarray]
    evidence: np.ndarray
    stale: np.ndarray
    sizes: np.ndarray
    twins: np.ndarray
    message: dict[str, np.ndarray]
    daily: bool
    alone: dict[str, np.ndarray]
    cued: float = 0.0

    @property
    def kind(self) -> str:
        return self.label["kind"]

    @property
    def answerable(self) -> bool:
        return self.kind != "unanswerable"

    @property
    def family(self) -> str:
        return re.sub(r"-\d+$", "", self.workspace)

    def logits(self, ranker: Network) -> np.ndarray:
        return ranker.logits(ranker.inputs(self.signals))

    def gate_signals(self, ranker: Network) -> dict[str, np.ndarray]:
        return gate_signals(self.message, self.signals, self.logits(ranker))

    def recalls(self, logits: np.ndarray) -> list[float]:
        """A quick stand-in for the scorers' recall at their two budgets, for comparing fits."""
        order = np.argsort(-logits, kind="stable")
        order = order[np.sort(np.unique(self.twins[order], return_index=True)[1])]
        spent = np.cumsum(self.sizes[order] + _HEADER * self.daily)
        shown = (self.twins[order[spent <= budget]] for budget in ((3900, 1400) if self.daily else (4000, 1000)))
        return [float(self.evidence[:, np.isin(self.twins, twins)].any(axis=1).mean()) for twins in shown]


def _covers(chunk: Chunk, place: dict[str, Any]) -> bool:
    return any(
        chunk.path == at["path"] and chunk.start_line <= at["end"] and chunk.end_line >= at["start"]
        for at in (place, *place.get("also", ()))
    )


def _a_few(chunks: dict[int, Chunk], question: dict[str, Any]) -> np.ndarray:
    """The evidence and a few other chunks: a workspace on its first day."""
    chance = random.Random(question["q"])
    others = chance.sample(sorted(chunks), chance.choice((2, 5, 12, 40)))
    return np.array(
        others + [i for i, chunk in chunks.items() if any(_covers(chunk, at) for at in question["evidence"])]
    )


def _example(name: str, tiny: bool, daily: bool, question: dict[str, Any], candidates: Candidates) -> Example:
    rows = candidates.rows
    chunks = [candidates.corpus.chunk(row) for row in rows]
    twins = np.unique([row.twin.hex() for row in rows], return_inverse=True)[1]

    def among(places: list[dict[str, Any]]) -> np.ndarray:
        """A line's copies are one result, so each counts as the line."""
        exact = [[_covers(chunk, at) for chunk in chunks] for at in places]
        return np.array([np.isin(twins, twins[row]) for row in exact], bool).reshape(-1, len(chunks))

    evidence = among(question["evidence"])
    texts = [question["q"], *(chunk.text for chunk in compress(chunks, evidence.any(axis=0)))]
    return Example(
        name,
        tiny,
        question,
        not any(map(has_cjk, texts)),
        {name: values.astype(np.float32) for name, values in signals_of(Frame(candidates)).items()},
        evidence.any(axis=0, keepdims=True) if question["need"] == "any" else evidence,
        among(question.get("stale", [])).any(axis=0),
        np.array([len(chunk.text) for chunk in chunks]),
        twins,
        message := message_signals(candidates.asked),
        daily,
        message,
    )


def _reranked(example: Example, ranking: Ranking, memory: Memory) -> Example:
    """The example cut down to the hits that the cross-encoder reads, with its signals."""
    places = [hit.place for hit in ranking.hits[:RERANKED]]
    signals = ranking.reranker_signals(load_reranker(memory.workspace.settings.reranker)) or {}
    kept = {"evidence": example.evidence[:, places], "sizes": example.sizes[places], "twins": example.twins[places]}
    return replace(example, signals=signals, **kept)


def _questions(labelled: LabelledSet) -> list[dict[str, Any]]:
    idle = [{"q": line, "kind": "unanswerable", "need": "any", "evidence": []} for line in labelled.unanswerable]
    topics = [{**topic, "q": topic["topic"], "kind": "briefing", "need": "all"} for topic in labelled.topics]
    return [*map(dict, labelled.questions + labelled.messages), *topics, *idle]


def _cues_as_messages(folder: Path) -> Iterator[dict[str, Any]]:
    """A line's first cue is a message that needs it, and so one more example for a workspace that has no cues."""
    for item in (json.loads(line) for line in lines_of(folder / "annotations.jsonl") if line):
        if "at" in item:
            path, _, line = item["at"].rpartition(":")
            evidence = [{"path": path, "start": int(line), "end": int(line)}]
            yield {"q": item["cues"][0], "kind": "cue", "need": "any", "evidence": evidence}


def _give_cues(memory: Memory, folder: Path, share: float) -> None:
    """A seeded share of the entries get their cues, and the rest have none."""
    shutil.rmtree(memory.workspace.memory_dir / FOLDER, ignore_errors=True)
    items = [json.loads(line) for line in lines_of(folder / "annotations.jsonl") if line] if share else []
    memory.annotate(item for item in items if "at" in item and random.Random(item["at"]).random() < share)


def _asked_of(memory: Memory, labelled: LabelledSet, name: str, deep: bool) -> Iterator[Example]:
    indexes = Indexes(memory.workspace, {})
    indexes.sync(BOTH)
    indexes.embed(BOTH)
    encoder, today, daily = indexes.encoder, date.fromisoformat(labelled.today), bool(labelled.messages)
    with indexes.corpus(BOTH) as corpus:
        chunks = {row.id: corpus.chunk(row) for row in corpus.rows()}
        for question in _questions(labelled):
            alone = read_question(subject(question["q"]), today)
            read = following_on(alone, question["before"]) if question.get("before") else alone
            scopes = {False: corpus}
            if labelled.unanswerable and not deep and not daily:
                scopes[True] = corpus.only(_a_few(chunks, question))
            for tiny, scope in scopes.items():
                pool = BRIEFING_POOL if question["kind"] == "briefing" else _POOL
                candidates = gather(look_up(read, scope, encoder), pool)
                if len(candidates.places) and (question["evidence"] or not deep):
                    example = _example(name, tiny, daily, question, candidates)
                    if read is not alone:
                        example.alone = message_signals(look_up(alone, scope, encoder))
                    yield _reranked(example, Ranking(candidates, _POOL), memory) if deep else example


def examples_of(folder: Path, model: str, work: Path, *, deep: bool = False, fresh: bool = False) -> list[Example]:
    """The examples of one set with one model. They are kept in `work`, as is the index.

    A set that has cues is asked with all, half and none of them, since users have them so.
    """
    place = work / Path(model).name / folder.name
    kept = place / ("deep.pickle" if deep else "examples.pickle")
    if kept.exists() and not fresh:
        return pickle.loads(kept.read_bytes())
    labelled = read_set(folder)
    if not place.exists():
        copy_workspace(labelled.workspace, place / "workspace")
    memory, examples = Memory(place / "workspace", env={"MEMSEARCH_MODEL": model}), list[Example]()
    has_cues = (folder / "annotations.jsonl").exists() and model == DEFAULT_MODEL and not deep
    for share in (1.0, 0.5, 0.0) if has_cues else (0.0,):
        _give_cues(memory, folder, share)
        more = list(_cues_as_messages(folder)) if has_cues and not share else []
        asked = replace(labelled, messages=[*labelled.messages, *more])
        examples += (replace(example, cued=share) for example in _asked_of(memory, asked, folder.name, deep))
    kept.write_bytes(pickle.dumps(examples))
    return examples
