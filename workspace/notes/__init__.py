"""Reading a note: its blocks, entries, front matter, dates and stamps."""
