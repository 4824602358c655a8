"""Entity, attribute, colour and relation: each judges its own kind of word."""
