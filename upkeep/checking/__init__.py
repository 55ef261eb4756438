"""Reports on memory that write nothing: the audit and the heartbeat."""
