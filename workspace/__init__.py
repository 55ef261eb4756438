"""What memory is: layout, layers, sessions, Markdown entries, settings, secrets, safe edits and undo."""
