"""Typer commands that parse, call and print."""
