"""Every test runs with a real small model, no daemon, and a home of its own."""

import pytest
from hypothesis import settings

from support import isolate

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def environment(monkeypatch, tmp_path_factory):
    isolate(monkeypatch, tmp_path_factory.mktemp("home"))


@pytest.fixture
def root(tmp_path):
    """An empty workspace."""
    (tmp_path / "workspace" / "memory").mkdir(parents=True)
    return tmp_path / "workspace"
