import numpy as np

from agent_memsearch.embeddings.encoder import load_encoder
from agent_memsearch.upkeep.classifying.classifier import fit_classifier
from support import MODEL

EXAMPLES = "# Invented\n[food]\nbread and cheese\na bowl of soup\n\n[tool]\na steel hammer\nthe cordless drill\n"


def test_a_fit_is_kept_until_its_examples_change_or_its_file_is_damaged(tmp_path, monkeypatch):
    encoder = load_encoder(MODEL)
    encoder.load()
    monkeypatch.setenv("MEMSEARCH_CACHE_DIR", str(tmp_path))
    examples = tmp_path / "things.txt"
    examples.write_text(EXAMPLES)

    def guesses():
        classifier = fit_classifier(encoder, examples)
        odds = classifier.probabilities(["pasta with sauce", "a screwdriver"])
        assert np.allclose(odds.sum(axis=1), 1)
        return [classifier.labels[place] for place in odds.argmax(axis=1)]

    assert guesses() == ["food", "tool"]
    (kept,) = (tmp_path / "fitted").iterdir()
    written = kept.stat().st_mtime_ns
    assert guesses() == ["food", "tool"]
    assert kept.stat().st_mtime_ns == written

    kept.write_bytes(kept.read_bytes()[:100])
    assert guesses() == ["food", "tool"]
    examples.write_text(EXAMPLES.replace("[food]", "[meal]"))
    assert guesses() == ["meal", "tool"]
