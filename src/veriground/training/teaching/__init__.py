"""Adds a user's own words to a trained model."""
