"""Reads set phrases whose words do not mean things: "in the air", "cut in half"."""

from dataclasses import replace

from veriground.language import lexicon, words
from veriground.language.counts import DISTANCES
from veriground.language.tokens import (
    Found,
    Reader,
    Token,
    dropped,
    ends_there,
    has_no_object,
    kind_named,
    of_the_last_noun,
    read_as,
    rewrite_all,
    spanning,
    tagged,
    unread,
    unread_link,
    untyped,
)

_FEW = "(?:an?|one|two|three|some|a few)"


def _looking(found: Found) -> list[Token] | None:
    """ "A sad looking dog" does no looking."""
    adjective = lexicon.classes(found.match[1])[:1] == "a" or found.match[1].endswith("est")
    described = adjective and found.match[1] not in words.SHADES
    opens = not found.before or found.before[-1].word in words.DETERMINERS
    return read_as(r"\1")(found) if described and opens and not ends_there(found) else None


def _worn(found: Found) -> list[Token] | None:
    """The "on" of "with a hat on looking down" belongs to the hat."""
    worn = found.before and kind_named(found.before[-1]) == "clothing"
    had = not {"with", "has", "having"}.isdisjoint(token.word for token in found.before)
    return [] if worn and had and lexicon.classes(found.following)[:1] != "n" else None


def _striped(found: Found) -> list[Token] | None:
    """ "A stripped shirt" is a misspelling that happens to be a word."""
    return read_as("striped")(found) if kind_named(found.after[0]) == "clothing" else None


def _clothing(found: Found) -> list[Token]:
    """The "wear" of "formal wear" is no verb."""
    sort, wear = found.inside
    return [sort, replace(wear, word="clothes")]


def _described_side(found: Found) -> list[Token] | None:
    """The "back" of "a chair with a red back" is no position, but some of the chair."""
    article, *said, side = found.inside
    if not (all(lexicon.describes(each.word) for each in said) and ends_there(found)):
        return None
    return [article, *said, replace(side, word="body")]


def _named_sign(found: Found) -> list[Token]:
    """The "no" of "a no parking sign" denies nothing."""
    name = f"{found.match[1]} sign"
    return [replace(found.token, word=name, noun=name, kind="thing", plural=bool(found.match[2]))]


def _whose(found: Found) -> list[Token]:
    """ "A car whose door is open" is a car with a door that is open."""
    whose, *owned, verb = found.inside
    return [replace(whose, word="with"), *owned, untyped("that", verb.span[0]), verb]


def _empty_handed(found: Found) -> list[Token]:
    first, nothing, *_, hands = found.inside
    return [replace(first, word="holding"), spanning(found.phrase, nothing, hands, "nothing")]


def _in_cloth(found: Found) -> list[Token] | None:
    """Someone "in plaid" wears clothes that are, as someone "in red" does."""
    if not (ends_there(found) and found.follows_person):
        return None
    word = {"stripes": "striped", "polka dots": "polka dot"}.get(found.match[0], found.match[0])
    return [
        replace(found.token, word=word, tag="modifier"),
        untyped("clothes", found.token.span[1]),
    ]


def _in_pieces(found: Found) -> list[Token] | None:
    state = found.match[1] if found.match[1] in ("broken", "torn", "folded") else "sliced"
    return tagged("predicate", state)(found)


def _together(found: Found) -> list[Token] | None:
    """It adds nothing after a noun, as it does in "stand together" and "hands together"."""
    is_verb = lexicon.classes(found.previous)[:1] == "v"
    return None if is_verb or kind_named(found.before[-1]) in ("", "body") else []


def _filled(found: Found) -> list[Token]:
    full, of = found.inside
    return [replace(full, word="filled"), replace(of, word="with")]


def _signalling(found: Found) -> list[Token] | None:
    """A light that shows green is green."""
    return read_as("is")(found) if found.previous in ("light", "signal") else None


def _its_support(found: Found) -> list[Token] | None:
    """The plate that "it is on" is not turned on."""
    return unread(found) if kind_named(found.before[-1]) and found.before[2:] else None


def _inverted(found: Found) -> list[Token] | None:
    """ "On the table sits a vase" is about the vase."""
    opening = [token.word for token in found.before[:2]]
    placed = opening[0] in words.RELATIONS or " ".join(opening) in words.RELATIONS
    return read_as("is")(found) if placed and kind_named(found.before[-1]) else None


def _switched(found: Found) -> list[Token]:
    first, joint, second = found.inside
    on, off = (
        replace(each, word=f"turned {each.word}", tag="predicate") for each in (first, second)
    )
    return [on, joint, off]


_RULES: tuple[tuple[str, Reader], ...] = (
    ("(?<=[a-z] )(?:on or off|off or on)$", _switched),
    ("(?:dressed )?(?:from )?head to (?:toe|foot) in", read_as("dressed in")),
    ("(?:with|wearing) nothing on (?:his|her|their) feet", tagged("predicate", "barefoot")),
    ("in (?:full )?(?:bloom|blossom|flower)$", tagged("predicate", "blooming")),
    ("dressed for (?:the )?[a-z]+$", unread),
    ("(?<=[a-z] )(?:that )?(?:it|he|she|they) (?:is|are) (?:[a-z]+ing )?(?:on|in)$", _its_support),
    (
        "(?:(?:(?<=are )|(?<=have ))(?:all )?(?:of )?|of )(?:the same|different) "
        "(?:breed|colou?r|size|kind|type|shape|height|species)s?$",
        unread,
    ),
    ("(?<=[a-z] )whose(?: [a-z]+){1,3}? (?:is|are)", _whose),
    (
        "(?:(?<= in )|(?<=wearing ))"
        "(?:plaid|tartan|camouflage|camo|denim|leather|stripes|polka dots|flannel|tweed|lace)",
        _in_cloth,
    ),
    (
        f"with {_FEW} (?:big )?bites? (?:missing|gone|(?:taken )?(?:out(?: of it)?|from it)|taken)",
        tagged("predicate", "bitten"),
    ),
    (
        f"(?:with (?:{_FEW} )?(slice|piece)s? (?:missing|gone|removed|taken(?: out)?(?: of it)?)"
        f"|(?:with (?:{_FEW} )?missing|missing {_FEW}) (slice|piece)s?)$",
        tagged("predicate", r"with a \1\2 missing"),
    ),
    ("(?:(?<=flying )|(?<=flies ))(?:low|high)(?! (?:above|up|in) )", unread),
    ("with nothing in (?:his|her|their) hands?", _empty_handed),
    (
        "(cut|sliced|chopped|split|divided|broken|torn|folded)(?: up)? in(?:to)? (?:half|two"
        "|(?:[a-z]+ )?(?:halves|thirds|quarters|pieces|slices|squares|triangles|wedges|cubes))",
        _in_pieces,
    ),
    ("(curled up) in(?:to)? a ball", tagged("predicate", r"\1")),
    (
        "(?<=[a-z] )set for (?:an? )?(?:breakfast|lunch|dinner|tea|meal|one|two|three|four|six)",
        tagged("predicate"),
    ),
    (
        "(?:(?:holding|shaking) hands|side by side|hand in hand|arm in arm|face to face"
        "|back to back|on all fours|on horseback|on fire|on foot"
        "|in a (?:row|line|queue|circle)|in line|on display"
        "|(?:for|on) sale|in formation|in the shade|face (?:down|up)"
        "|on (?:its|his|her|their) (?:hind|back) legs"
        "|(?:in|out of) focus|in profile|from (?:behind|above|below|the (?:side|front|back)))"
        "(?! (?:an?|the) )",
        tagged("predicate"),
    ),
    ("on(?= [a-z]+ing(?: |$))", _worn),
    ("([a-z]+)haired", read_as(r"\1-haired")),
    ("strip(?:ped|e)(?= [a-z])", _striped),
    ("(?:is|are) (?:a )?part of", read_as("is part of")),
    ("with (?:an? |its |one )?missing", read_as("with missing")),
    ("(?:(?<=with )|(?<=and ))an?(?: [a-z]+){1,2} (?:back|front|bottom|rear)", _described_side),
    ("(?:nothing|no one|nobody) but", read_as("only")),
    (
        "zebra crossing|pedestrian crossing",
        lambda found: read_as("crosswalk")(found) if has_no_object(found) else None,
    ),
    (
        "(?<=[a-z] )in (?:progress|action|full swing)|(?<=[a-z] )on camera",
        dropped,
    ),
    (
        "(?<=[a-z] )(?:out of stock|in shadow|at half mast|at (?:(?:high|full) )?speed|at work)",
        tagged("predicate"),
    ),
    (
        "(?<=[a-z] )(?:under (?:construction|repair|renovation|sail)|at anchor|in leaf)",
        of_the_last_noun,
    ),
    ("(?<=[a-z] )in tears$", tagged("predicate", "crying")),
    ("(?<=[a-z] )in tatters$", tagged("predicate", "torn")),
    ("(?:(?<=house )|(?<=building )|(?<=castle ))in ruins$", tagged("predicate", "ruined")),
    ("from (?:underneath|beneath)$", tagged("predicate", "from below")),
    ("(?:seen|viewed) head on", tagged("predicate", "from the front")),
    ("(?:seen|viewed) side on", tagged("predicate", "from the side")),
    ("viewed(?= from |$| #)", dropped),
    ("(?:decked|kitted) out in", read_as("dressed in")),
    ("from the rear$", tagged("predicate", "from behind")),
    ("from afar$", tagged("predicate", "from a distance")),
    ("(?<=[a-z] )(?<!the )(?:far|way)(?= (?:above|below|beneath|under|behind|ahead) )", unread),
    ("(?:free|clear|devoid|bare|empty) (?:of|from)(?= (?!an? |the )[a-z])", read_as("without")),
    ("(?:(?:and|with) )?nothing else$|(?:that |which )?(?:i|we) [a-z]+$", unread),
    ("(?:cleared|emptied|stripped) of", read_as("without")),
    ("out of reach", tagged("predicate")),
    ("(?:show|display)(?:s|ing)(?= (?:red|green|yellow|amber)$)", _signalling),
    ("its self", read_as("itself")),
    ("(?:(?<=wet )|(?<=soaked ))from (?:the )?rain", unread),
    ("(?:showing|displaying) [0-9]{1,2} : [0-9]{2}", unread),
    (
        "(?:(?<=^a )|(?<= a )|(?<=the ))(no [a-z]+(?: [a-z]+)?) sign(s)?",
        _named_sign,
    ),
    (
        "(non? [a-z]+ing|no entry|no u turn|do not [a-z]+|for sale|"
        "wet floor|one way|keep [a-z]+) sign(s)?",
        _named_sign,
    ),
    (
        "(?:all )?by (?:it|him|her)self|on (?:its|his|her) own|(?<=[a-z] )(?:all )?alone",
        tagged("predicate", "alone"),
    ),
    ("(?:is |are )?not (?:shown|showing|visible|seen)$", read_as("missing")),
    ("as well as", read_as("and")),
    ("as well$", dropped),
    (f"(?:[0-9.]+|a few) {DISTANCES}(?: away)? from", unread_link),
    ("^(?:me|myself)(?= [a-z])|^i(?= (?:am|was) )", read_as("person")),
    ("^us(?= (?:at|in|on|with|by|[a-z]+ing)(?: |$))", read_as("people")),
    ("(?:(?<=^a )|^)selfie(?= (?:with|wearing) )", read_as("person")),
    ("^(?:him|he)$", read_as("man")),
    ("^(?:her|she)$", read_as("woman")),
    ("(?:clearly )?visible", read_as("seen")),
    ("mirror image", read_as("reflection")),
    ("(?:formal|casual|tennis|sports|swim|winter|beach|evening|ski) wear", _clothing),
    ("in mid ([a-z]+)|(?<=[a-z] )mid ([a-z]+)$", tagged("predicate", r"in a \1\2")),
    ("in which", read_as("where")),
    ("(?<=[a-z] )together$", _together),
    ("([a-z]+) looking(?= [a-z])", _looking),
    ("well dressed", tagged("modifier", alone=False)),
    ("each other|one another", read_as("each other")),
    (
        "(?<=man )of colou?r|(?<=men )of colou?r|(?<=person )of colou?r|(?<=people )of colou?r",
        tagged("predicate"),
    ),
    (
        "(?:half|barely|partly|partially) (?:empty|full|open|eaten|hidden|cloudy|[a-z]+ed)",
        tagged("modifier", alone=False),
    ),
    ("(?<=[a-z,] )full of(?= [a-z])", _filled),
    ("(?:dimly|poorly|badly|barely) lit", tagged("modifier", "dimly lit", alone=False)),
    ("brightly lit", tagged("modifier", alone=False)),
    ("(?<=[a-z] )(?<!ing )in front of the camera", dropped),
    ("(?<=[a-z] )(?:sits?|stands?|lies?|rests?|hangs?)(?= (?:an?|two|three) )", _inverted),
    ("(?<=sun )setting", tagged("predicate", alone=False)),
)


def mark(phrase: str, tokens: list[Token]) -> list[Token]:
    """Make one token of each set phrase."""
    return rewrite_all(phrase, tokens, _RULES)
