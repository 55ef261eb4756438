"""Codex: its settings and instructions."""
