"""The int8 encoder against sentence-transformers, which is the reference."""

import json
import shutil
import subprocess
import sys

import numpy as np
import pytest

from agent_memsearch.api import Memory
from agent_memsearch.embeddings.encoder import load_encoder
from agent_memsearch.embeddings.models import fetch
from support import MODEL, write

TEXTS = [
    "ok",
    "Deploys go out on Tuesday mornings",
    "Releases ship early every Tuesday",
    "The staging database listens on port 5433",
    "Postgres for staging is at db-2.internal:5433",
    "Noor is allergic to penicillin",
    "周五决定把数据库迁到杭州机房",
    "PAY-1423 🚀 `git rebase --onto main`",
    "The hike went up the north ridge and along the lake. " * 60,
]


@pytest.mark.parametrize("kind", ["query", "passage"])
def test_it_agrees_with_the_reference(kind):
    tuned, reference = (load_encoder(MODEL, backend).encode(TEXTS, kind) for backend in ("onnx", "torch"))
    cosines = (tuned * reference).sum(axis=1)
    assert cosines.mean() > 0.99 and cosines.min() > 0.97
    assert np.abs(tuned @ tuned.T - reference @ reference.T).max() < 0.03


def test_a_vector_does_not_depend_on_its_batch():
    encoder = load_encoder(MODEL, "onnx")
    alone = np.concatenate([encoder.encode([text]) for text in TEXTS])
    # Texts with the same number of tokens are the ones that run together.
    company = [text.replace("Tuesday", "Monday").replace("allergic", "partial") for text in TEXTS]
    assert np.array_equal(alone, encoder.encode(company + TEXTS[::-1])[len(company) :][::-1])


def test_a_search_imports_neither_torch_nor_chroma(root):
    load_encoder(MODEL).prepare()
    write(root, {"MEMORY.md": f"- {TEXTS[1]}\n"})
    script = (
        "import sys; from agent_memsearch.api import Memory; assert Memory(sys.argv[1]).search('x', session='main');"
    )
    script += "print(*{'torch', 'transformers', 'chromadb'} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", script, root], text=True).strip() == ""


@pytest.mark.parametrize("backend", ["torch", "onnx"])
def test_a_model_folder_gets_its_query_and_passage_prompts(root, tmp_path, monkeypatch, backend):
    plain = load_encoder(MODEL, backend)
    prompts = {"query": "question about cooking: ", "passage": "note about sailing: "}
    expected = {kind: plain.encode([prompt + text for text in TEXTS[:6]]) for kind, prompt in prompts.items()}
    folder = shutil.copytree(fetch(MODEL), tmp_path / "model")
    (folder / "config_sentence_transformers.json").write_text(json.dumps({"prompts": prompts}))
    monkeypatch.setenv("MEMSEARCH_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("MEMSEARCH_MODEL", str(folder))
    monkeypatch.setenv("MEMSEARCH_BACKEND", backend)
    for kind, vectors in expected.items():
        assert np.allclose(load_encoder(str(folder), backend).encode(TEXTS[:6], kind), vectors, atol=1e-4)
    write(root, {"MEMORY.md": "".join(f"- {text}\n" for text in TEXTS[1:6])})
    assert "penicillin" in Memory(root).search("which medicine must she avoid?", session="main")[0].text
