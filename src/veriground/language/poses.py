"""Reads how a body is held: "with its mouth open", "arms crossed", "her back to the camera"."""

from dataclasses import replace

from veriground.language import lexicon, words
from veriground.language.tokens import (
    Found,
    Reader,
    Token,
    has_no_object,
    read_as,
    rewrite_all,
    tagged,
    unread,
)

_OWN = "(?:his|her|its|their|whose|the|both|an?|one)"
_BODY = (
    "(?:mouths?|eyes?|arms?|legs?|hands?|heads?|wings?|tongues?|ears?|tails?|trunks?|beaks?|paws?"
    "|feet|foot|knees?|fingers?|thumbs?|hair|back|fists?)"
)
_POSED = "open|closed|shut|crossed|folded|raised|outstretched|spread|lowered|extended|clasped"
_POSE = (
    f"(?:wide |half )?(?:{_POSED}|bent|tilted|bowed|turned|(?:tied|pulled) (?:back|up)"
    "|(?:(?:sticking|hanging) )?out (?:of )?(?:the|a) (?:car |truck |bus |train )?window"
    "|tucked (?:under|in)(?: (?:it|him|her))?(?=$| and )"
    "|in (?:an? )?(?:bun|ponytail|braid|pigtail)s?"
    "|(?:sticking|hanging|stretched) out|up|down|out|in the air"
    "|(?:on|in) (?:(?:his|her|their) )?(?:hips?|pockets?))"
)
_DEPTHS = "(?:ankle|knee|thigh|hip|waist|belly|chest|shoulder|neck)"
_POSING = "stick(?:s|ing)?|giv(?:es?|ing)"
"""To stick one's tongue out is no more than to have it out."""


def _pose(found: Found) -> list[Token] | None:
    body, pose = found.match["body"], found.match["pose"]
    introduced = not found.match[0].startswith(body)
    if not found.before and found.inside[0].word in words.POSSESSIVES:
        return None  # "Its mouth open" asks for the mouth.
    if pose in ("up", "down", "out") and not (
        has_no_object(found) and (introduced or body[-1] == "s")
    ):
        return None  # "heads down the hill"
    return [replace(found.token, word=f"with {body} {pose}", tag="predicate")]


def _from_behind(found: Found) -> list[Token] | None:
    """Whoever is "looking back towards the camera" is not seen from behind."""
    acts = lexicon.classes(found.previous)[:1] == "v" or found.previous.endswith("ing")
    directed = acts and found.inside[0].word == "back"
    return None if directed else tagged("predicate", "seen from behind", alone=False)(found)


def _empty_mouthed(found: Found) -> list[Token]:
    """Some box is always near enough to pass for a thing, so the whole pose is judged."""
    had = replace(found.token, word=f"with something in {found.match[1]}", tag="predicate")
    return [replace(had, negated=True)]


_RULES: tuple[tuple[str, Reader], ...] = (
    ("with nothing in ((?:its|his|her) (?:mouth|beak))", _empty_mouthed),
    (f"with (?:{_OWN}|#) feet off the ground", tagged("predicate", "in the air")),
    ("with one knee on the (?:ground|floor)", tagged("predicate", "kneeling")),
    ("with a shaved head(?! and )", tagged("predicate")),
    (f"(?:{_DEPTHS} deep|up to (?:his|her|its|their) {_DEPTHS}s?)(?= in )", unread),
    (
        "(?:with|has|have) (?:his|her|their|its) backs? (?:turned )?(?:to|towards?|on)"
        "(?= (?:an?|the) (?!camera))",
        read_as("facing away from"),
    ),
    (
        "(?:(?:with|has|have) )?(?:(?:his|her|their|its|the) )?backs? "
        "(?:(?:turned )?(?:to|towards?) (?:us|you|(?:the )?camera)|turned(?! (?:to|towards?|on) ))",
        _from_behind,
    ),
    (
        f"(?:(?:with|has|have|wearing|{_POSING}) )?(?:{_OWN} )*(?P<body>{_BODY}) "
        f"(?:is |are )?(?P<pose>{_POSE})",
        _pose,
    ),
    (f"stick(?:s|ing) (?P<pose>out) {_OWN} (?P<body>tongue)", _pose),
    (f"with (?:{_OWN} )?(?P<pose>{_POSED}) (?P<body>{_BODY})", _pose),
)


def mark(phrase: str, tokens: list[Token]) -> list[Token]:
    """Make one token of each pose."""
    return rewrite_all(phrase, tokens, _RULES)
