"""What speaks for a line being only a rewording of another, as numbers that mean the same under every model."""

from collections.abc import Mapping, Sequence
from math import log1p

import numpy as np
from rapidfuzz.distance import Indel

from ...embeddings.calibration import Scale
from ...language.alignment import Alignment
from ...language.lexicon import pattern
from ...language.terms import Role, Term


def _phrase(missing: Sequence[Term]) -> str:
    return " ".join(term.word for term in missing)


def texts_to_embed(pair: Alignment) -> list[str]:
    """Beside the two lines, the texts whose vectors `evidence` reads."""
    said = [term.word for term in (*pair.old.content, *pair.new.content) if term.role is not Role.VALUE]
    return [*said, _phrase(pair.added), _phrase(pair.dropped)]


def _wording(pair: Alignment) -> dict[str, float]:
    """The evidence that needs no model."""
    old, new = pair.old, pair.new
    old_frame, new_frame = pair.frames
    # Plain words that neither announce a change nor contradict anything.
    added, dropped = (
        [term for term in side(Role.WORD) if term not in pair.opposites and not pattern("change").fullmatch(term.word)]
        for side in (pair.added_as, pair.dropped_as)
    )
    gone = [term for term in old.subject if term in pair.dropped and term not in pair.opposites]
    other_subject = bool(gone) and any(term in pair.added for term in new.content[: len(old.subject) + 1])
    return {
        "announces_change": pair.announces,
        "old_status": pair.loses_state,
        "other_subject": other_subject,
        "other_holder": other_subject and old.content[0] in gone and pair.holds_role,
        "same_frame": old_frame == new_frame,
        "last_blank": old_frame[-1:] == new_frame[-1:] == [""] and new_frame.count("") == 1,
        "several_blanks": min(old_frame.count(""), new_frame.count("")) > 1 and len(old_frame) == len(new_frame),
        "frame_likeness": Indel.normalized_similarity(old_frame, new_frame),
        "only_drops": not pair.added,
        "drops_subject": bool(gone),
        "only_adds": not pair.dropped and bool(pair.added),
        "new_clause": len(new.clauses) > len(old.clauses)
        and any(3 * sum(term in pair.added for term in clause) >= 2 * len(clause) for clause in new.clauses),
        "added_words": log1p(len(added)),
        "dropped_words": log1p(len(dropped)),
        "added_share": len(pair.added) / max(len(new.content), 1),
        "surplus": min(max(len(pair.added) - len(pair.dropped), 0), 3),
        "translated": pair.translated,
    }


def _novelty(
    term: Term, known: Sequence[Term], vectors: Mapping[str, np.ndarray], scales: Mapping[str, Scale]
) -> float:
    """From 0, if a known term means the same, to 1."""
    said = [other.word for other in known if other.role is not Role.VALUE]
    if not said or term.role is Role.VALUE:
        return 1.0
    cosines = np.array([vectors[word] for word in said]) @ vectors[term.word]
    likeness = float(scales["chinese" if term.chinese else "english"].words(cosines).max())
    if term.chinese:  # Chinese words that share characters mostly share their meaning.
        likeness = max(likeness, sum(char in "".join(said) for char in term.word) / len(term.word))
    return 1 - likeness


def evidence(pair: Alignment, vectors: Mapping[str, np.ndarray], scales: Mapping[str, Scale]) -> dict[str, float]:
    """Named numbers about the pair. `vectors` holds both lines and `texts_to_embed`."""
    scale = scales["chinese" if pair.old.chinese or pair.new.chinese else "english"]
    old, new = vectors[pair.old.text], vectors[pair.new.text]
    found = _wording(pair)
    found["closeness"] = min((float(old @ new) - scale.unrelated_lines) / scale.line_span, 1.3)
    added = [_novelty(term, pair.old.content, vectors, scales) for term in pair.added]
    replacing = [_novelty(term, pair.dropped, vectors, scales) for term in pair.added]
    lost = [_novelty(term, pair.new.content, vectors, scales) for term in pair.dropped]
    # How much more an added word has to do with the new line than with the old.
    pulls = [float(vectors[term.word] @ (new - old)) for term in pair.added if term.role is not Role.VALUE]
    swapped = pair.added and pair.dropped
    phrases = vectors[_phrase(pair.added)] @ vectors[_phrase(pair.dropped)] if swapped else 0.0
    return found | {
        "novelty": log1p(sum(added)),
        "most_novel": max(added, default=0.0),
        "novelty_to_dropped": log1p(sum(replacing)),
        "most_novel_to_dropped": max(replacing, default=0.0),
        "most_lost": max(lost, default=0.0),
        "pull": min(max(pulls, default=0.0) / scale.line_span, 1.0),
        "phrases_alike": float(scale.words(np.array(phrases))),
    }
