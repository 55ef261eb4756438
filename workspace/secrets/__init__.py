"""Finding and masking credentials. Other packages use masking.py alone."""
