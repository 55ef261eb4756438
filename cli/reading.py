"""The commands that read memory."""
