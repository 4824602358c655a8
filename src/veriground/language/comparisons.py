"""Reads what sets two things side by side: "more cats than dogs", "the same colour as"."""

from dataclasses import replace

from veriground.language import degrees, lexicon, words
from veriground.language.tokens import (
    FUNCTION_WORDS,
    Found,
    Reader,
    Token,
    before_function_word,
    dropped,
    kind_named,
    read_as,
    rewrite_all,
    spanning,
    unread,
    unread_link,
    unread_part,
    untyped,
)

_ROUGHLY = "(?:(?:about|roughly|almost|nearly|just|exactly) )?"
_BY_FAR = "much|many|far|way|a lot|lots|a (?:little )?bit|a little|[a-z]+ably|significantly"
_SOME_WORDS = "((?: [a-z]+){1,5}?)"
_TIMES = "(?:twice|double|(?:three|four|ten) times)"
_NUMEROUS = {"more": "outnumbering", "fewer": "outnumbered by", "less": "outnumbered by"}
_NUMEROUS |= {"as many": "as numerous as", "twice as many": "outnumbering"}
_NUMEROUS |= {"half as many": "outnumbered by"}


def _is_countable(token: Token) -> bool:
    return lexicon.is_plural(token.word) and bool(kind_named(token))


def _with_noun(others: list[Token], noun: Token) -> list[Token]:
    """After "more people sitting than", "standing" is people standing."""
    named = before_function_word(others)
    if any(map(_is_countable, named)) or (named and named[-1].word == "ones"):
        return others
    at = 0 if not named or named[0].word.endswith("ing") else len(named)
    return [*others[:at], untyped(noun.word, others[0].span[0]), *others[at:]]


def _numerous(found: Found) -> list[Token] | None:
    """The word that compares becomes the link, and moves between the two things."""
    start, end = (len(found.match[group].split()) for group in (1, 2))
    said, later = found.inside[:start], found.inside[start:]
    first, rest = later[:end], later[end:]
    others = [token for token in rest[1:] if token.word not in ("there", "are")]
    describes = not first[1:] and "a" in lexicon.classes(first[0].word)  # "less empty than"
    is_bound = first[0].word == "than"  # "more than two dogs but fewer than five"
    if describes or is_bound or not (others and any(map(kind_named, first))):
        return None
    noun, relation = next(filter(_is_countable, first), None), _NUMEROUS.get(found.match[1])
    is_bare = FUNCTION_WORDS.isdisjoint(token.word for token in first)
    if noun and relation and is_bare and others[0].word not in words.PRONOUNS:
        by = said[:1] if said[0].word in ("twice", "half") else []  # How far apart is unchecked.
        link = spanning(found.phrase, said[len(by)], said[-1], relation)
        return [*unread_part(found, by), *first, link, *_with_noun(others, noun)]
    if kind_named(others[0]):  # "more water than land"
        return [*unread_part(found, said), *first, replace(rest[0], word="and"), *others]
    return [*unread_part(found, said), *first, *unread_part(found, rest)]


def _equal_numbers(found: Found) -> list[Token]:
    of = len(found.match[1].split())
    link = spanning(found.phrase, found.inside[0], found.inside[of - 1], "as numerous as")
    return [*found.inside[of + 1 : -1], link]


def _just_so(found: Found) -> list[Token] | None:
    """What is "as white as snow" or "more white than brown" is white."""
    _, quality, *rest = found.inside
    describes = "a" in lexicon.classes(quality.word) and quality.word not in FUNCTION_WORDS
    return [quality, *unread_part(found, rest)] if describes else None


def _nearer_of_two(found: Found) -> list[Token]:
    """Of "closer to the ball than the cat", only that there is a ball is checked."""
    at = [token.word for token in found.inside].index("than")
    link = spanning(found.phrase, found.inside[0], found.inside[1], "and")
    other, rest = found.inside[2:at], found.inside[at:]
    return [replace(link, tag="unread"), link, *other, *unread_part(found, rest)]


def _matching(found: Found) -> list[Token] | None:
    """As in "a hat that matches her dress", but not "a man matching the socks"."""
    named = next(filter(None, map(kind_named, reversed(found.before))), "")
    return read_as("the same colour as")(found) if named in ("thing", "clothing") else None


def _before_its_noun(found: Found) -> list[Token] | None:
    """ "A bigger dog than the cat" is a dog bigger than the cat."""
    graded, *named, than = found.inside
    if not kind_named(named[-1]) or not FUNCTION_WORDS.isdisjoint(each.word for each in named):
        return None
    if (relation := f"{graded.word} than") in words.RELATIONS:
        return [*named, replace(graded, word=relation)]
    if not degrees.comparative(relation):
        return None
    return [*named, replace(graded, tag="unread"), replace(than, word="and")]


def _number_of(found: Found) -> list[Token]:
    """ "The number of dogs is greater than the number of cats"."""
    named, (*_, graded, than) = found.inside[3:-6], found.inside[:-3]
    relation = "outnumbered by" if graded.word in ("smaller", "lower", "less") else "outnumbering"
    return [*named, spanning(found.phrase, graded, than, relation)]


_RULES: tuple[tuple[str, Reader], ...] = (
    (f"(?<!as )(?:{_BY_FAR})(?= (?:[a-z]+er|more|less)(?: [a-z]+){{0,2}} than )", dropped),
    ("(?:(?<=a )|(?<=the ))(?:much|far|way)(?= [a-z]+er )|a little(?= f[au]rther )", dropped),
    ("(?:(?<=^a )|(?<= a ))[a-z]+er(?: [a-z]+){1,2}? than(?= (?:an?|the) )", _before_its_noun),
    (
        f"the number of{_SOME_WORDS} is (?:greater|larger|higher|smaller|lower|less) "
        "than the number of",
        _number_of,
    ),
    ("(?:more|less|fewer) than half of", unread),
    ("[a-z]+er than (?:it is [a-z]+|his|hers|(?:his|her|its) head)$", unread),
    ("(?:fast|slow)er than(?= (?:an?|the) )", unread_link),
    ("(?:wearing|dressed in|in) the same (?:colou?rs?|outfits?|clothes)$", unread),
    (f"(?<!the )((?:no |not )?(?:more|fewer|less)){_SOME_WORDS} than(?: [a-z]+)+", _numerous),
    (f"((?:twice |half |not |at least )?as (?:many|much)){_SOME_WORDS} as(?: [a-z]+)+", _numerous),
    (
        f"((?:the same|an equal|equal) (?:number|amount)s?) of{_SOME_WORDS} (?:and|as)(?= [a-z])",
        _equal_numbers,
    ),
    (f"{_TIMES} (?:the size of|as (?:big|large) as)", read_as("bigger than")),
    (f"{_TIMES} (?:the height of|as (?:tall|high) as)", read_as("taller than")),
    ("(?:half|a third|a quarter)(?: of)? the size of", read_as("smaller than")),
    ("(?:half|not(?: quite| nearly)?) (?:as|so) (?:big|large) as", read_as("smaller than")),
    ("(?:half|not(?: quite| nearly)?) (?:as|so) tall as", read_as("shorter than")),
    (
        f"(?<!least ){_ROUGHLY}as (?:big|large|small) as(?= (?:an?|the|his|her|its) )"
        f"|(?:of )?{_ROUGHLY}(?:the )?same size as",
        read_as("the same size as"),
    ),
    (
        f"(?<!least ){_ROUGHLY}as (?:tall|short) as(?= (?:an?|the|his|her|its) )"
        f"|(?:of )?{_ROUGHLY}(?:the )?same height as",
        read_as("the same height as"),
    ),
    (f"(?:of |in |with )?{_ROUGHLY}(?:the )?same colou?r as", read_as("the same colour as")),
    (
        "(?:of |in |with )?(?:a )?different (?:colou?r|(size|height)) (?:from|than|to)",
        lambda found: read_as(f"a different {found.match[1] or 'colour'} from")(found),
    ),
    ("match(?:es|ing)?(?= (?:the|his|her|its|their) )", _matching),
    (f"(?:of |in |with )?{_ROUGHLY}the same shape as", unread_link),
    (
        "(?:twice |half |not |at least )?as (?!well |soon |numerous )[a-z]+ as(?= (?:an?|the) )",
        unread_link,
    ),
    ("(?:(?<=are )|(?<=is )|^)(?:not )?enough(?= [a-z])", unread),
    ("(?<=[a-z] )[a-z]+ enough (?:for|to)(?: [a-z]+)+", unread),
    ("(?<=[a-z] )(?:much |far )?too (?!close|near)[a-z]+ (?:for|to)(?: [a-z]+){1,3}$", unread),
    ("as (?!well )[a-z]+ as [a-z]+$|(?<=[a-z] )more [a-z]+ than [a-z]+$", _just_so),
    (
        f"(?:closer|nearer|further|farther) (?:to|from) (?:an?|the)(?! cam| viewer){_SOME_WORDS} "
        "than(?: [a-z]+)+",
        _nearer_of_two,
    ),
    ("(?<=[a-z] )(?:about |roughly )?the size of an?(?: [a-z]+){1,2}$", unread),
)


def mark(phrase: str, tokens: list[Token]) -> list[Token]:
    """Make a link of each comparison that can be judged, and leave the others unchecked."""
    return rewrite_all(phrase, tokens, _RULES)
