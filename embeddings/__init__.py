"""Text to vectors and scores: encoders, the reranker, duplicate verdicts. Knows no files."""
