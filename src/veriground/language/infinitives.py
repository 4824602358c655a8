"""Reads whose verb an infinitive is: in "a man helping a boy ride a bike", the boy rides."""

from dataclasses import replace
from itertools import takewhile

from veriground.language import appearance, lexicon, verbs, words
from veriground.language.roles import ANIMATE
from veriground.language.tokens import (
    FUNCTION_WORDS,
    Found,
    Token,
    is_in_name,
    kind_named,
    rewrite_all,
    unread,
    unread_link,
    unread_part,
    untyped,
)

_ATTENDING = (
    "watch(?:es|ing|ed)?|see(?:s|ing)?|observ(?:e|es|ing)|help(?:s|ing|ed)?|let(?:s|ting)?"
    "|mak(?:e|es|ing)|teach(?:es|ing)?|show(?:s|ing)?|encourag(?:e|es|ing)"
)
"""What follows the object of one of these is what that object does."""
_EVENTS = ("race", "show", "fight", "trial", "parade", "match", "ride")
"""A "horse race" is watched, and no horse need race for that."""
_CLAUSE_ENDS = ("while", "as", "but", ",", ".")


def _is_in_noun_phrase(token: Token) -> bool:
    return is_in_name(token) or token.word in words.DETERMINERS


def _is_infinitive(rest: list[Token]) -> bool:
    """Whether they open with a verb in its plain form, which is no noun here."""
    if not rest or rest[0].tag or lexicon.verb_form(rest[0].word) != (rest[0].word, ""):
        return False
    word, following = rest[0].word, rest[1].word if rest[1:] else ""
    if word in words.SHADES or (word in words.RELATIONS and lexicon.classes(word)[0] != "v"):
        return False
    if following in words.DETERMINERS:
        return True
    is_noun = kind_named(rest[0]) in (*ANIMATE, "clothing")
    opens_compound = lexicon.classes(word)[0] != "v" and following not in ("", *FUNCTION_WORDS)
    return appearance.is_action(word) and not (is_noun or opens_compound)


def _done_by_the_object(found: Found) -> list[Token] | None:
    """Reads "watching a boy swim" as "watching a boy who is swimming"."""
    governor, *rest = found.inside
    if not (found.before and found.previous not in words.DETERMINERS):  # "a watch", "a show"
        return None
    for at, noun in enumerate(takewhile(_is_in_noun_phrase, rest), 1):
        if kind_named(noun) not in ANIMATE or lexicon.classes(noun.word)[:1] == "a":
            continue
        marks = list(takewhile(lambda token: token.word in ("how", "to"), rest[at:]))
        said = [*rest[at + len(marks) :], *found.after]
        if not (rest[at + len(marks) :] and _is_infinitive(said)):
            continue
        has_object = bool(said[1:]) and said[1].word in words.DETERMINERS
        if kind_named(noun) == "animal" and said[0].word in _EVENTS and not (marks or has_object):
            return None
        doing = replace(said[0], word=lexicon.present_participle(said[0].word))
        who_is = [untyped(word, doing.span[0]) for word in ("who", "is")]
        return [governor, *rest[:at], *who_is, doing, *rest[at + len(marks) + 1 :]]
    return None


def _yet_to_happen(found: Found) -> list[Token] | None:
    """In "holding a ball for a dog to catch", nobody catches anything."""
    at = next(at for at, token in enumerate(found.inside) if token.word == "to")
    named, awaited = found.inside[:at], found.inside[at:]
    if not (all(map(_is_in_noun_phrase, named[1:])) and kind_named(named[-1])):
        return None
    if not _is_infinitive(awaited[1:]):
        return None
    said = list(takewhile(lambda token: token.word not in _CLAUSE_ENDS, awaited))
    return [*named, *unread_part(found, said), *awaited[len(said) :]]


def _unseen_aim(found: Found) -> list[Token] | None:
    """Whoever is "running to escape" is seen running, though not why."""
    doing, aim = (lexicon.verb_form(word) for word in (found.previous, found.inside[-1].word))
    if not (doing and aim and found.follows_person) or doing[0] in verbs.INTENDING or aim[1]:
        return None
    is_verb = lexicon.classes(aim[0])[0] == "v" and not lexicon.kind(aim[0])
    if not is_verb or appearance.is_action(aim[0]) or not appearance.is_action(found.previous):
        return None
    return unread_link(found) if found.following in words.DETERMINERS else unread(found)


_RULES = (
    (f"(?:{_ATTENDING})(?: (?!(?:{_ATTENDING}) )[a-z]+){{2,}}", _done_by_the_object),
    ("(?<=[a-z] )for(?: [a-z]+){1,4}? to(?: [a-z]+)+", _yet_to_happen),
    ("(?<=ing )to [a-z]+", _unseen_aim),
)


def mark(phrase: str, tokens: list[Token]) -> list[Token]:
    """Give each such verb to the one who does it, or leave it unchecked if none does yet."""
    return rewrite_all(phrase, tokens, _RULES)
