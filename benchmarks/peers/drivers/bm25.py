"""BM25 alone: a line each in SQLite FTS5, with this project's stems and Chinese pairs, and the note's date in words."""

import sqlite3
from pathlib import Path

from protocol import Search, cite, notes_in, serve
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from agent_memsearch.language.keywords import terms_of
from agent_memsearch.workspace.notes.dates import find_dates

STOP_TERMS = set(terms_of(" ".join(ENGLISH_STOP_WORDS)))


def index(workspace: Path, store: Path, model: str) -> Search:
    db = sqlite3.connect(":memory:")
    db.execute("""CREATE VIRTUAL TABLE lines USING fts5
        (terms, path UNINDEXED, line UNINDEXED, tokenize="ascii tokenchars '_'")""")
    for path, lines in notes_in(workspace):
        dates = " ".join(f"{found.day.day} {found.day:%B %Y}" for found in find_dates(Path(path).stem))
        rows = [(" ".join(terms_of(f"{text} {dates}")), path, n) for n, text in enumerate(lines, 1) if terms_of(text)]
        db.executemany("INSERT INTO lines VALUES (?, ?, ?)", rows)

    def search(question: str, k: int) -> list[dict]:
        terms = [term for term in dict.fromkeys(terms_of(question)) if term not in STOP_TERMS]
        any_term = " OR ".join(f'"{term}"' for term in terms or [""])
        found = db.execute("SELECT path, line FROM lines WHERE lines MATCH ? ORDER BY rank LIMIT ?", (any_term, k))
        return [cite(path, line, line) for path, line in found]

    return search


serve(index)
