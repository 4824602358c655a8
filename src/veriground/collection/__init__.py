"""Indexing, searching and labelling many photos."""
