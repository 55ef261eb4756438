"""`doctor`: what it checks, and what it reports."""
