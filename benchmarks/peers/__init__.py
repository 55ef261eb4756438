"""The systems that the benchmarks compare, each behind a driver that runs in its own environment."""
