"""The background process that keeps models and indexes warm. `client.py` starts it and talks to it."""
