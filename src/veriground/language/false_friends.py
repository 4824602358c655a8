"""Rereads the words that look like a verb, a preposition or a position where they are none.

"A knocked over bin" is over nothing, "his right hand" need not be on the right, and "no food left"
is not on the left.
"""

from dataclasses import replace

from veriground.language import counts, lexicon, words
from veriground.language.tokens import (
    FUNCTION_WORDS,
    Found,
    Reader,
    Token,
    dropped,
    ends_there,
    kind_named,
    read_as,
    read_as_two,
    rewrite_all,
    tagged,
    unread,
    unread_part,
    untyped,
)

_OPENERS = {*words.DETERMINERS, *words.NUMBERS, "with", "no", "without", "'s"}
"""A noun phrase goes on after these."""
_LEFT_SO = ("open", "closed", "ajar", "unattended", "running")
_STATES = (
    "bent|cut|fake|flat|glossy|low|matte|metallic|open|overcast|plain|shallow|solid|steep"
    "|straight|tidy|upright"
)
"""Each is also a noun, but seldom the last word of a compound that the lexicon lacks."""
_SOME_OR_NONE = {"no", "nothing", "any", "some", "few", "little", "only"}


def _is_past(token: Token) -> bool:
    """Whether it can only be a verb's past form, unlike "bit" and "left"."""
    form = lexicon.verb_form(token.word)
    other = kind_named(token) or token.word in words.POSITIONS
    return form is not None and form[1] == "ed" and not other


def _opens_noun_phrase(found: Found) -> bool:
    """Whether the match stands where only a word that describes the coming noun can."""
    said = [token.word for token in found.before]
    while said and said[-1] not in _OPENERS and lexicon.classes(said[-1])[:1] == "a":
        said.pop()
    opened = said[-1] in _OPENERS - {"one"} if said else not found.before
    return opened and found.following not in {*FUNCTION_WORDS, *words.NUMBERS}


def _participle_and_particle(found: Found) -> list[Token] | None:
    """As in "rolled up sleeves". "Dressed in red" has an object, unlike "a fenced in field"."""
    governs = found.match[2] in ("in", "on") and found.previous not in words.ARTICLES
    if _is_past(found.inside[0]) and not governs and _opens_noun_phrase(found):
        return [replace(found.token, tag="modifier")]
    return None


def _one_adjective(found: Found) -> list[Token] | None:
    """As in "a pop up tent" and "a pick up truck"."""
    parts = found.match[0].split()
    word = "".join(parts) if lexicon.knows("".join(parts)) else "-".join(parts)
    fastened = parts[0] in ("button", "zip", "lace") and kind_named(found.after[0]) == "clothing"
    opens = fastened or _opens_noun_phrase(found)
    return [replace(found.token, word=word)] if opens else None


def _state(found: Found) -> list[Token] | None:
    """As in "tire flat" and "a plane low over the water", but not "a mud flat"."""
    word, noun = found.match[0], found.previous
    compound = lexicon.knows(f"{noun} {word}") or lexicon.knows(noun + word)
    named = kind_named(found.before[-1]) in ("thing", "place", "clothing") and not compound
    governs = word == "cut" and found.following in words.RELATIONS
    verbal = governs or found.following in words.DETERMINERS
    described = lexicon.classes(noun)[:1] == "a"
    follows = ends_there(found) or found.following.endswith("ly")
    if named and follows and not (verbal or described):
        return [replace(found.token, tag="modifier")]
    return None


def _opening_state(found: Found) -> list[Token] | None:
    """As in "a cut apple" and "a set table"."""
    named = kind_named(found.after[0]) == "thing" and _opens_noun_phrase(found)
    return [replace(found.token, tag="modifier")] if named else None


def _own_hand(found: Found) -> list[Token] | None:
    """Unlike "on the right hand" and "the right hand chair"."""
    owned = found.previous in (*words.POSSESSIVES, "'s") or len(found.before) < 2
    side, hand = found.inside
    return [replace(side, tag="modifier"), hand] if owned and ends_there(found) else None


def _left(found: Found) -> list[Token] | None:
    """What is left over, left behind or left somewhere."""
    said = [token.word for token in found.before]
    if found.following in _LEFT_SO and found.previous not in ("on", "the", "to", "far"):
        return read_as("is")(found)
    if not kind_named(found.before[-1]) and found.previous != "nothing":
        return None
    if found.following in words.DETERMINERS:
        return read_as("leaving")(found) if kind_named(found.before[-1]) == "person" else None
    if not _SOME_OR_NONE.isdisjoint(said[-3:]) and ends_there(found):
        return []
    placed = found.following in ("on", "in", "at", "by", "under")
    located = placed and any(each.word in words.ARTICLES for each in found.after[1:2])
    return read_as("is")(found) if located and said[0] in ("a", "an") else None


def _upper(found: Found) -> list[Token] | None:
    """ "Monitor top right" has no top, but "tank top left" and "red top left" have."""
    last = found.previous
    compound = lexicon.knows(f"{last} top") or lexicon.knows(f"{last}top")
    named = kind_named(found.before[-1]) not in ("", "person") and not compound
    described = last in words.MATERIALS | words.PATTERNS or lexicon.classes(last)[:1] == "a"
    return read_as("upper")(found) if named and not described else None


def _garment_top(found: Found) -> list[Token] | None:
    """ "The girl's top" is what she wears, and not the top girl."""
    is_worn = kind_named(found.before[-2]) == "person" and ends_there(found)
    return [untyped("their", found.token.span[0]), *found.inside] if is_worn else None


def _between_nouns(word: str) -> Reader:
    """For a letter that is short for a word: "kid w glasses"."""
    return lambda found: (
        read_as(word)(found)
        if (kind_named(found.before[-1]) or found.previous in words.SHADES)
        and found.previous != "letter"
        else None
    )


def _perfect(found: Found) -> list[Token] | None:
    """In "has caught a ball" nothing is had, as it is in "has painted walls"."""
    verbal = _is_past(found.inside[-1]) and found.match[1] not in ("been", "got", "gotten", "had")
    return found.inside[-1:] if verbal and ends_there(found) and found.following != "and" else None


def _just_done(found: Found) -> list[Token] | None:
    """Whoever "just hit" a ball is seen hitting it. These pasts look like nouns."""
    return read_as(lexicon.present_participle(found.match[1]))(found)


def _black_and_white(found: Found) -> list[Token]:
    return [
        replace(token, word=word)
        for token, word in zip(found.inside, ("black", "and", "white"), strict=True)
    ]


def _laid(found: Found) -> list[Token] | None:
    """A table "set with plates" is no table set, but "a chess set with pieces" is a set."""
    is_laid = found.previous in ("table", "tables", "toast", "bread", "bagel")
    return [replace(found.token, tag="predicate")] if is_laid else None


def _far(found: Found) -> list[Token] | None:
    """The "way" of "the man way in the back" only stresses it."""
    return [] if kind_named(found.before[-1]) or found.previous in words.COPULAS else None


def _shared_noun(found: Found) -> list[Token] | None:
    """ "A red or a blue bus" is a red or blue bus."""
    *before, first = found.before
    bare = bool(before) and before[-1].word in ("a", "an") and first.word != "orange"
    described = lexicon.describes(first.word) and lexicon.describes(found.following)
    return found.inside[:1] if bare and described and first.word not in words.MATERIALS else None


def _opening_modifier(found: Found) -> list[Token] | None:
    """As in "a lying down dog" and "a switched off screen"."""
    return tagged("modifier", alone=False)(found) if _opens_noun_phrase(found) else None


def _after_its_noun(found: Found) -> list[Token] | None:
    """The "all" of "women all in red" counts nothing."""
    return [] if kind_named(found.before[-1]) else None


def _passive(found: Found) -> list[Token] | None:
    """A dog that "gets sprayed by" a hose is sprayed by it."""
    return read_as("is")(found) if _is_past(found.after[0]) else None


def _half_of(found: Found) -> list[Token]:
    return [found.token, untyped("of", found.token.span[1])]


def _just_one(found: Found) -> list[Token]:
    """ "The left one of the cars" is the left car."""
    several = found.inside[-1]
    return [replace(several, word=lexicon.singular(several.word))]


def _out_of(found: Found) -> list[Token]:
    """In "three out of four chairs", only the three are counted."""
    count, *total = found.inside
    return [count, *unread_part(found, total)]


_RULES: tuple[tuple[str, Reader], ...] = (
    ("(?<=[a-z] )in colou?r", lambda found: [] if found.previous in words.SHADES else None),
    ("his (?:or|/) her", read_as("their")),
    ("b [&/] w(?= (?!photo|pic|image|shot)[a-z])", _black_and_white),
    ("flanked by|half ?way between", read_as("between")),
    ("(?<=[a-z] )or an?(?= [a-z]+ [a-z])", _shared_noun),
    ("(?:has|have|is) got", read_as("has")),
    ("(?<=[a-z] )(?:has|have)(?:n'?t| not) got", read_as_two("not", "having")),
    ("whoever|whom$", read_as("someone")),
    ("(?<=every )single", dropped),
    ("^(?:most|(?:most|half) of the)(?= [a-z]+ (?:are|have) )", unread),
    ("^most of the(?= [a-z]+ [a-z]+ing(?: |$))", unread),
    ("one (?:behind|after) (?:the other|another)", tagged("predicate", "in a row")),
    ("(?<=[a-z] )w(?= [a-z])", _between_nouns("with")),
    ("(?<=[a-z] )n(?= [a-z])", _between_nouns("and")),
    ("(?:(?<=with )|(?<=holding )|(?<=eating )|^)half(?= (?:an?|the) (?!dozen))", _half_of),
    (f"(?:{counts.IN_WORDS}|[0-9]+) out of (?:the )?(?:{counts.IN_WORDS}|[0-9]+)", _out_of),
    ("([a-z]+) (up|down|out|over|off|in|on)(?= [a-z])", _participle_and_particle),
    (
        "(?:(?:pop|pick|button|zip|lace|stand|blow|wind|roll|fold|pull|push|lift|make) up"
        "|(?:take|pull|fold|cut|work|check) (?:out|away)|(?:carry|slip|clip) on"
        "|(?:run|button|sit|drop|pull|fold) down|(?:pull|wrap) (?:over|around)|to go"
        "|(?:walk|built|plug|drive|check) in|(?:drive|see) (?:through|thru)|off road"
        "|over (?:ripe|head))(?= [a-z])",
        _one_adjective,
    ),
    ("(?<=[a-z] )(?:has|have|had) (?:just|already) been", read_as("is")),
    (
        "(?<=[a-z] )(?:has|have|had)(?: just| already)? (hit|cut|put|shut|come|run)"
        "(?= (?:an?|the|to|up|out|into) )",
        _just_done,
    ),
    ("(?<=[a-z] )(?:has|have|had)(?: just| already)? ([a-z]+)", _perfect),
    ("(?:(?<=who )|(?<=that ))just (hit|cut|set|split)", _just_done),
    ("on (?:backwards?|back to front)", read_as("backwards")),
    ("half ?way(?= (?:up|down|across|along|through) )", unread),
    ("(?<=[a-z] )(?:has|have)(?= not (?:yet )?(?:been |[a-z]+(?:ed|en)$))", read_as("is")),
    (f"(?<=[a-z] )(?:{_STATES})", _state),
    ("(?:cut|set)(?= [a-z])", _opening_state),
    ("still(?= (?:water|lake|pond)s?(?: |$))", read_as("calm")),
    ("tie dyed?", read_as("tie-dye")),
    (f"(?<=[a-z] )(?:has |have )?turned(?= (?:{'|'.join(words.COLOURS)})$)", read_as("is")),
    ("on to(?= (?:an?|the) )", read_as("onto")),
    ("dressed (?:all|entirely|completely) in|all in(?= [a-z]+$)", read_as("dressed in")),
    (
        "out of focus(?= [a-z])",
        lambda found: read_as("blurry")(found) if _opens_noun_phrase(found) else None,
    ),
    (
        "(?:(?<=being )|(?<=is )|(?<=are )|(?<=was ))put",
        unread,
    ),
    ("(?<=[a-z] )put(?= on )", read_as("putting")),
    ("(?<=piled )high(?= with )|(?<=stacked )high(?= with )", dropped),
    ("middle aged?", read_as("middle-aged")),
    ("(?:left|right) hands?", _own_hand),
    ("(?:left|right) turn(?= (?:sign|lane|arrow|signal)s?(?: |$))", read_as(r"\g<0>")),
    ("rear view(?= mirror)", read_as("rearview")),
    ("(?<=[a-z] )left", _left),
    ("(?<=[a-z] )top(?= (?:left|right|cent(?:er|re)|middle)(?: |$))", _upper),
    ("(?<=[a-z] 's )top", _garment_top),
    ("(?:(?<=with the )|(?<=with its ))top(?= (?:up|down)(?: |$))", read_as("roof")),
    ("(?<=sun )sets", read_as("setting")),
    ("(?:horse drawn|man made|hand (?:made|painted|held)|old fashioned)(?= [a-z])", _one_adjective),
    ("(?:(?<= are )|(?<=were ))all(?= [a-z])(?! of )", dropped),
    ("(?<=[a-z] )all(?= (?:in|dressed|wearing) )", _after_its_noun),
    ("(?<=[a-z] )get(?:s|ting)?(?= [a-z]+ (?:by|with) )", _passive),
    ("(?<=ing )though(?= (?:an?|the) )", read_as("through")),
    ("(?<= to )go(?= (?:catch|get|fetch|play|surf|swim|ski) )", dropped),
    ("along side(?: of)?", read_as("alongside")),
    ("(?<=^a )close(?= (?:shot|view|picture|photo) of )", read_as("closeup")),
    ("mak(?:e|es|ing) (?:his|her|its|their) way", read_as("going")),
    ("outfitted in", read_as("dressed in")),
    ("(?<=[a-z] )everywhere$", unread),
    ("cross country(?= [a-z])", read_as("cross-country")),
    ("(?<=[a-z] )way(?= (?:in the|off in|up|back|out) )", _far),
    ("(?<=[a-z] )bent (over|down|forward)", tagged("predicate", r"bending \1")),
    ("floppy(?= ear)", tagged("modifier", alone=False)),
    (
        "(?:(?<=^a )|(?<= a )|(?<=the ))(?:sitting|standing|lying|laying) (?:up|down)(?= [a-z])",
        _opening_modifier,
    ),
    ("polka dotted", read_as("polka dot")),
    ("wide open", read_as("open")),
    ("ice cold|(?:gluten|sugar|fat|dairy|meat|smoke) free", unread),
    ("(?<=[a-z] )(?:set|spread)(?= with )", _laid),
    ("(?<=[a-z] )or (?:something|whatever)(?: like (?:that|it)| similar)?$", unread),
    (
        "(?:switched|turned|powered) (?:on|off)(?= [a-z])",
        _opening_modifier,
    ),
    ("(?:the )?last(?= [a-z ]* (?:left|right|top|bottom)$)", dropped),
    ("(?:^|(?<=the ))last(?= [a-z])(?! (?:night|week|year|summer|winter))", read_as("rightmost")),
    ("little league(?: baseball)?(?= [a-z])", read_as("baseball")),
    ("(?:(?<=middle )|(?<=left )|(?<=right ))one of the [a-z]+s$", _just_one),
    ("(?:(?<=middle )|(?<=left )|(?<=right )|(?<=est )|(?<=most ))one(?= of )", dropped),
)


def mark(phrase: str, tokens: list[Token]) -> list[Token]:
    """Give each such word the reading that it has here."""
    return rewrite_all(phrase, tokens, _RULES)
