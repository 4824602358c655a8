"""A frame to a Scene."""
