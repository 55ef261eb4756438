"""Plumbing for text and JSON files. Nothing here knows what a note is."""
