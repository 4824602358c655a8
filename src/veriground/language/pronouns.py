"""Gives "another", "one" and an animal's "baby" the noun that they stand for.

"Two dogs, one black" is read as "two dogs, the dog black".
"""

from dataclasses import replace
from itertools import pairwise, takewhile

from veriground.language import lexicon, words
from veriground.language.roles import ANIMATE
from veriground.language.tokens import (
    FUNCTION_WORDS,
    Found,
    Reader,
    Token,
    before_function_word,
    dropped,
    ends_there,
    kind_named,
    read_as,
    rewrite_all,
    unread,
    untyped,
)

_PLACES = ("next to", "beside", "near", "behind", "in front of", "on", "in", "under", "above")
_NO_NOUN = (*FUNCTION_WORDS, *words.NUMBERS)
_ONE_OR_MORE = "an?|one|two|three|four|five|six|[1-9]"
_GATHERING = "|".join(sorted(words.GATHERINGS))
_COLOURS = words.SHADES.keys() - {"orange"}
"""Those that name no thing."""
_AGES = ("baby", "adult", "mother", "mama", "momma")
_GROWN = {"kitten": "cat", "puppy": "dog", "foal": "horse", "lamb": "sheep", "duckling": "duck"}
_GROWN |= dict.fromkeys(("calf", "cub", "chick"), "animal")
_WILD = (*words.BROAD["wildlife"], "cow", "sheep")


def subject_of(found: Found) -> Token | None:
    """The noun that the phrase opens with: the last of its first run of nouns."""
    opening = takewhile(
        lambda token: token.word in (*words.DETERMINERS, "of", "and") or token.word not in _NO_NOUN,
        (token for token in found.before if token.word not in words.NUMBERS),
    )
    compared = found.before[-2:-1] * (found.previous == "than")  # "an arm lighter than the other"
    nouns = [token for token in opening if kind_named(token) and token not in compared]
    if nouns[1:] and nouns[0].word in _AGES and kind_named(nouns[1]) == "animal":
        del nouns[0]  # "a baby elephant"
    animate = (token for token in nouns if kind_named(token) in ANIMATE)
    if (noun := next(animate, nouns[-1] if nouns else None)) is None:
        return None
    at = found.before.index(noun)
    compound = replace(noun, word=f"{found.before[at - 1].word} {noun.word}")  # "teddy bears"
    return compound if at and kind_named(compound) else noun


def _stands_alone(found: Found) -> bool:
    """Whether no noun of its own follows, though a verb or describing words may."""
    form = lexicon.verb_form(found.following)
    if ends_there(found) or (form and form[1] == "s" and found.following not in words.PAIRS):
        return True
    said = takewhile(lambda token: token.word not in _NO_NOUN, found.after)
    words_said = [token.word for token in said]
    return bool(words_said) and all(
        word in words.SHADES or (lexicon.classes(word)[:1] == "a" and not lexicon.kind(word))
        for word in words_said
    )


def as_subject(found: Found, subject: Token, plural: bool = False) -> list[Token]:
    """The others beside a man need not be men."""
    noun = "person" if kind_named(subject) == "person" else subject.word
    noun = lexicon.singular(noun)
    noun = words.SYNONYMS.get(noun, noun)
    token = replace(found.token, word=noun, noun=noun, plural=plural, kind=lexicon.kind(noun))
    return [untyped("the", token.span[0]), token]


def _another(found: Found) -> list[Token] | None:
    """After "in one hand", "the other" is a hand."""
    firsts = (noun for one, noun in pairwise(found.before[1:]) if one.word == "one")
    firsts = (noun for noun in firsts if not noun.word.endswith("ing"))
    subject = next(filter(kind_named, firsts), None) or subject_of(found)
    mutual = found.previous in ("one", "each")
    return as_subject(found, subject) if subject and _stands_alone(found) and not mutual else None


def _a_second(found: Found) -> list[Token] | None:
    """As in "a man with a hat and one without"."""
    said = [token.word for token in found.before]
    return read_as("another")(found) if said[0] in ("a", "an") and "with" in said else None


def _others(found: Found) -> list[Token] | None:
    """With nothing else named, they are people."""
    if found.previous == "each" or found.following in ("of", "'s"):
        return None
    subject = subject_of(found) or untyped("person", 0)
    return as_subject(found, subject, plural=True)[1:]


def _one(found: Found) -> list[Token] | None:
    said = found.following in (*words.RELATIONS, *words.COPULAS) or found.following.endswith(
        ("ing", "ed")
    )
    if found.match[0] == "some" and not said:
        return None  # "and some photographs"
    subject = subject_of(found)
    form = subject and lexicon.noun_form(subject.word)
    several = form and (form[1] or form[0] in words.SAME_IN_PLURAL or found.before[0].word == "one")
    return as_subject(found, subject) if subject and several and _stands_alone(found) else None


def _some_of_them(found: Found) -> list[Token] | None:
    """In "four people, two of them sitting", only two need sit."""
    subject = subject_of(found)
    listed = any(token.word in ",;." for token in found.before)
    own = before_function_word(found.after)
    acts = len(own) == 1 and found.following.endswith("ing")
    alone = acts or (_stands_alone(found) and not lexicon.is_plural(found.following))
    said = found.match[1] or (listed and alone)
    if not (said and subject and lexicon.is_plural(subject.word)):
        return None
    number = found.inside[0]
    *_, noun = as_subject(found, subject, plural=True)
    return [number, replace(noun, text="", span=(number.span[1], number.span[1]))]


def _floating(found: Found) -> list[Token] | None:
    """ "The men each hold a cup" says no more than that they do."""
    is_verb = (lexicon.verb_form(found.following) or ("", "ing"))[1] == ""
    several = kind_named(found.before[-1]) in ANIMATE and lexicon.is_plural(found.previous)
    return [] if several and is_verb and found.following not in words.SHADES else None


def _both(found: Found) -> list[Token] | None:
    """In "a dog and a cat, both black" it does not count the cats."""
    if found.following in ("hands", "arms", "feet"):  # One often hides the other.
        return unread(found)
    listed = [token.word for token in found.after[1:2]] == ["and"]
    if found.following in ("a", "an") or listed:  # "both a laptop and a phone"
        return []
    counts = found.following in words.DETERMINERS or lexicon.singulars(found.following)
    if counts or not _stands_alone(found):
        return None
    joined = any(token.word == "and" for token in found.before)
    return [replace(found.token, tag="both")] if joined else []


def _neither(found: Found) -> list[Token] | None:
    """ "A dog and a cat, neither asleep" are both not asleep."""
    joined = any(token.word == "and" for token in found.before)
    both = [replace(untyped("both", found.token.span[0]), tag="both")] * joined
    return [*both, replace(found.token, word="not")]


def _one_of_them(found: Found) -> list[Token]:
    """That it is the only one goes unchecked."""
    only = [replace(token, tag="unread") for token in found.inside if token.word == "only"]
    one = next(token for token in found.inside if token.word == "one")
    return [*only, untyped(",", found.token.span[0]), one]


def _noun_of_the_second(found: Found) -> list[Token] | None:
    """ "Three red and two green apples" are three red apples, and two green ones."""
    number, colour, *second, noun = found.inside
    coloured = colour.word in _COLOURS and second[-1].word in words.SHADES
    if not (coloured and kind_named(noun) and ends_there(found)):
        return None
    return [number, colour, untyped(noun.word, colour.span[1]), *second, noun]


def _noun_of_the_first(found: Found) -> list[Token] | None:
    """ "One red apple and one green" speaks of a green apple."""
    _, colour, noun, *_, last = found.inside
    alike = colour.word in words.SHADES and last.word in _COLOURS and kind_named(noun)
    return [*found.inside, untyped(noun.word, last.span[1])] if alike else None


def _it(found: Found) -> list[Token] | None:
    """In "A woman holds an umbrella. It is red", it cannot be the subject."""
    is_thing = kind_named(found.before[-1]) not in ("", "person", "place")
    personal = kind_named(subject_of(found)) == "person"
    return read_as("that")(found) if is_thing and personal else None


def _seen_from_it(found: Found) -> list[Token]:
    """After "A laptop is open.", "Behind it is a mug" says that it is in front of a mug."""
    converse = words.CONVERSES[words.RELATIONS[found.match[1]]]
    return [replace(found.token, word="with" if found.match[1] in ("on", "in") else converse)]


def _kin(found: Found) -> list[Token] | None:
    """An elephant's baby is an elephant, and a lamb's mother a sheep. But "a dog and a baby"
    speaks of a child."""
    said = [token for token in found.before if token.word not in _AGES]
    subject = subject_of(replace(found, before=said))
    if not subject or kind_named(subject) != "animal" or "person" in map(kind_named, said):
        return None
    noun = lexicon.singular(subject.word)
    may_be_human = found.previous in (*words.ARTICLES, "two") and noun not in _WILD
    if not ends_there(found) or may_be_human:
        return None
    plural = found.match[0] in ("babies", "calves", "parents", "adults")
    return as_subject(found, replace(subject, word=_GROWN.get(noun, noun)), plural)[1:]


def _parent_animal(found: Found) -> list[Token] | None:
    """All that shows of "a mother bear" is that it is grown."""
    return read_as("adult")(found) if kind_named(found.after[0]) == "animal" else None


def _unnamed(found: Found) -> list[Token] | None:
    """In "a tree behind him", he is a person who has not been named."""
    kinds = [kind for kind in map(kind_named, found.before) if kind]
    is_named = "person" in kinds or ("animal" in kinds and len(kinds) > 1)
    if not kinds or is_named or found.previous not in (*words.RELATIONS, "to", "of"):
        return None
    return [untyped("a", found.token.span[0]), replace(found.token, word="person")]


def _dressed_one(found: Found) -> list[Token] | None:
    """ "The one in red" is no red thing, but a person."""
    one, *rest = found.inside
    said = before_function_word(found.after)
    is_colour = all(token.word in (*words.SHADES, *words.TONES) for token in said)
    is_dress = "clothing" in map(kind_named, said) or (is_colour and not found.match[2])
    person = replace(one, word="people" if found.match[1] else "person")
    return [person, *rest] if said and is_dress else None


def _chosen_from(found: Found) -> list[Token] | None:
    """ "Of the two dogs, the one on the left" is the dog on the left."""
    at = [token.word for token in found.inside].index(",")
    noun, (_, *chosen) = found.inside[at - 1], found.inside[at:]
    if not (kind_named(noun) and lexicon.is_plural(noun.word)):
        return None
    named = replace(noun, word=lexicon.singular(noun.word))
    return [named if token.word == "one" else token for token in chosen]


_RULES: tuple[tuple[str, Reader], ...] = (
    (
        f"^(?:(?:out )?of (?:the|these) (?:(?:{_ONE_OR_MORE}) )?[a-z]+ , the(?: [a-z]+)? one"
        f"|(?:{_ONE_OR_MORE}) [a-z]+ , the [a-z]+ one$)",
        _chosen_from,
    ),
    ("^(?:none|neither)(?: one)? of them", read_as("nobody")),
    ("(?<=[a-z] ), neither(?: of (?:them|which|whom))?(?= [a-z])(?!.* nor )", _neither),
    ("(?<=[a-z] ), none(?: of (?:them|which|whom))?(?= (?:is |are )?[a-z]+ing )", read_as("not")),
    ("(?<=s ), all(?= [a-z]+ing )|(?<=people ), all(?= [a-z]+ing )", dropped),
    ("(?:, )?of (?:which|whom) one|, only one of (?:them|which|whom)", _one_of_them),
    ("^neither(?: one)? of", read_as("none of")),
    ("(?:(?<=^all of )|(?<=^each of )|(?<=^both of )|(?<=^one of ))them", read_as("people")),
    ("(?<=and )one(?= with(?:out)?(?: |$))", _a_second),
    ("(?:another|the other)(?: one)?", _another),
    (f"^(?:{_ONE_OR_MORE}) [a-z]+ and (?:{_ONE_OR_MORE}) [a-z]+ [a-z]+", _noun_of_the_second),
    (f"^(?:{_ONE_OR_MORE}) [a-z]+ [a-z]+ and (?:{_ONE_OR_MORE}) [a-z]+$", _noun_of_the_first),
    (f"(?<=[a-z] )apart from(?= the (?:others|rest|{_GATHERING})(?: |$))", read_as("far from")),
    ("others|(?<=than the )rest$|(?<=than all the )rest$|(?<=while the )rest(?! of)", _others),
    (f"(?:(?<=from the )|(?<=# the ))rest(?: of the (?:{_GATHERING}))?$", _others),
    (
        "(?:(?<=its )|(?<=her )|(?<=his )|(?<=their )|(?<= one )|(?<= a )|(?<= an )|(?<=than the )"
        "|(?<= two ))(?:mother|mom|mum|mama|father|parents?|adults?|baby|babies)",
        _kin,
    ),
    ("(?:(?<=its )|(?<=her )|(?<=their ))cal(?:f|ves)", _kin),
    ("(?:mother|mama|momma)(?= [a-z])", _parent_animal),
    ("(?<=[a-z,] )both|^both(?= an? )", _both),
    (
        "(?:(?<=, )|(?<= and )|(?<=while )|(?<=[;.] )|(?<= as ))(?:one|some)"
        "(?: of (?:them|whom|which))?(?! of)",
        _one,
    ),
    (
        "(?:(?<=[,;.] )|(?<= and ))(?:two|three|four|five)( of (?:them|whom|which))?"
        "(?= [a-z])(?! of)",
        _some_of_them,
    ),
    ("(?<=[a-z] )(?:each|all)(?= [a-z]+ [a-z])", _floating),
    ("(?<=[a-z,.] )a second(?= [a-z])(?! (?:floor|story|hand|base))", read_as("another")),
    ("(?<=[a-z] )(?:[.,;]|, and|and) it(?= (?:is|has) )", _it),
    (
        f"(?<=[a-z] [.,;] )({'|'.join(_PLACES)}) (?:it|him|her|them) (?:is|are|sits|stands|lies)",
        _seen_from_it,
    ),
    ("(?<=[a-z#] )(?:him|her)(?=$| [,.]| and )", _unnamed),
    (
        f"(?:^|(?<=^the ))one(s?)(?: (?:in|on|at) the (?:{'|'.join(words.PLACES)}))?"
        "(?: is| are)? (?:in( an?| the)?|wearing)",
        _dressed_one,
    ),
    (
        "(?:^|(?<=^the )|(?<=^the only ))one"
        "(?= who | (?:not )?(?:holding|carrying|riding|smiling|talking)(?: |$))",
        read_as("person"),
    ),
)


def mark(phrase: str, tokens: list[Token]) -> list[Token]:
    return rewrite_all(phrase, tokens, _RULES)
