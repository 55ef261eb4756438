"""How near a statement lies to what the agent works on."""

from collections.abc import Sequence

import numpy as np

from ...embeddings.encoder import Encoder
from ...language.examples import read_examples
from ...language.lexicon import captured, pattern
from ..classifying.kinds import EXAMPLES
from .material import Material

_SAMPLE_STEP = 7


def domain_of(material: Material) -> str:
    """The `domain` setting, else what IDENTITY.md tells groups of the agent's role. May be empty."""
    if stated := material.workspace.settings.domain:
        return stated
    roles = (pattern("agent_role").match(line.text) for line in material.lines(material.identity, shared_only=True))
    return " ".join(captured(found) for found in roles if found)[:300]


def nearness(encoder: Encoder, domain: str, texts: Sequence[str]) -> np.ndarray:
    """For each text, by how many standard deviations it is nearer to the domain than lines on all subjects are.

    The yardstick is a fixed sample, so it suits any model, and one text's figure never depends on another's.
    """
    if not domain or not texts:
        return np.zeros(len(texts))
    subject = encoder.encode([domain])[0]
    usual = encoder.encode([text for _, text in read_examples(EXAMPLES)[::_SAMPLE_STEP]]) @ subject
    return (encoder.encode(texts) @ subject - usual.mean()) / usual.std()
