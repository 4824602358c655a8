"""Leaves unchecked what captions carry besides the description: credits and stock-photo tags."""

from veriground.language.tokens import (
    Found,
    Reader,
    Token,
    rewrite_all,
    unread,
    unread_part,
    untyped,
)

_TAGS = (
    "copy space|selective focus|shallow depth of field|bokeh|royalty free|stock (?:photo|image)"
    "|[48]k|hd|uhd|high res(?:olution)?|(?:highly|ultra) detailed|(?:photo ?)?realistic"
    "|(?:best|high) quality|masterpiece|award winning|trending on [a-z]+"
)
_AGENCIES = "reuters|afp|ap photo|getty images|shutterstock|alamy|unsplash|flickr"


def _with_its_mark(found: Found) -> list[Token] | None:
    """The comma before it goes too, so that what is left is no list."""
    if not found.before:
        return None
    has_mark = found.inside[0].word in (",", ".", ";")
    return unread_part(found, found.inside[1:] if has_mark else found.inside)


def _backdrop(found: Found) -> list[Token]:
    """ "Isolated on white" is on a white background."""
    *_, on, colour = (token for token in found.inside if token.word not in ("a", "background"))
    return [on, colour, untyped("background", found.token.span[1])]


_RULES: tuple[tuple[str, Reader], ...] = (
    (f"[,.;] (?:{_TAGS})(?=$| [,.;])|(?:with )?copy space$", _with_its_mark),
    (
        "[,.;] (?:(?:photo|photograph|image) (?:by|courtesy of|credit|:)|(?:credit|source) :)"
        "(?: [^ ]+){1,5}$",
        _with_its_mark,
    ),
    (f"(?:[,.;] )?(?:{_AGENCIES})(?: [.])?$", _with_its_mark),
    (
        "isolated (?:on|over|against) (?:a )?(?:white|black|gr[ae]y)(?: background|$|(?= [,.]))",
        _backdrop,
    ),
    ("^(?:an? )?(?:full length|mid ?section|low section|waist up|head ?shot) of(?= [a-z])", unread),
)


def mark(phrase: str, tokens: list[Token]) -> list[Token]:
    """Tag each as unread."""
    return rewrite_all(phrase, tokens, _RULES)
