"""Fetching, exporting, caching and running the frozen networks."""
