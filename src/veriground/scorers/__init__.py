"""One scorer a file: each judges its own kind of claim."""
