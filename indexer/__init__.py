"""Files to a searchable store: chunks, Chroma, the keyword index, incremental sync."""
