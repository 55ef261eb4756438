"""Reads through embedded Chroma, against exact search. The vectors are seeded, so no model is needed."""

import gc
import logging
import zlib

import numpy as np
import pytest
from daemon_support import bullets

from agent_memsearch.api import Memory
from agent_memsearch.embeddings.encoder import Encoder
from agent_memsearch.indexer import nearest, registry
from agent_memsearch.indexer.chroma import Chroma
from agent_memsearch.indexer.chunks import embedded_text
from agent_memsearch.indexer.indexes import BOTH
from agent_memsearch.indexer.seals import Lock
from support import write

QUERIES = [f"query {number}" for number in range(10)]


def seeded(texts):
    rows = np.array([np.random.default_rng(zlib.crc32(text.encode())).normal(size=24) for text in texts], np.float32)
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


@pytest.fixture
def asked(monkeypatch):
    """A mark for each answer that came from Chroma."""
    marks, ask = [], Chroma.nearest
    monkeypatch.setattr(Chroma, "nearest", lambda *arguments: (ask(*arguments), marks.append(1))[0])
    return marks


@pytest.fixture
def indexes(root, monkeypatch):
    monkeypatch.setattr(nearest, "SCAN_UP_TO", 50)
    monkeypatch.setattr(Encoder, "encode", lambda self, texts, kind="passage": seeded(texts))
    monkeypatch.setattr(Encoder, "prepare", lambda self, progress=False: None)
    write(root, {"memory/2026-03-01.md": bullets(300), "memory/2026-03-02.md": bullets(200, "other")})
    write(root, {"MEMORY.md": bullets(100, "secret")})
    indexes = Memory(root)._access.indexes()
    indexes.build()
    return indexes


def assert_exact(indexes):
    found = indexes.similar(QUERIES, BOTH, 20)
    texts = [embedded_text(chunk) for chunk in indexes.chunks(BOTH)]
    for neighbours, scores in zip(found, seeded(QUERIES) @ seeded(texts).T, strict=True):
        assert [embedded_text(near.chunk) for near in neighbours] == [texts[at] for at in np.argsort(-scores)[:20]]


def test_chroma_finds_what_a_scan_finds_even_when_it_lags(root, indexes, asked):
    assert_exact(indexes)
    assert len(asked) == 2
    (root / "memory/2026-03-02.md").unlink()
    write(root, {"memory/2026-03-03.md": bullets(150, "new")})
    assert_exact(indexes)
    indexes.build()
    assert_exact(indexes)
    assert len(asked) == 6


def test_a_reader_scans_while_chroma_is_busy_or_far_behind(root, indexes, asked):
    write(root, {"memory/2026-03-03.md": bullets(nearest.MAX_LAG + 1, "new")})
    with Lock(root / "memory/embeddings/private/chroma.lock").held(1):
        assert_exact(indexes)
    assert not asked
    indexes.catch_up_chroma(BOTH)
    assert_exact(indexes)
    assert len(asked) == 2


def test_damaged_chroma_files_are_refilled_and_never_opened(root, indexes, asked, caplog):
    assert_exact(indexes)
    (root / "memory/embeddings/shared/chroma/chroma.sqlite3").write_bytes(b"damaged")
    with caplog.at_level(logging.WARNING):
        assert_exact(indexes)
    assert "refilled" in caplog.text
    assert indexes.build().embedded == 0
    asked.clear()
    assert_exact(indexes)
    assert len(asked) == 2


def test_an_index_that_was_closed_to_make_room_is_whole_when_it_is_needed_again(tmp_path, indexes, asked):
    assert_exact(indexes)
    chroma = indexes.each(BOTH)[0].chroma
    for number in range(registry.KEPT_OPEN):
        Memory(write(tmp_path / str(number), {"MEMORY.md": "- x\n"}))._access.indexes().each(BOTH)
    gc.collect()
    assert chroma._client is None
    assert_exact(indexes)
    assert len(asked) == 4
