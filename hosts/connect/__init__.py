"""`connect`, and the editing of any host's own files."""
