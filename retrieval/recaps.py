"""A question about days and nothing else, such as "sum up last week" or "what's on tomorrow?"."""

from collections import Counter
from datetime import date
from math import log

import numpy as np

from ..indexer.chunks import SERIES_BYTES, Chunk
from ..indexer.corpus import Corpus
from ..language.periods import Period
from ..language.records import Act, Standing, State, Voice
from .candidates import speaking_of
from .hits import Hit, order, placed

_MOST_READ = 3000  # chunks


def _is_news(chunk: Chunk) -> bool:
    record = chunk.record
    return record.voice is not Voice.TOOL and record.act is not Act.QUESTION and record.state is State.LIVE


def recap(period: Period, corpus: Corpus, today: date, count: int) -> list[Hit]:
    """Each day in turn gives a line, and within a day each section in turn. Saved chats come after the notes.

    For days to come, the lines that speak of them go first. A plan for a day that is over doesn't say what happened.
    """
    dated = corpus.narrowed(None, *period).some_ids(corpus.size)
    spoken = speaking_of(period, corpus, today)[:_MOST_READ]
    ahead = set(spoken.tolist()) if period.last >= today else set()
    rows = corpus.rows(np.concatenate([dated[:: len(dated) // _MOST_READ + 1], spoken]))
    chunks = [(row, corpus.chunk(row)) for row in rows if row.id in ahead or row.day >= period.first.toordinal()]
    chunks = [(row, chunk) for row, chunk in chunks if _is_news(chunk)]
    chunks.sort(key=lambda pair: (pair[1].record.act is not Act.DECISION, pair[1].path, pair[0].id))

    seen: Counter[object] = Counter()

    def turn(*group: object) -> int:
        seen[group] += 1
        return seen[group] - 1

    def lateness(place: int) -> tuple[bool, bool, int]:
        row, chunk = chunks[place]
        repeats = turn(chunk.path, row.heading) + 3 * turn(row.twin[:SERIES_BYTES])
        return chunk.record.standing is Standing.RAW, row.id not in ahead, repeats

    late = [lateness(place) for place in range(len(chunks))]
    best: dict[bytes, Hit] = {}
    for place in sorted(range(len(chunks)), key=late.__getitem__):
        (row, chunk), (raw, behind, _) = chunks[place], late[place]
        if row.twin not in best:
            day = None if row.id in ahead else min(row.day, period.last.toordinal())
            age = (period.last.toordinal() - row.day) / period.length if day else 0
            logit = -log(1 + turn(day)) - 0.01 * abs(age) - 0.5 * raw - bool(ahead) * behind
            best[row.twin] = placed(row, chunk, "recap", logit)
    return sorted(best.values(), key=order)[:count]
