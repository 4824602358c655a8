"""The experiments of the papers that this project follows."""
