import numpy as np

from agent_memsearch.embeddings.array_cache import cached_arrays


def test_arrays_are_kept_until_their_inputs_change_or_their_file_is_damaged(tmp_path, monkeypatch):
    monkeypatch.setenv("MEMSEARCH_CACHE_DIR", str(tmp_path))
    numbers = iter(range(9))

    def computed(*inputs):
        return int(cached_arrays("count", inputs, lambda: {"number": np.array(next(numbers))})["number"])

    assert [computed("a"), computed("a")] == [0, 0]
    (kept,) = (tmp_path / "fitted").iterdir()
    kept.write_bytes(kept.read_bytes()[:100])
    assert [computed("a"), computed("b"), computed("a")] == [1, 2, 1]
