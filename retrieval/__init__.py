"""A question to ranked, cited passages, and those to a context block."""
