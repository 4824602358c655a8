"""Puts a relative clause's object back in its place: "the horse that she rides" is read as "the
woman is riding the horse", of which the horse is asked for."""

from dataclasses import replace
from itertools import dropwhile, pairwise
from typing import NamedTuple

from veriground.language import lexicon, verbs, words
from veriground.language.appearance import is_action
from veriground.language.roles import ANIMATE
from veriground.language.tokens import (
    FUNCTION_WORDS,
    Found,
    Reader,
    Token,
    kind_named,
    read_as,
    rewrite_all,
    untyped,
)

DOERS = {"he": "man", "she": "woman", "they": "people", "we": "people"}
_RELATIVE = ("that", "which", "who", "whom")
_WHICH = "(?:which|whom)(?: [a-z]+){2,5}$"
_PLACED = "(?:on|in|at|with|under|behind)"
_NOBODY = ("nobody", "someone", "somebody", "one")
_IN_A_SUBJECT = (*words.DETERMINERS, *words.RELATIONS, "and", "of", "no", "'s")
_HAS = ("has", "have")
_BEFORE_A_NOUN = ("to", "of", "near", "beside", "behind", "by", "on", "under", "above")
_ADVERBS = {*verbs.PARTICLES, "outside"} - {"behind"}
"""At the end of a clause, these need no object."""
_TAKE_NO_OBJECT = {*verbs.INTRANSITIVE, *"come dance fall go jump pose rest run swim wait".split()}


class Restored(NamedTuple):
    tokens: list[Token]
    asked: Token
    """The last word of the object."""


def with_doer_named(clause: list[Token]) -> list[Token]:
    """An opening "she" is some woman."""
    first, *rest = clause
    return [replace(first, word=DOERS.get(first.word, first.word)), *rest]


def _stranded(found: Found) -> list[Token]:
    """ "On which the girl sits" is "that the girl sits on"."""
    at = next(at for at, token in enumerate(found.inside) if token.word in _RELATIVE)
    return [replace(found.inside[at], word="that"), *found.inside[at + 1 :], *found.inside[:at]]


def _stranded_if_first(found: Found) -> list[Token] | None:
    return _stranded(found) if _may_name(found.before) else None


def _where(found: Found) -> list[Token] | None:
    """ "The table where the cake is" has the cake, and "the bed where he lies" has him on it."""
    if not (_may_name(found.before) and kind_named(found.before[-1]) == "thing"):
        return None
    where, *subject, verb = found.inside
    if verb.word in words.COPULAS:
        return [replace(where, word="with"), *subject]
    bears = lexicon.singular(found.previous) in (*words.SEATS, *words.MOUNTS)
    if bears and _base(verb) in verbs.POSTURES:
        return [replace(where, word="that"), *subject, verb, untyped("on", verb.span[1])]
    return None


def _denied(found: Found) -> list[Token] | None:
    """In "the bag she does not hold", the verb is read as "is not holding"."""
    *helpers, verb = found.inside[: len(found.inside) - _is_preposition(found.inside[-1])]
    if lexicon.verb_form(verb.word) != (verb.word, "") or verb.word in _HAS:
        return None
    doing = replace(verb, word=lexicon.present_participle(verb.word))
    denial = [untyped("is", found.token.span[0]), replace(helpers[-1], word="not")]
    said = [*denial, doing, *found.inside[len(helpers) + 1 :]]
    return said if restore([*found.before, *said]) else None


_RULES: tuple[tuple[str, Reader], ...] = (
    (
        "(?<=[a-z] )(?:in front of|next to|in|inside|into|with|behind|beside|near|over|beneath)"
        f" {_WHICH}",
        _stranded_if_first,
    ),
    (f"(?<=[a-z] )(?:on|at|from|to|under) {_WHICH}", _stranded),
    (
        "^the one(?= (?:that |which )?(?:he|she|they|the) .*(?:ing|s| on| in| at)$)",
        read_as("object"),
    ),
    ("(?<=[a-z] )where (?:an?|the)(?: [a-z]+){2,3}$", _where),
    (f"(?<=[a-z] )(?:does|do|did)(?: not|n'?t) [a-z]+(?: {_PLACED})?$", _denied),
)


def mark(phrase: str, tokens: list[Token]) -> list[Token]:
    """Leave each clause with its preposition last, or if it is about a later noun than the
    first, as a passive."""
    tokens = rewrite_all(phrase, tokens, _RULES)
    for at in range(3, len(tokens) - 3):
        opens = tokens[at].word in words.ARTICLES and tokens[at - 1].word in _BEFORE_A_NOUN
        passive = _as_passive(tokens[at:]) if opens else None
        # In "a girl pulling on the necklace she wears", "she" is no other person.
        refers_back = any(_may_be(later, token) for token in tokens[:at] for later in tokens[at:])
        if passive and not refers_back and not restore(tokens):
            return [*tokens[:at], *passive]
    return tokens


def _may_be(pronoun: Token, noun: Token) -> bool:
    """Whether it is a pronoun that may stand for the noun."""
    others = {"he": ("woman", "girl"), "she": ("man", "boy")}.get(pronoun.word, ())
    suits = kind_named(noun) in ANIMATE and words.PEOPLE.get(noun.word) not in others
    return pronoun.word in DOERS and suits


def _as_passive(tokens: list[Token]) -> list[Token] | None:
    """ "The horse she rides" as "the horse that is ridden by a woman", and "the bench he is on"
    as "the bench that has a man on it"."""
    split = _split(tokens)
    clause = _without_object(*split[1:]) if split and split[2] else None
    if not (split and clause) or not {"not", *_HAS}.isdisjoint(token.word for token in clause):
        return None
    clause, end = with_doer_named(clause), clause[-1].span[1]
    said = [token for token in clause if token.word not in words.COPULAS]
    that = untyped("that", clause[0].span[0])
    if _is_preposition(said[-1]):
        subject = said[:-2] if _base(said[-2]) in verbs.POSTURES else said[:-1]
        if not kind_named(subject[-1]):
            return None
        posture = [replace(token, tag="unread") for token in said[len(subject) : -1]]
        has = untyped("has", that.span[0])
        return [*split[0], that, has, *subject, *posture, said[-1], untyped("it", end)]
    *subject, verb = said
    done = replace(verb, word=lexicon.passive(verb.word).removesuffix(" by"))
    return [*split[0], that, untyped("is", that.span[0]), done, untyped("by", end), *subject]


def restore(tokens: list[Token]) -> Restored | None:
    """None unless the phrase opens with a noun and such a clause. Something more may be said of
    the noun: "the hat she wears is red", "is the hat she wears red"."""
    asks = tokens[0].word in ("is", "are")
    for at in range(3 + asks, len(tokens)):
        said = [untyped(tokens[0].word, tokens[at].span[0])] * asks + tokens[at:]
        if said[0].word not in ("is", "are", *_HAS) or not said[1:]:
            continue
        opening = _object_in_place(tokens[asks:at])
        if opening and opening.tokens[-1] is opening.asked and not _goes_on(tokens[at - 1 :]):
            that = untyped("that", said[0].span[0])
            return Restored([*opening.tokens, that, *said], opening.asked)
    return _object_in_place(tokens)


def _goes_on(tokens: list[Token]) -> bool:
    """Whether the verb that they open with keeps the preposition after it, as in "rides on red"
    but not in "holds on the table"."""
    verb, word, *rest = tokens
    has_object = bool(rest) and rest[0].word in words.DETERMINERS
    return (_base(verb), word.word) in verbs.GOVERNED or (_is_preposition(word) and not has_object)


def _object_in_place(tokens: list[Token]) -> Restored | None:
    """The object goes before a closing "in her hand"."""
    said = [token.word for token in tokens[-3:]]
    on_the_body = (
        len(tokens) > 5
        and said[0] in ("in", "on")
        and said[1] in words.POSSESSIVES
        and (kind_named(tokens[-1]) == "body" or said[2] == "back")
    )
    end = len(tokens) - 3 * on_the_body
    split = _split(tokens[:end])
    if split is None:
        return None
    named, clause, is_marked = split
    whole = _without_object(clause, is_marked)
    return Restored([*with_doer_named(whole), *named, *tokens[end:]], named[-1]) if whole else None


def _split(tokens: list[Token]) -> tuple[list[Token], list[Token], bool] | None:
    """The opening noun phrase, the clause after it, and whether its first words mark it as a
    clause: "that", "the" or "she" do, while "a" may just start the next thing of a list."""
    for at, (noun, following) in enumerate(pairwise(tokens[:-1]), 1):
        asks = at == 1 and noun.word == "what"
        if following.word == "whose" or not (asks or _may_name(tokens[:at])):
            return None
        relative = following.word in _RELATIVE
        clause = tokens[at + relative :]
        first = clause[0].word
        is_marked = relative or first in (*DOERS, "the", *words.POSSESSIVES, "nobody", "no")
        opens = first in (*DOERS, *words.DETERMINERS, "no") or kind_named(clause[0]) == "person"
        opens |= relative and (first in words.NUMBERS or kind_named(clause[0]) == "animal")
        kind = kind_named(noun)
        sought = kind in ("thing", "animal", "place", "clothing")
        sought |= noun.word in ("thing", "object", "item")
        sought |= kind == "person" and (is_marked or first in words.ARTICLES)
        if opens and (asks or sought):
            if kind == "clothing" and not relative and kind_named(following):
                return None  # "blue shirt guy is eating"
            head = replace(noun, word="object") if asks else noun
            return [*tokens[: at - 1], head], clause, is_marked
    return None


def _may_name(tokens: list[Token]) -> bool:
    """Whether they may be one noun phrase, as "the red cup" may, but not "a man holding cups"."""
    said = list(dropwhile(lambda token: token.word in words.DETERMINERS, tokens))
    acts = any(kind_named(a) in ANIMATE and _is_inflected(b) for a, b in pairwise(said))
    return not acts and FUNCTION_WORDS.isdisjoint(token.word for token in said)


def _is_inflected(token: Token) -> bool:
    return (lexicon.verb_form(token.word) or ("", ""))[1] in ("ing", "s")


def _base(token: Token) -> str:
    return (lexicon.verb_form(token.word) or ("",))[0]


def _is_preposition(token: Token) -> bool:
    """The table of relations also has verbs, such as "holds" and "has"."""
    is_verb = token.word in _HAS or _base(token) in verbs.TRANSITIVE
    return token.word in words.RELATIONS and not is_verb and token.word not in _ADVERBS


def _without_object(clause: list[Token], is_marked: bool) -> list[Token] | None:
    """The clause with its verb as a participle, if it ends where an object should be."""
    end = len(clause) - _is_preposition(clause[-1])
    if end < 2 or any(token.word in (*words.CLAUSE_WORDS, ",") for token in clause[1:]):
        return None
    (*subject, verb), stranded = clause[:end], clause[end:]
    if verb.word in words.COPULAS:
        return clause if stranded else None
    if verb.word in _HAS:
        return clause if is_marked and not stranded and _is_doer(subject) else None
    base, ending = lexicon.verb_form(verb.word) or ("", "")
    if not base or (base, clause[-1].word) == ("look", "on"):
        return None
    helpers = [token for token in subject[-2:] if token.word in (*words.COPULAS, "not")]
    is_doer = _is_doer(subject[: len(subject) - len(helpers)])
    acts = is_marked and is_doer and is_action(verb.word) and base not in _TAKE_NO_OBJECT
    if not (stranded or acts or base in verbs.TRANSITIVE):
        return None
    if stranded and ending in ("ing", "s") and not kind_named(verb):
        return clause
    if ending == "ing":
        return clause if helpers else None
    many = subject[-1].word in ("they", "we") or lexicon.is_plural(subject[-1].word)
    agrees = ending or many or base in verbs.SAME_IN_PAST
    is_verb = base in (*verbs.TRANSITIVE, *verbs.POSTURES) or not (
        kind_named(verb) or lexicon.describes(verb.word)
    )
    moves = is_marked and base in verbs.OF_THINGS and bool(kind_named(subject[-1]))
    opened = is_marked or subject[0].word in words.DETERMINERS
    if helpers or not (agrees and is_verb and opened and (is_doer or moves)):
        return None
    doing = replace(verb, word=lexicon.present_participle(base))
    return [*subject, untyped("is", verb.span[0]), doing, *stranded]


def _is_doer(subject: list[Token]) -> bool:
    """Whether these words name a person or an animal, and say no more than which."""
    said = [token.word for token in subject]
    if not said or any(word in FUNCTION_WORDS - {*_IN_A_SUBJECT, *DOERS} for word in said):
        return False
    if said[-1] in (*DOERS, *_NOBODY):
        return True
    complete = kind_named(subject[-1]) or said[-1] in (*words.SHADES, *words.PLACES)
    placed = any(word in words.RELATIONS for word in said)
    named = subject if placed else subject[-1:]
    return bool(complete) and any(kind_named(token) in ANIMATE for token in named)
