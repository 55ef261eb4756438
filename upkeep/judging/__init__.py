"""The one judge of whether a line repeats or changes another. Every writer asks here."""
