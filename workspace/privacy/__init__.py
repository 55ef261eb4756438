"""Who may see what: sessions, groups, layers and private marks."""
