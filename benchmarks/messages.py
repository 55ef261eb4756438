"""Cross-validate capture's classifier on its own examples.

usage: python benchmarks/messages.py [MODEL]
"""

import sys
import tempfile
from pathlib import Path

from agent_memsearch.embeddings.encoder import load_encoder
from agent_memsearch.language.examples import read_examples
from agent_memsearch.upkeep.capturing.remarks import CONFIDENCE, EXAMPLES, NOISE, cues
from agent_memsearch.upkeep.classifying.classifier import fit_classifier
from agent_memsearch.workspace.settings import DEFAULT_MODEL

FOLDS = 4


def main() -> None:
    encoder = load_encoder(sys.argv[1] if sys.argv[1:] else DEFAULT_MODEL)
    examples = read_examples(EXAMPLES)
    results: list[tuple[str, str]] = []
    for fold in range(FOLDS):
        training = "".join(f"[{label}]\n{text}\n" for n, (label, text) in enumerate(examples) if n % FOLDS != fold)
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "fold.txt")
            path.write_text(training, encoding="utf-8")
            classifier = fit_classifier(encoder, path, cues)
        labels, texts = zip(*examples[fold::FOLDS], strict=True)
        for label, row in zip(labels, classifier.probabilities(texts), strict=True):
            odds = dict(zip(classifier.labels, row, strict=True))
            kept = 1 - odds.pop(NOISE) >= CONFIDENCE
            results.append((label, max(odds, key=odds.__getitem__) if kept else NOISE))
    right = [label == got for label, got in results if NOISE not in (label, got)]
    f1 = 2 * len(right) / sum((label != NOISE) + (got != NOISE) for label, got in results)
    print(f"{len(examples)} messages  f1 {f1:.3f}  category {sum(right) / len(right):.3f}")


if __name__ == "__main__":
    main()
