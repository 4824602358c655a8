"""Trains the parts that serve the open vocabulary, on top of a model's other parts."""
