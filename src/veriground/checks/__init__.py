"""Checks what somebody else says of a photo: a long caption, or a data set's labels."""
