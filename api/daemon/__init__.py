"""The background process that keeps models and indexes warm. `api/client.py` starts it and talks to it."""
