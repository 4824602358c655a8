"""Reads what is said of how a thing lies in the frame: "cut off", "at the edge of the picture"."""

from collections.abc import Callable
from dataclasses import replace

from veriground.language.tokens import Found, Token, kind_named, rewrite_all

CUT_OFF, PARTLY_VISIBLE, IN_FULL_VIEW = "cut off", "partly visible", "in full view"
AT_THE_EDGE, IN_A_CORNER, FILLING_THE_FRAME = "at the edge", "in a corner", "filling the frame"

_FRAME = "(?:(?:the|this) )?(?:picture|photo|photograph|pic|image|frame|shot)"
_EDGE = "(?:the )?(?:very )?(?:edge|border|side)"
_PARTLY = "(?:half(?: ?way)?|partly|partially|barely|slightly|hardly)"
_CAN_SEE = "(?:(?:that|which|where|whom?) )?(?:you|we|i|u)"
_NEAR = "(?:(?:closest|closer|nearest|close|next) to|near|nearest|closest)"
_ENDS = "(?= #|$| [,.]| (?:next|with) )"
_NO_OBJECT = "(?! (?:of|an?|the|his|her|its|their) )"


def _attribute(word: str) -> Callable[[Found], list[Token] | None]:
    def read(found: Found) -> list[Token] | None:
        names = bool(found.after) and bool(kind_named(found.after[0]))
        opens = not any(map(kind_named, found.before))
        if word == CUT_OFF and names and kind_named(found.after[0]) == "clothing":
            return [replace(found.token, word="cutoff", tag="modifier")]  # "cut off jeans"
        return [replace(found.token, word=word, tag="modifier" if names and opens else "predicate")]

    return read


def _after_a_noun(read: Callable[[Found], list[Token]]) -> Callable[[Found], list[Token] | None]:
    return lambda found: read(found) if found.before else None


_RULES: tuple[tuple[str, Callable[[Found], list[Token] | None]], ...] = (
    (
        f"(?:(?:{_PARTLY}|mostly|almost) )?(?:"
        f"(?:cut (?:off|out)|cutoff|cropped(?: out| off)?) (?:(?:of|by|at|in|on|from) )?"
        f"(?:{_EDGE} of )?{_FRAME}|cut ?off(?: screen| (?:by|at|on) {_EDGE})?{_NO_OBJECT}"
        f"|(?:out|off)(?: of)? {_FRAME})|{_PARTLY} in {_FRAME}",
        _attribute(CUT_OFF),
    ),
    (
        f"{_PARTLY} (?:visible|seen|shown|showing|in view)|partial(?: view(?: of)?)?"
        f"|{_CAN_SEE} can (?:barely|hardly) see$|(?:least|less) visible",
        _attribute(PARTLY_VISIBLE),
    ),
    (
        "(?:fully|completely|entirely|most|more) (?:visible|seen|shown|showing|in view)"
        f"|in (?:full|fuller|plain) view|(?:fully|completely) in {_FRAME}",
        _attribute(IN_FULL_VIEW),
    ),
    (
        "(?:fill(?:s|ing)|tak(?:es|ing) up|occup(?:ies|ying))"
        f" (?:(?:most|much|(?:almost |nearly )?all) of )?(?:the (?:whole|entire) )?{_FRAME}$",
        _attribute(FILLING_THE_FRAME),
    ),
    # With an article and no more, an edge or a corner may be a table's or a room's.
    (
        f"(?:at|on|by|{_NEAR}) (?:{_EDGE} of {_FRAME}|edge{_ENDS})|{_NEAR} the edge{_ENDS}",
        _attribute(AT_THE_EDGE),
    ),
    (f"(?:in|at) (?:(?:the |a )?corner of {_FRAME}|corner(?! of ))", _attribute(IN_A_CORNER)),
    (
        f"(?<=[a-z] )(?<!not )in (?:picture|photo|pic|frame|view)$|{_CAN_SEE} can see$",
        _after_a_noun(lambda found: []),
    ),
    (
        f"(?<=[a-z] )(?<! but ){_CAN_SEE} (?:cant|can't|cannot|can not|dont|don't) see"
        "(?: [a-z']+)*",
        _after_a_noun(lambda found: [replace(found.token, tag="unread")]),
    ),
    (
        f"{_CAN_SEE} can (?:only |just )?see",
        _after_a_noun(lambda found: [replace(found.token, word="with")]),
    ),
)


def mark(phrase: str, tokens: list[Token]) -> list[Token]:
    """Make one token of each such expression."""
    return rewrite_all(phrase, tokens, _RULES)
