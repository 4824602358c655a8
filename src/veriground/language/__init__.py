"""A phrase to a Query."""
