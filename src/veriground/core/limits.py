"""Limits on input, enforced before anything is decoded."""

MAX_PIXELS = 200_000_000
MAX_IMAGE_BYTES = 1_000_000_000
MAX_PHRASE_CHARACTERS = 1_000
MAX_ROW_CHARACTERS = 1_000_000
