"""Gemini CLI: its settings."""
