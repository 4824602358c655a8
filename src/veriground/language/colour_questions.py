"""Turns "what colour is the car?" into the car, and notes that its colour is asked for."""

import re
from dataclasses import replace

from veriground.language import words
from veriground.language.query import Term
from veriground.language.tokens import Token, untyped

_ASKED = re.compile(
    "(?:(?:please |(?:can|could) you )?tell me )?(?:what|which) (?:(?:is|are) the )?colou?rs? "
)
_BE = ("is", "are", "was", "were")


def strip(tokens: list[Token]) -> tuple[list[Token], Term | None]:
    """The words for the thing, and the word "colour" if the phrase is such a question."""
    said = [token for token in tokens if token.word != "?"]
    match = _ASKED.match(" ".join(token.word for token in said))
    if not match:
        return tokens, None
    end = match[0].count(" ")
    colour, thing = said[end - 1], said[end:]
    which = untyped("which", colour.span[0])
    if thing[0].word in _BE and thing[-1].word == "wearing" and not thing[4:]:
        thing = [which, untyped("clothes", colour.span[1]), *thing]
    elif thing[0].word in (*_BE, "of"):
        thing = thing[1:]
    elif thing[-1].word in _BE:  # "tell me what colour the dog is"
        thing = thing[:-1]
    elif thing[0].word not in words.DETERMINERS:  # "what colour shirt is he wearing"
        thing = [which, *thing]
    return (thing, replace(colour, word="colour").term()) if thing else (tokens, None)
