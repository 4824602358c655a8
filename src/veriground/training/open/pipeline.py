"""The open vocabulary's three parts in turn, from a sample of the training photos."""
