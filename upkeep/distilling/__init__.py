"""Distilling notes into the files that an agent always loads: consolidation, compression and their review."""
