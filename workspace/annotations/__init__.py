"""What is known about entries, by their ids: links, cues and copies. No note is edited for any of it."""
