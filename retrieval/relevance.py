"""Whether memory has anything to say: how well the best hits match, and whether the message asks for memory at all."""

from functools import cache
from pathlib import Path

import numpy as np

from ..embeddings.array_cache import cached_arrays
from ..embeddings.encoder import Encoder
from ..language.examples import read_examples
from .network import network
from .ranking import Ranking
from .signals import Signals

_BEST = 3
_OF_THE_BEST = (
    "keywords.share_with_headings",
    "keywords.weight",
    "keywords.rarest",
    "keywords.identifier",
    "question.unknown",
    "question.length",
    "meaning.z",
    "meaning.cosine",
    "meaning.foreign",
    "whitened.z",
    "time.inside",
)


@cache
def _intent(encoder: Encoder) -> dict[str, np.ndarray]:
    """A ridge regression from a query's vector to +1 for a question to memory, -1 for small talk or trivia."""
    labels, texts = zip(*read_examples(Path(__file__).parent / "data/messages.txt"), strict=True)

    def fit() -> dict[str, np.ndarray]:
        vectors = encoder.encode(texts, "query")
        centre = vectors.mean(axis=0)
        gram = (vectors - centre) @ (vectors - centre).T
        targets = np.where(np.array(labels) == "memory", 1.0, -1.0)
        solved = np.linalg.solve(gram + gram.diagonal().mean() * np.eye(len(gram)), targets)
        return {"centre": centre, "direction": (vectors - centre).T @ solved}

    return cached_arrays("messages", (encoder.fingerprint, *labels, *texts), fit)


def relevance_signals(ranking: Ranking, encoder: Encoder | None) -> Signals:
    candidates = ranking.candidates
    places = [hit.place for hit in ranking.hits[:_BEST]]
    found = {name: ranking.signals[name][places].max() for name in _OF_THE_BEST if name in ranking.signals}
    found["keywords.matched"] = found["keywords.share_with_headings"] * (1 - candidates.keywords.unknown)
    found["ranking.best"] = ranking.logits.max() / 3
    found["corpus.size"] = np.log10(min(candidates.corpus.size, 3000)) - 2
    if encoder and candidates.meaning:
        intent = _intent(encoder)
        found["question.intent"] = (candidates.meaning.query - intent["centre"]) @ intent["direction"]
    return {name: np.array([value], float) for name, value in found.items()}


def is_relevant(ranking: Ranking, encoder: Encoder | None) -> bool:
    signals = relevance_signals(ranking, encoder)
    if signals["keywords.identifier"][0] == 1:
        return True
    gate = network("relevance" if encoder else "relevance-keywords")
    return bool(gate.logits(gate.inputs(signals))[0] > 0)
