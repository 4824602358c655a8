"""The modular paper's model: a heat map for each word, learnt from tags on a plain backbone."""
