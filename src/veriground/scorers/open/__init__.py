"""Scorers that take any word, by comparing it with its rivals in SigLIP 2's embeddings."""
