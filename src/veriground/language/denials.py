"""Reads the many ways to say no, such as "not a single", "anywhere but" and "no sign of"."""

from dataclasses import replace

from veriground.language import counts, lexicon, words
from veriground.language.roles import ANIMATE
from veriground.language.tokens import (
    Found,
    Reader,
    Token,
    dropped,
    ends_there,
    is_name,
    kind_named,
    read_as,
    read_as_two,
    rewrite_all,
    unread,
    untyped,
)

_DENYING = frozenset(("no", "not", "nobody", "nothing", "without"))
_HAS = ("has", "have", "wears", "holds")
_PLACES = "on|in|inside|outside|under|above|below|behind|beside|near"


def _nowhere(found: Found) -> list[Token] | None:
    """ "Without people" is said of the picture, and "without glasses" of someone."""
    return None if kind_named(found.after[-1]) in words.WORN else read_as("no")(found)


def _missing(found: Found) -> list[Token] | None:
    """ "Missing roof tiles" asks for the tiles, and not for anything that lacks them."""
    return None if ends_there(found) else [replace(found.token, tag="modifier")]


def _only_after_no(found: Found) -> list[Token] | None:
    """ "No cars, only bikes" does not deny the bikes."""
    return read_as("but")(found) if any(token.word == "no" for token in found.before) else None


def _after_denial(found: Found) -> list[Token] | None:
    """These only stress the "no" of "no cars in sight"."""
    denied = not _DENYING.isdisjoint(token.word for token in found.before)
    return [] if denied and found.previous not in ("no", "not", *words.DETERMINERS) else None


def _denying(found: Found) -> list[Token] | None:
    """A plate that is "far from empty" is not empty."""
    return read_as("not")(found) if "a" in lexicon.classes(found.following) else None


def _excluding_all_else(found: Found) -> list[Token] | None:
    """Of "only women", it cannot be checked that there is nothing else."""
    others = [*found.before, *found.after]
    return unread(found) if len(others) == 1 and kind_named(others[0]) else None


def _missing_from(found: Found) -> list[Token]:
    """ "The seat is missing from the bike" is about the bike."""
    article, part, _, missing, _, *whole = found.inside
    return [*whole, missing, article, part]


def _taken_away(found: Found) -> list[Token] | None:
    """A bike "with the seat removed" has none."""
    had = any(token.word == "with" for token in found.before[-4:])
    return read_as("missing")(found) if had and kind_named(found.before[-1]) else None


def _lacked_by_its_owner(found: Found) -> list[Token]:
    """ "The car's wheel is missing" is about the car."""
    at = [token.word for token in found.inside].index("'s")
    *part, _, missing = found.inside[at + 1 :]
    return [*found.inside[:at], replace(missing, word="missing"), *part]


def _lacked(found: Found) -> list[Token] | None:
    """Where "the lid is missing", there is no lid."""
    _, *part, _, missing = found.inside
    return [replace(missing, word="no"), *part] if all(map(kind_named, part)) else None


def _is_plain_noun(token: Token) -> bool:
    return lexicon.classes(lexicon.singular(token.word))[:1] == "n" and token.word[-3:] != "ing"


def _excluded(found: Found) -> list[Token] | None:
    """As typed in a search box: "person NOT umbrella" says what is not with them."""
    ours, theirs = kind_named(found.before[-1]), kind_named(found.after[-1])
    unlike = ours in ANIMATE and theirs in ("thing", "clothing")
    unlike = unlike and all(map(_is_plain_noun, found.after))
    return read_as("without")(found) if unlike else None


def _is_a_sort(noun: Token, of: Token) -> bool:
    """As a dog is of animal, and a child of person."""
    narrow, broad = (lexicon.singular(token.word) for token in (noun, of))
    narrow, broad = (words.SYNONYMS.get(word, word) for word in (narrow, broad))
    if kind_named(of) == "person":
        return kind_named(noun) == "person" and words.PEOPLE.get(broad) not in ("man", "woman")
    entry = lexicon.entry(narrow)
    return broad in (narrow, *words.BROAD, *words.GENERIC, *(entry.close if entry else ()))


def _not_there_too(found: Found) -> list[Token] | None:
    """ "Dogs but not cats" asks that there be no cats, as no dog is a cat. "Animals but not dogs"
    says which animals."""
    at = [token.word for token in found.inside].index("not")
    first = [token for token in found.before if token.word not in words.ARTICLES]
    second = [token for token in found.inside[at + 1 :] if token.word not in ("a", "an", "any")]
    if not (is_name(first) and is_name(second)) or _is_a_sort(second[-1], first[-1]):
        return None
    if kind_named(first[-1]) in ANIMATE and kind_named(second[-1]) in words.WORN:
        return [replace(found.inside[at], word="without"), *second]
    shouted = found.inside[at].text == "NOT" and not found.phrase.isupper()
    if not (shouted or found.inside[at - 1].word == "but"):
        return None  # "A wolf, not a dog" says what it is.
    return [untyped("and", found.token.span[0]), replace(found.inside[at], word="no"), *second]


def _of_neither(found: Found) -> list[Token]:
    """In "neither the man nor the woman is smiling", both are there, and both are not smiling."""
    neither, *said, verb = found.inside
    joined = [replace(token, word="and") if token.word == "nor" else token for token in said]
    are_not = [untyped("are", verb.span[0]), replace(neither, word="not")]
    return [*joined, *are_not, *[verb] * (verb.word in _HAS)]


def _corrected(found: Found) -> list[Token]:
    """ "Not the dog, the cat" is "the cat, not the dog"."""
    at = next(at for at, token in enumerate(found.inside) if token.word in (",", "but"))
    comma, *meant = found.inside[at:]
    meant = [token for token in meant if token.word != "but"]
    return [*meant, replace(comma, word=","), *found.inside[:at]]


def _any_other(found: Found) -> list[Token]:
    """ "Not the one on the left" asks for one that is not there."""
    denial, *one = found.inside
    return [*one, untyped("that", denial.span[0]), untyped("is", denial.span[0]), denial]


def _nearly_empty(found: Found) -> list[Token]:
    """A table that is "empty except for a vase" has a vase."""
    said = [token for token in found.inside if token.word != "for"]
    empty, *named, save = said
    return [replace(empty, tag="unread"), *named, replace(save, word="with")]


def _either_place(found: Found) -> list[Token]:
    """ "On, not under, a table" is "on a table, not under it"."""
    said = [token for token in found.inside if token.word not in (",", "but", "and")]
    first, denial, second, *thing = said
    comma, it = (untyped(word, found.token.span[1]) for word in (",", "it"))
    return [first, *thing, comma, denial, second, it]


def _also_excepted(found: Found) -> list[Token] | None:
    """ "Animals other than cats and dogs" are not dogs either."""
    *first, joint, last = found.inside
    alike = kind_named(first[-1]) == kind_named(last) != ""
    return [*first, replace(joint, word="or"), last] if alike else None


def _except_after_any(found: Found) -> list[Token] | None:
    """As in "any dog but the black one"."""
    return read_as("except")(found) if found.before[0].word in ("any", "all", "every") else None


_RULES: tuple[tuple[str, Reader], ...] = (
    (
        "(?:other than|except(?: for)?|excluding|apart from|(?<=that )are not)(?: [a-z]+ ,)* [a-z]+"
        " and [a-z]+$",
        _also_excepted,
    ),
    ("(?<=[a-z] )(?:except|apart from)(?: for)? (?:its|his|her) [a-z]+$", unread),
    (
        f"^neither the(?: [a-z]+){{1,2}} nor the(?: [a-z]+){{1,2}}? (?:is|are|{'|'.join(_HAS)})",
        _of_neither,
    ),
    ("^not the(?: [a-z]+){1,2}? (?:,|but|, but) the(?: [a-z]+)+$", _corrected),
    ("^not the one(?= (?:on|in|at) the [a-z]+$)", _any_other),
    ("empty(?: [a-z]+){0,2}? (?:except|but|save) for(?= an? | some )", _nearly_empty),
    ("(?<=[a-z] )(?:that|which) (?:is|are)(?: not)? (?:mine|yours|hers|ours|theirs)$", unread),
    ("not (?:only|just)(?= [a-z ]+ but also )", dropped),
    ("(?<=[a-z] )but also", read_as("and")),
    ("with (?:or|and) without(?: [a-z]+){1,3}$", unread),
    ("(?<=[a-z] )(?:of |in )?any colou?r (?:but|except)(?= [a-z]+$)", read_as("not")),
    ("(?<=[a-z] )unless (?:it is|they are)", read_as("not")),
    ("(?<=[a-z] )unable to(?: [a-z]+){1,4}$", unread),
    ("(?<=[a-z] )but(?= the [a-z]+(?: ones?)?$)", _except_after_any),
    (
        "(?<= but )there (?:is|are) not (?:an?|any)(?= [a-z])",
        read_as("no"),
    ),
    (
        f"(?<=[a-z] )(?:{_PLACES}) (?:, |but |and )*not (?:{_PLACES})(?: ,)?"
        " (?:an?|the)(?: [a-z]+)+$",
        _either_place,
    ),
    ("in the absence of|unaccompanied by", read_as("without")),
    ("(?<=[a-z] )(?:not|excluding)(?= (?!an? |the )[a-z]+(?: [a-z]+)?$)", _excluded),
    ("(?<=[a-z] )(?:, )?(?:but |and )?not(?: [a-z]+){1,3}$", _not_there_too),
    ("(?<=and )not an?(?= [a-z ]+ in sight$)", read_as("no")),
    ("not (?:even )?(?:a single|one single)", read_as("no")),
    (", (?:only|just)(?= [a-z])", _only_after_no),
    ("(?:any|every)where (?:but|except)", read_as("not")),
    ("not so(?= [a-z])|(?:(?<= is )|(?<= are ))(?:far from|anything but)(?= [a-z]+$)", _denying),
    ("in place of|in lieu of", read_as("instead of")),
    ("no (?:signs?|trace) of", read_as("no")),
    ("not a soul", read_as("nobody")),
    ("(?<=[a-z] )(?:in sight|at all|to be seen|present)$", _after_denial),
    ("with everything (?:but|except)(?= [a-z])", read_as("without")),
    ("(?:any|every)thing but", read_as_two("anything", "except")),
    ("(?:any|every)(?:one|body) but", read_as_two("anyone", "except")),
    ("^(?:only|nothing but)(?= [a-z]+$)|(?<=[a-z] )only$", _excluding_all_else),
    (
        "(?:(?<=with )|(?<= has )|(?<=containing )|(?<= of ))(?:only|nothing but)(?= [a-z]+$)",
        lambda found: unread(found) if kind_named(found.after[0]) else None,
    ),
    ("^only(?= the(?: [a-z]+){1,2} (?:is|are|has|have) )", unread),
    ("^(?:the|its) [a-z]+ (?:is|are) missing from (?:an?|the) [a-z]+$", _missing_from),
    ("(?<=[a-z] )(?:removed|gone|absent)$", _taken_away),
    (f"all (?:but|except) (?:{counts.IN_WORDS})(?: of)?", unread),
    ("^missing", _missing),
    ("^without(?= (?:any )?[a-z]+$)", _nowhere),
    ("(?:(?<=no one )|(?<=nobody )|(?<=anyone ))(?:around|about)$", dropped),
    (
        "(?:hardly|barely|scarcely) (?:any|an?)|(?:almost|nearly|virtually) no"
        "|not (?:very |so |too )?(?:many|much|a lot of)|(?:very |(?<=with ))few",
        unread,
    ),
    (
        "^(?:[a-z]+ ){1,3}'s (?:[a-z]+ ){1,2}(?:is|are) (?:missing|gone|(?<=lid is )off)$",
        _lacked_by_its_owner,
    ),
    ("^the (?:[a-z]+ ){1,2}(?:is|are) (?:missing|gone|(?<=lid is )off)$", _lacked),
)


def mark(phrase: str, tokens: list[Token]) -> list[Token]:
    """Leave the plain word for each."""
    return rewrite_all(phrase, tokens, _RULES)
