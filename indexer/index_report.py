"""What indexing reports."""

from dataclasses import dataclass


@dataclass(frozen=True)
class LayerCount:
    files: int
    chunks: int


@dataclass(frozen=True)
class IndexReport:
    """`embedded` and `removed` count this run's work. `skipped` says why each file that isn't indexed was left."""

    files: int
    chunks: int
    embedded: int
    removed: int
    skipped: dict[str, str]
