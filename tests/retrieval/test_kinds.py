import hashlib

import numpy as np
import pytest

from agent_memsearch.embeddings.encoder import load_encoder
from agent_memsearch.retrieval import kinds
from agent_memsearch.retrieval.kinds import LineKind, read_kinds
from support import MODEL


def test_the_shipped_weights_were_fitted_on_todays_examples_and_hints():
    basis = hashlib.sha256("\0".join(kinds.basis()).encode()).hexdigest()
    assert np.load(kinds.SHIPPED)["basis"] == basis, "run `python benchmarks/kinds.py --fit`"


@pytest.mark.parametrize(
    ("text", "in_chat", "kind"),
    [
        ("Decided to lease the van rather than buy it, because cash is tight.", False, LineKind.DECISION),
        ("The user prefers postcards to letters.", False, LineKind.PREFERENCE),
        ("Remind me to oil the gate on Sunday.", True, LineKind.TASK),
        ("The kiln keeps switching itself off.", True, LineKind.ISSUE),
        ("thanks, have a nice evening!", True, LineKind.NOISE),
    ],
)
def test_another_model_gets_weights_of_its_own(text, in_chat, kind):
    [chances] = read_kinds([text], load_encoder(MODEL), in_chat=in_chat)
    assert chances.likeliest(list(LineKind)) is kind and chances.of_any(list(LineKind)) == pytest.approx(1)
