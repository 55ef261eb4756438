"""Changing notes safely: plans, their checks, the journal and undo."""
