"""Every test runs with a real small model, no daemon, and a home of its own."""

import pytest
from hypothesis import settings

from support import isolate

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# Left out of a plain `pytest`: they load larger models, start many processes or drive a browser. CI runs them too.
SLOW = (
    "api/test_daemon_",
    "api/test_non_interference",
    "benchmarks/",
    "cli/test_whole_surface",
    "embeddings/",
    "hosts/",
    "indexer/",
    "retrieval/test_everyday_floors",
    "retrieval/test_ranking",
    "test_guides",
    "upkeep/test_nightly_guarantees",
    "upkeep/test_no_fact_is_lost",
    "upkeep/test_reworded_entries",
    "upkeep/test_untrusted_plans",
    "web/",
    "workspace/test_parsing.py::test_hostile",
    "workspace/test_writer_mishaps",
)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if item.nodeid.removeprefix("tests/").startswith(SLOW):
            item.add_marker("slow")


@pytest.fixture(autouse=True)
def environment(monkeypatch, tmp_path_factory):
    isolate(monkeypatch, tmp_path_factory.mktemp("home"))


@pytest.fixture
def root(tmp_path):
    """An empty workspace."""
    (tmp_path / "workspace" / "memory").mkdir(parents=True)
    return tmp_path / "workspace"
