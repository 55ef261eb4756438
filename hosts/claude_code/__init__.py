"""Claude Code: its settings."""
