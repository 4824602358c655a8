"""When a phrase is true in a clip, and where each caption belongs."""
