"""Whether memory has anything to say."""

from ..embeddings.encoder import Encoder
from .ranking import Ranking


def is_relevant(ranking: Ranking, encoder: Encoder | None) -> bool:
    return bool(ranking.logits.max() > -2.5)
