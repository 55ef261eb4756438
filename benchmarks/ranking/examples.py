"""Labelled questions as training examples: the signals of each candidate, and which candidates are evidence."""

import pickle
import random
import re
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path
from typing import Any

import numpy as np
from peers.systems import copy_workspace
from scoring import LabelledSet, read_set

from agent_memsearch.api import Memory
from agent_memsearch.embeddings.encoder import load_reranker
from agent_memsearch.indexer.chunks import Chunk
from agent_memsearch.indexer.indexes import BOTH, Indexes
from agent_memsearch.language.words import has_cjk
from agent_memsearch.retrieval.candidates import gather
from agent_memsearch.retrieval.questions import read_question, subject
from agent_memsearch.retrieval.ranking import RERANKED, Ranking
from agent_memsearch.retrieval.relevance import relevance_signals

KEYWORDS_ONLY = "keywords"
_POOL = 100


@dataclass
class Example:
    """`evidence` has a row for each place that must be found, and a column for each candidate.

    `tiny` means asked of a few entries only. `found` means that evidence is among the ten best hits.
    """

    workspace: str
    tiny: bool
    kind: str
    english: bool
    signals: dict[str, np.ndarray]
    evidence: np.ndarray
    sizes: np.ndarray
    twins: np.ndarray
    relevance: dict[str, np.ndarray]
    found: bool

    @property
    def answerable(self) -> bool:
        return self.kind != "unanswerable"

    @property
    def family(self) -> str:
        return re.sub(r"-\d+$", "", self.workspace)

    def recall(self, logits: np.ndarray, budget: int) -> float:
        """A quick stand-in for the scorer's recall, for comparing fits."""
        order = np.argsort(-logits, kind="stable")
        order = order[np.sort(np.unique(self.twins[order], return_index=True)[1])]
        shown = self.twins[order[np.cumsum(self.sizes[order]) <= budget]]
        return float(self.evidence[:, np.isin(self.twins, shown)].any(axis=1).mean())


def _covers(chunk: Chunk, place: dict[str, Any]) -> bool:
    return chunk.path == place["path"] and chunk.start_line <= place["end"] and chunk.end_line >= place["start"]


def _a_few(chunks: dict[int, Chunk], question: dict[str, Any]) -> np.ndarray:
    """The evidence and a few other chunks: a workspace on its first day."""
    chance = random.Random(question["q"])
    others = chance.sample(sorted(chunks), chance.choice((2, 5, 12, 40)))
    return np.array(
        others + [i for i, chunk in chunks.items() if any(_covers(chunk, at) for at in question["evidence"])]
    )


def _example(name: str, tiny: bool, question: dict[str, Any], ranking: Ranking, indexes: Indexes | None) -> Example:
    chunks = [ranking.candidates.corpus.chunk(row) for row in ranking.candidates.rows]
    evidence = np.array([[_covers(chunk, at) for chunk in chunks] for at in question["evidence"]], bool)
    evidence = evidence.reshape(-1, len(chunks))
    return Example(
        name,
        tiny,
        question["kind"],
        not any(
            map(has_cjk, [question["q"], *(c.text for c, at in zip(chunks, evidence.any(axis=0), strict=True) if at)])
        ),
        {name: values.astype(np.float32) for name, values in ranking.signals.items()},
        evidence.any(axis=0, keepdims=True) if question["need"] == "any" else evidence,
        np.array([len(chunk.text) for chunk in chunks]),
        np.unique([row.twin.hex() for row in ranking.candidates.rows], return_inverse=True)[1],
        relevance_signals(ranking, indexes and indexes.encoder),
        bool(evidence[:, [hit.place for hit in ranking.hits[:10]]].any()),
    )


def _reranked(example: Example, ranking: Ranking, memory: Memory) -> Example:
    """The example cut down to the hits that the cross-encoder reads, with its signals."""
    places = [hit.place for hit in ranking.hits[:RERANKED]]
    signals = ranking.reranker_signals(load_reranker(memory.workspace.settings.reranker)) or {}
    kept = {"evidence": example.evidence[:, places], "sizes": example.sizes[places], "twins": example.twins[places]}
    return replace(example, signals=signals, **kept)


def _questions(labelled: LabelledSet) -> list[dict[str, Any]]:
    idle = [{"q": line, "kind": "unanswerable", "need": "any", "evidence": []} for line in labelled.unanswerable]
    return [*map(dict, labelled.questions), *idle]


def examples_of(folder: Path, model: str, work: Path, *, deep: bool = False, fresh: bool = False) -> list[Example]:
    """The examples of one set with one model, or with `KEYWORDS_ONLY`. They are kept in `work`, as is the index."""
    place = work / Path(model).name / folder.name
    kept = place / ("deep.pickle" if deep else "examples.pickle")
    if kept.exists() and not fresh:
        return pickle.loads(kept.read_bytes())
    labelled = read_set(folder)
    if not place.exists():
        copy_workspace(labelled.workspace, place / "workspace")
    memory = Memory(place / "workspace", env={} if model == KEYWORDS_ONLY else {"MEMSEARCH_MODEL": model})
    indexes = Indexes(memory.workspace, {})
    indexes.sync(BOTH)
    with_vectors = None if model == KEYWORDS_ONLY else indexes
    if with_vectors:
        indexes.embed(BOTH)
    today = date.fromisoformat(labelled.today)
    examples = []
    with indexes.corpus(BOTH) as corpus:
        chunks = {row.id: corpus.chunk(row) for row in corpus.rows()}
        for question in _questions(labelled):
            read = read_question(subject(question["q"]), today)
            scopes = {False: corpus}
            if labelled.unanswerable and not deep:
                scopes[True] = corpus.only(_a_few(chunks, question))
            for tiny, scope in scopes.items():
                candidates = gather(read, scope, with_vectors and indexes.encoder, _POOL)
                if len(candidates.places) and (question["evidence"] or not deep):
                    ranking = Ranking(candidates, _POOL)
                    example = _example(folder.name, tiny, question, ranking, with_vectors)
                    examples.append(_reranked(example, ranking, memory) if deep else example)
    kept.write_bytes(pickle.dumps(examples))
    return examples
