"""Tells which thing a noun of several senses names: a red jumper is worn, and a pitcher of water
is a jug."""

from dataclasses import replace
from itertools import takewhile

from veriground.language import lexicon, words
from veriground.language.tokens import (
    FUNCTION_WORDS,
    Found,
    Reader,
    Token,
    ends_there,
    has_no_object,
    kind_named,
    read_as,
    rewrite_all,
    tagged,
    unread,
)

_TABLEWARE = frozenset(
    "beer bottle bowl cup dish fork juice knife napkin pitcher plate silverware spoon wine".split()
)
_TOASTING = ("raising", "raise", "clinking", "clink")
_WORN_AS = {
    "boxers": "boxer shorts",
    "button down": "button-down shirt",
    "button up": "button-up shirt",
    "crew neck": "crew neck top",
    "flats": "flat shoes",
    "fleece": "fleece jacket",
    "halter": "halter top",
    "joggers": "jogging pants",
    "khakis": "khaki pants",
    "leathers": "leather suit",
    "long sleeves": "long-sleeved top",
    "one piece": "one-piece swimsuit",
    "pads": "protective pads",
    "puffer": "puffer jacket",
    "short sleeves": "short-sleeved top",
    "stilettos": "stiletto heels",
    "sweats": "sweatpants",
    "two piece": "two-piece swimsuit",
    "v neck": "v-neck top",
    "wellies": "rubber boots",
    **{each: each for each in "breeches briefs cleats dungarees scrubs waders".split()},
}
"""What each of these is if a person is in it."""


def _gift(found: Found) -> list[Token] | None:
    return read_as(r"gift\1")(found) if has_no_object(found) else None


def _garment(found: Found) -> list[Token] | None:
    """A jumper that someone is in is no athlete."""
    said = [token.word for token in found.before[-4:]]
    worn = not {"in", "wearing", "wears"}.isdisjoint(said) or found.previous in words.SHADES
    return read_as(r"sweater\1")(found) if worn else None


def _when_worn(found: Found) -> list[Token] | None:
    said = takewhile(_qualifies, reversed(found.before))
    lead = next((token.word for token in reversed(found.before) if not _qualifies(token)), "")
    only_clothes = {*map(kind_named, said)} <= {"", "clothing", "thing"}
    worn = lead in ("in", "wearing", "wears") and only_clothes and found.follows_person
    if not (worn and ends_there(found)):
        return None
    noun = _WORN_AS[found.match[0]]
    return [replace(found.token, word=noun, noun=noun, kind="clothing")]


def _qualifies(token: Token) -> bool:
    joins = token.word in (*words.DETERMINERS, "and")
    return joins or not (token.word in FUNCTION_WORDS or token.word in words.RELATIONS)


def _named_after(found: Found) -> list[Token]:
    """A farmer's market needs no farmer in the picture."""
    *_, last = found.inside
    noun, plural = lexicon.noun_form(last.word) or (last.word, False)
    name = f"{found.match[1]}'s {noun}"
    return [replace(found.token, word=name, noun=name, plural=plural, kind=lexicon.kind(noun))]


def _to_drink_from(found: Found) -> list[Token] | None:
    """Glasses of wine, and those among plates or bottles, are not worn."""
    forms = (lexicon.noun_form(token.word) for token in (*found.before, *found.after))
    others = [form[0] for form in forms if form]
    laid = not _TABLEWARE.isdisjoint(others) and not found.follows_person
    named = kind_named(found.before[-1]) if found.before else ""  # "wine glasses", "eye glasses"
    raised = any(token.word in _TOASTING for token in found.before[-2:])
    is_drunk_from = raised or found.previous in ("empty", "full")
    if found.following == "of" or is_drunk_from or (laid and not named):
        return [replace(found.token, noun="glass", plural=True, kind="thing")]
    return None


def _poured(found: Found) -> list[Token] | None:
    pours = any(token.word.startswith("pour") for token in found.before)
    return read_as("jug")(found) if pours else None


def _of_a_golf_course(found: Found) -> list[Token]:
    return [replace(found.token, word="putting green", noun="putting green", kind="place")]


def _telephone(found: Found) -> list[Token] | None:
    return read_as(r"phone\1")(found) if ends_there(found) else None


def _classifying(found: Found) -> list[Token] | None:
    """ "A men's room" and "kids shoes" need no owner in the picture, as "kids' hands" do."""
    if kind_named(found.after[0]) not in ("thing", "clothing", "place"):
        return None
    form = lexicon.verb_form(found.following)
    if form and found.match[0] in ("kids", "ladies"):
        return None  # "kids ride bikes"
    return unread(found)


def _human_figure(found: Found) -> list[Token] | None:
    """Unlike "a figure skater"."""
    return read_as("people" if found.match[1] else "person")(found) if ends_there(found) else None


def _around(found: Found) -> list[Token] | None:
    return None if found.previous in (*words.COPULAS, *words.ARTICLES) else read_as("around")(found)


_RULES: tuple[tuple[str, Reader], ...] = (
    (
        "(?:(?<=^a )|(?<= a )|(?<=ing )|(?<=ed )|(?<=mas )|(?<=day )|(?<=of )|(?<=with )|^)"
        "present(s?)",
        _gift,
    ),
    (
        "(farmer|chef|driver|pitcher|batter|doctor|bird|wasp)s?(?: 's)? "
        "(?<=s )(?:market|hat|knife|coat|seat|mound|box|office|nest)s?",
        _named_after,
    ),
    ("mcdonald 's", read_as("mcdonalds")),
    ("(?:stuffed|plush|cuddly) bear(s?)", read_as(r"teddy bear\1")),
    ("(?<=rubber )duck(?:y|ie)(s?)", read_as(r"duck\1")),
    ("jumper(s?)", _garment),
    ("ginger(?= (?:and white )?(?:cat|kitten|kitty|tabby|tom)s?(?: |$))", read_as("orange")),
    ("|".join(_WORN_AS), _when_worn),
    (
        "(?:tabby|calico|tortoiseshell)(?= and (?:white|black) (?:cat|kitten)s?(?: |$))",
        tagged("modifier", alone=False),
    ),
    ("(?:(?<=water )|(?<=milk )|(?<=beer ))pitcher(s?)|pitcher(s?)(?= of )", read_as(r"jug\1\2")),
    (
        "pitcher(s?)(?= (?:on|in) (?:an?|the) (?:table|counter|shelf|tray|fridge|kitchen)(?: |$))",
        read_as(r"jug\1"),
    ),
    ("(?:(?<=from a )|(?<=into a ))pitcher", _poured),
    ("(?<=on the )green(?=$| with | near )", _of_a_golf_course),
    ("(?<=in the )country(?! of)", read_as("countryside")),
    ("model(s?)(?= of )", read_as(r"replica\1")),
    ("(store|shop|ocean|water|beach|lake) front(s?)", read_as(r"\1front\2")),
    ("(?<!wine )glasses", _to_drink_from),
    (
        "(flat|wide|touch) screen(?= (?:tv|television|monitor|computer|phone))",
        tagged("modifier", r"\1-screen", False),
    ),
    ("(?:(?<=his )|(?<=her )|(?<=their ))mobile(s?)", _telephone),
    ("(?:means|mode|form) of transport(?:ation)?", read_as("vehicle")),
    ("^(?:the )?main (?:subject|object|thing)$", read_as("one")),
    ("(?:hi|high) vi(?:s|z|sibility)(?: vest(s?)|(?=$| and ))", read_as(r"safety vest\1")),
    ("clear(?= (?:blue )?sk(?:y|ies)(?: |$))|(?<=sky is )clear$", read_as("cloudless")),
    ("most prominent", read_as("biggest")),
    ("(?<=on the )l$", read_as("left")),
    ("(?<=on the )r$", read_as("right")),
    ("lap top(s?)", read_as(r"laptop\1")),
    ("ultimate frisbee", read_as("frisbee")),
    ("^peoples", read_as("people")),
    (
        "(?:(?<=crowd of )|(?<=group of )|(?<=cheering ))fans"
        "|fans(?= (?:cheer|watch|in the stands)[a-z]*(?: |$))",
        read_as("people"),
    ),
    ("(?:(?<= in )|(?<=wearing ))shades(?! of)", read_as("sunglasses")),
    ("(?<= in )whites", read_as("white")),
    ("(?:(?<=black )|(?<=yellow )|(?<=chocolate ))lab(s?)(?! coat)", read_as(r"labrador\1")),
    (
        "(?:^|(?<=^a )|(?<= a ))"
        "(?:(?:men|women|children|kids|ladies) 's|mens|womens|childrens|kids|ladies)(?= [a-z])",
        _classifying,
    ),
    ("flock(?! of)", lambda found: read_as("birds")(found) if len(found.before) < 2 else None),
    ("(?:(?<=on )|(?<=his )|(?<=her )|(?<=their ))skies", read_as("skis")),
    (
        "(?:(?<=^a )|(?<=lone )|(?<=two )|(?<=tiny )|(?<=distant )|(?<=dark ))figure(s?)(?! of)",
        _human_figure,
    ),
    ("(?<=[a-z] )round(?= (?:the|a|his|her|its) )", _around),
)


def mark(phrase: str, tokens: list[Token]) -> list[Token]:
    """Give each such noun a word that has only the sense meant."""
    return rewrite_all(phrase, tokens, _RULES)
