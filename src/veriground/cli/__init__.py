"""The command line: arguments in, text and pictures out."""
