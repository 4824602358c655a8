"""Training the modules. Needs the `train` extra."""
