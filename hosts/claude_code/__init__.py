"""Claude Code: its settings, and the hooks that it calls."""
