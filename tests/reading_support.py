"""Helpers for the tests of indexing and reading."""

import os
import shutil
import sqlite3
from contextlib import closing

from agent_memsearch.api import Memory
from support import TODAY

# Invented notes.
NOTES = {
    "MEMORY.md": "# Memory\n\n## Family\n- Ines has her birthday on 9 June.\n\n## Work\n- Bills go on the 25th.\n",
    "USER.md": "# User\n- Prefers short answers.\n",
    "SOUL.md": "# Soul\nBe calm and exact.\n",
    "memory/2026-03-01.md": "# 2026-03-01\n\n## Garden\n- Planted two quince trees by the fence.\n",
    "memory/2026-03-14.md": "# 2026-03-14\n\n## Releases\n- We decided to deploy on Tuesdays only.\n",
    "memory/2026-03-15.md": (
        "# 2026-03-15\n\n## Kitchen\n- The kettle was descaled with citric acid.\n"
        "- The spare key is under the heron statue. <!-- private -->\n"
    ),
    "memory/private/2026-03-15.md": "- Asked about a salary raise.\n",
    "memory/boats.md": "# Boats\n- The dinghy needs a new rudder.\n",
}
ENTRIES = 10


def opened(root, **settings):
    env = {**os.environ, **{f"MEMSEARCH_{key.upper()}": value for key, value in settings.items()}}
    return Memory(root, today=TODAY, env=env)


def texts(root, question, session="main", **options):
    return [result.text for result in opened(root).search(question, session=session, **options)]


def best(root, question, session="main", **options):
    return opened(root).search(question, session=session, **options)[0]


def append(file, text):
    with file.open("a") as note:
        note.write(text)


def without_index(root, target):
    return shutil.copytree(root, target, ignore=shutil.ignore_patterns("embeddings"))


def stored(root):
    """All that the two indexes hold: chunks, keywords, cached vectors and the ids in Chroma."""
    import chromadb
    from chromadb.config import Settings

    contents = []
    for folder in sorted((root / "memory/embeddings").glob("*/")):
        with closing(sqlite3.connect(f"file:{folder}/index.sqlite3?mode=ro", uri=True)) as db:
            tables = ("* FROM chunks", "* FROM vocabulary", "key, vector FROM vectors", "path, digest FROM files")
            contents += [sorted(db.execute(f"SELECT {table}")) for table in tables]
        in_chroma = []
        if (folder / "chroma").exists():
            # Opening Chroma writes to its files, so a copy is opened.
            copy = shutil.copytree(folder / "chroma", root.parent / "chroma-copy")
            with closing(chromadb.PersistentClient(copy, Settings(anonymized_telemetry=False))) as client:
                in_chroma = [key for found in client.list_collections() for key in found.get(include=[])["ids"]]
            shutil.rmtree(copy)
        assert sorted(in_chroma) == [key.hex() for key, _ in contents[-2]]
    return contents
