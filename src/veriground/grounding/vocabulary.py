"""The words that a model was trained or taught on."""

from veriground.grounding.grounder import Grounder, engine_of


def list_words(grounder: Grounder) -> dict[str, list[str]]:
    """The words that it was trained or taught on, under their headings.

    They are all that `fast=True` can check. By default any word is checked.
    """
    return engine_of(grounder).vocabulary()
