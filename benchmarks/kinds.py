"""Cross-validate the classifier of lines on its own examples. With --fit, write its weights for the default model.

usage: python benchmarks/kinds.py [--fit]
"""

import hashlib
import sys

import numpy as np

from agent_memsearch.embeddings.encoder import Encoder, load_encoder
from agent_memsearch.retrieval.kinds import SHIPPED, Classifier, basis, examples, fit
from agent_memsearch.upkeep.capturing.remarks import CATEGORY_OF, CONFIDENCE, category_of
from agent_memsearch.workspace.settings import DEFAULT_MODEL

FOLDS = 4


def digest_of_basis() -> str:
    return hashlib.sha256("\0".join(basis()).encode()).hexdigest()


def write_weights(encoder: Encoder) -> None:
    weights = fit(examples(), encoder)
    weights["wording"] = weights["wording"].astype(np.float16)
    np.savez_compressed(SHIPPED, allow_pickle=False, basis=digest_of_basis(), **weights)


def cross_validate(encoder: Encoder) -> None:
    """Print how well `capture` would pick and class the sentences of chats."""
    lines, results = examples(), []
    for fold in range(FOLDS):
        classifier = Classifier(**fit([line for n, line in enumerate(lines) if n % FOLDS != fold], encoder))
        held_out = [line for line in lines[fold::FOLDS] if line.in_chat]
        texts = [line.text for line in held_out]
        for line, chances in zip(held_out, classifier.read(texts, encoder.encode(texts), in_chat=True), strict=True):
            kept = chances.of_any(CATEGORY_OF) >= CONFIDENCE
            results.append((CATEGORY_OF.get(line.kind), category_of(chances) if kept else None))
    right = [wanted == got for wanted, got in results if wanted and got]
    f1 = 2 * len(right) / sum(bool(wanted) + bool(got) for wanted, got in results)
    print(f"{len(results)} sentences  f1 {f1:.3f}  category {sum(right) / len(right):.3f}")


if __name__ == "__main__":
    (write_weights if sys.argv[1:] == ["--fit"] else cross_validate)(load_encoder(DEFAULT_MODEL))
