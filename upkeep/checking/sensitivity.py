"""How much it would matter if others learned a fact. It only orders `audit`'s flags, and hides none."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ...embeddings.encoder import Encoder
from ...language.examples import read_examples

_EXAMPLES = Path(__file__).parents[1] / "data" / "sensitivity.txt"


def sensitivity(texts: Sequence[str], encoder: Encoder) -> list[float]:
    """For each text, about 1 if it is like the sensitive examples, and about -1 if it is like the harmless ones."""
    if not texts:
        return []
    labels, examples = zip(*read_examples(_EXAMPLES), strict=True)
    vectors, is_sensitive = encoder.encode(list(examples)), np.array(labels) == "sensitive"
    sensitive, harmless = vectors[is_sensitive].mean(axis=0), vectors[~is_sensitive].mean(axis=0)
    axis = (sensitive - harmless) / 2
    return ((encoder.encode(list(texts)) - (harmless + axis)) @ axis / (axis @ axis)).tolist()
