"""From published data sets to training examples."""
