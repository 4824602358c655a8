"""Resumable work over many images."""
