"""Boxes, results, errors and limits: what every other package shares."""
