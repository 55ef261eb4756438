"""Projects and open items, as notes and active_projects.json state them."""
