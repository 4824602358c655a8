"""The two papers' own recipes. Only the model registry and the command line reach them."""
