"""What the hooks of every host share."""
