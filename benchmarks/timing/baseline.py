"""The plain design, with every default left alone: chromadb plus sentence-transformers.

python baseline.py MODEL STORE index WORKSPACE
python baseline.py MODEL STORE query TEXT
"""

import sys
from pathlib import Path

import chromadb
from sentence_transformers import SentenceTransformer

BATCH = 2000

name, store, action, argument = sys.argv[1:]
model = SentenceTransformer(name)
client = chromadb.PersistentClient(store, chromadb.Settings(anonymized_telemetry=False))
collection = client.get_or_create_collection("notes", embedding_function=None)

if action == "index":
    entries: list[str] = []
    for file in sorted(Path(argument).glob("memory/*.md")):
        heading = ""
        for line in file.read_text("utf-8").split("\n"):
            if line.startswith("## "):
                heading = line[3:]
            elif line.startswith("- "):
                entries.append(f"{heading}\n{line[2:]}")
    for start in range(0, len(entries), BATCH):
        texts = entries[start : start + BATCH]
        collection.add([str(start + place) for place in range(len(texts))], model.encode(texts), documents=texts)
    print(len(entries))
else:
    print(collection.query(model.encode([argument]), n_results=10)["documents"])
