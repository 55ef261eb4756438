"""What is written or removed on request: init, remember, log, forget and dedup."""
