"""Background jobs: running, scheduling and reporting them, for one agent or a fleet."""
