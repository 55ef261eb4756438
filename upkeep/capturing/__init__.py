"""From chat transcripts to memory: the hourly capture, and the flush before a context window is compacted."""
