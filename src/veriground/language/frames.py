"""Turns a question into what it asks for: "who is holding it?" asks for a person who is."""

from dataclasses import dataclass, replace

from veriground.language import lead_ins, lexicon, relatives, words
from veriground.language.questions import with_verb
from veriground.language.relatives import DOERS, with_doer_named
from veriground.language.tokens import (
    FUNCTION_WORDS,
    Found,
    Token,
    dropped,
    kind_named,
    read_as,
    read_as_two,
    rewrite,
    unread,
    untyped,
)

_AUXILIARIES = ("is", "are", "was", "were", "does", "do", "did", "has", "can")
_OWNERS = {"his": "man", "her": "woman", "their": "person", "its": "animal"}
_OWNER = "(?:his|her|their|its|(?:the|a|an) [a-z]+ 's)"
_IN_A_HAND = (
    f"(?:^what (?:is|(?:does|do) (?:he|she|they|the [a-z]+) have)"
    f"|^(?:something|the (?:thing|object|item))(?: that is)?) in {_OWNER} (?:hands?|mouth)$"
)
_WITH_A_HAND = "(?:(?<=holding )|(?<=carrying ))in (?:his|her|their|its) (?:hands?|mouth)$"
_HAS_ON = "(?:(?<=man )|(?<=boy )|(?<=girl )|(?<=person )|(?<=child )|(?<=he ))has on$"
_WHOSE = "^whose(?: [a-z]+){1,3} (?:is|are) (?:this|that|these|those|it|they)$"
_WHAT_DOES = (
    "(?:(?<=^what )|(?<=^who ))(?:does|do|did) (?:he|she|they|the(?: [a-z]+){1,2}?) [a-z]+"
    "( (?:at|on|in|with|to|over))?$"
)
_WHICH_OF_TWO = (
    "^(?:who|what|which) (?:is ([a-z]+)|(?:is|has)(?: (?!or )[a-z]+){2,6})"
    " , (?:the|an?)(?: [a-z]+){1,2} or (?:the|an?)(?: [a-z]+){1,2}$"
)
_IN_DEPTH = ("closer", "nearer", "further", "farther")
_ASKERS = {"who": "person", "whom": "person", "what": "object", "which": "object"}


@dataclass(frozen=True)
class Framed:
    tokens: list[Token]
    auxiliary: str = ""
    """The verb that came first, so that "is the dog a poodle" has none between its two nouns."""
    asked: Token | None = None
    """The thing asked for, if it has become the object, as in "what is the man holding"."""


def _verb_last(found: Found) -> list[Token]:
    """ "Is the light green?" does not speak of light green."""
    verb, *subject = found.inside
    return [*subject, verb]


def _held(found: Found) -> list[Token]:
    """ "What is in her hand" and "what does she have in her hand" ask what she is holding."""
    sought, *said = found.inside[found.inside[0].word == "the" :]
    named = [t for t in said[:-1] if t.word not in (*_AUXILIARIES, "have", "in", "'s", "that")]
    if named[1:] and named[-1].word in words.POSSESSIVES:
        named.pop()
    noun = _OWNERS.get(named[-1].word) or DOERS.get(named[-1].word)
    holder = [untyped("the", named[0].span[0]), replace(named[0], word=noun)] if noun else named
    holding = replace(said[-1], word="holding")
    return [replace(sought, word="what"), untyped("is", sought.span[1]), *holder, holding]


def _owner(found: Found) -> list[Token]:
    """ "Whose hat is this" asks who has it."""
    whose, *owned, _, _ = found.inside
    return [replace(whose, word="who"), untyped("has", whose.span[1]), *owned]


def _as_progressive(found: Found) -> list[Token] | None:
    """ "What does the boy throw" as "what is the boy throwing"."""
    does, *subject, verb = found.inside[: len(found.inside) - bool(found.match[1])]
    if lexicon.verb_form(verb.word) != (verb.word, "") or verb.word in ("do", "say", "have"):
        return None
    doing = replace(verb, word=lexicon.present_participle(verb.word))
    return [replace(does, word="is"), *subject, doing, *found.inside[len(subject) + 2 :]]


def _one_of_two(found: Found) -> list[Token] | None:
    """ "Who is smiling, the man or the woman" asks for a man who is smiling or a woman who is. In
    "which is bigger", each is set against the other."""
    said = [token.word for token in found.inside]
    comma, choice = said.index(","), said.index("or")
    _, *asked = found.inside[:comma]
    first, second = found.inside[comma + 1 : choice], found.inside[choice + 1 :]
    if not (kind_named(first[-1]) and kind_named(second[-1])):
        return None
    word = found.match[1] or ""
    if not word.endswith("er") or kind_named(asked[-1]) or word in (*_IN_DEPTH, *words.SHADES):
        return [*first, found.inside[choice], *second, *asked]
    than = untyped("than", asked[-1].span[1])
    return [
        *first,
        asked[-1],
        than,
        *second,
        found.inside[choice],
        *second,
        asked[-1],
        than,
        *first,
    ]


def strip(phrase: str, tokens: list[Token]) -> Framed:
    tokens = rewrite(phrase, tokens, "^whatever", read_as("what"))
    tokens = rewrite(phrase, tokens, "^whichever", read_as("which"))
    tokens = lead_ins.strip(phrase, tokens)
    tokens = rewrite(phrase, tokens, "^is the light(?= [a-z]+$)", _verb_last)
    tokens = rewrite(phrase, tokens, _IN_A_HAND, _held)
    tokens = rewrite(phrase, tokens, _HAS_ON, read_as_two("is", "wearing"))
    tokens = rewrite(phrase, tokens, "(?<=^which )one(?= is .* or )", dropped)
    tokens = rewrite(phrase, tokens, _WHICH_OF_TWO, _one_of_two)
    tokens = rewrite(phrase, tokens, _WHOSE, _owner)
    tokens = rewrite(phrase, tokens, "(?<=^who )owns", read_as("has"))
    if tokens[0].word == "what":
        tokens = rewrite(phrase, tokens, _WITH_A_HAND, dropped)
        tokens = rewrite(phrase, tokens, "(?<=[a-z] )(?:doing|do|look(?:ing)? like)$", unread)
    if tokens[0].word == "what" and tokens[-1].tag == "unread":  # Only the doer can be found.
        doer = rewrite(phrase, tokens, "^what (?:is|are|does|do)", lead_ins.drop)
        return Framed(with_doer_named(doer))
    tokens = rewrite(phrase, tokens, _WHAT_DOES, _as_progressive)
    if len(tokens) < 2:
        return Framed(tokens)
    tokens = relatives.mark(phrase, tokens)
    if restored := relatives.restore(tokens):
        return Framed(restored.tokens, asked=restored.asked)
    first, second, *rest = tokens
    if first.word in _AUXILIARIES and not (
        first.word == "can" and second.word not in words.ARTICLES
    ):
        asked = rewrite(phrase, tokens[1:], "(?<=[a-z]{2} )(?<!the )present$", lead_ins.drop)
        return Framed(with_verb(asked) if first.word[0] == "d" else asked, first.word)
    if first.word in DOERS:
        return Framed(with_doer_named(tokens))
    if first.word not in _ASKERS:
        return Framed(tokens)
    if second.word == "of":  # "which of the dogs"
        return Framed([token for token in rest if token.word not in words.NUMBERS] or tokens)
    form = lexicon.verb_form(second.word)
    acts = form is not None and form[1] == "s" and bool(rest) and rest[0].word not in _AUXILIARIES
    if first.word != "who" and second.word not in FUNCTION_WORDS and not acts:
        at = next((at for at, token in enumerate(tokens) if token.word in _AUXILIARIES), 0)
        named, clause = [replace(first, word="the"), *tokens[1 : at or None]], tokens[at + 1 :]
        if at and len(clause) > 1 and _lacks_object(clause):  # "which cup is she holding"
            return Framed([*with_doer_named(clause), *named], asked=named[-1])
        return Framed([named[0], *tokens[1:]])  # "which dog is"
    sought = replace(first, word=_ASKERS[first.word])
    if second.word in _AUXILIARIES and len(rest) > 1 and _lacks_object(rest):
        return Framed([*with_doer_named(rest), sought], asked=sought)
    return Framed([sought, *tokens[1:]])


def _lacks_object(clause: list[Token]) -> bool:
    """Whether a clause has a subject, and ends in a verb or preposition: "the cat sitting on"."""
    first, last = clause[0].word, clause[-1].word
    ends_open = last in words.RELATIONS or (last.endswith("ing") and bool(lexicon.verb_form(last)))
    return (
        first in (*words.DETERMINERS, *DOERS) and ends_open and last not in ("doing", *words.KINDS)
    )
