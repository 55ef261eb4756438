"""Fitting and ablating the ranking networks. benchmarks/fit.py is the command."""
