"""What kind of statement a line is, and which section takes that kind."""
