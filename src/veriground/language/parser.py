"""Reads a phrase into a Query, one stage after another."""

import re
from collections.abc import Mapping
from dataclasses import replace

from veriground.core.errors import InputError
from veriground.core.limits import MAX_PHRASE_CHARACTERS
from veriground.language import (
    actions,
    boilerplate,
    class_names,
    clauses,
    colour_questions,
    comparisons,
    compounds,
    contents,
    contractions,
    counts,
    degrees,
    denials,
    ellipses,
    events,
    false_friends,
    frames,
    framing,
    headings,
    idioms,
    infinitives,
    lexicon,
    likenesses,
    mutual,
    names,
    phrases,
    placements,
    poses,
    prepositions,
    pronouns,
    purposes,
    recipients,
    run_ons,
    run_together,
    senses,
    settings,
    shades,
    sides,
    slips,
    spelling,
    whereabouts,
    words,
    writing,
)
from veriground.language.attachment import Reader
from veriground.language.chunks import chunk
from veriground.language.foreign import is_foreign
from veriground.language.people import NOTHING, IsPrivate, Screen
from veriground.language.predicates import quantified
from veriground.language.query import Link, Query, Span, Term, Thing, implied
from veriground.language.questions import with_copula
from veriground.language.roles import STATES, Chunk, is_modifier
from veriground.language.surfaces import merge_surfaces
from veriground.language.tokens import Token, join, spanning, split
from veriground.language.wearers import as_wearer
from veriground.language.words import WORN

_STAGES = (
    *(
        slips,
        run_ons,
        class_names,
        ellipses,
        events,
        shades,
        denials,
        false_friends,
        placements,
        senses,
        mutual,
    ),
    *(comparisons, pronouns, counts, contents, headings, settings, poses, infinitives, actions),
    *(purposes, likenesses, idioms, compounds),
    *(recipients, prepositions, whereabouts, sides, degrees),
)
"""Each rewrites some of the tokens, in this order."""
_TAG = re.compile(
    r"</?(?:[abipu]|br|div|em|font|h[1-6]|image|img|li|ref|span|strong|ul)"
    r"(?: ?/|\s[^<>=]*=[^<>]*)?>",
    re.IGNORECASE,
)
_SEPARATORS = (",", ";", ".")
_SILENT_ROLES = ("and", "or", "of", "'s", "is", "break", "pronoun", "made of", "both")
"""Connectives that need no term of their own."""


def check_phrase(phrase: str) -> None:
    if not isinstance(phrase, str):
        raise InputError(f"the phrase must be text, not {type(phrase).__name__}")
    if len(phrase) > MAX_PHRASE_CHARACTERS:
        raise InputError(
            f"the phrase has {len(phrase):,} characters; the limit is {MAX_PHRASE_CHARACTERS:,}"
        )
    if not phrase.strip():
        raise InputError("the phrase is empty")
    if not any(map(str.isalnum, phrase)):
        raise InputError(f"the phrase {phrase!r} has no words")


def parse(
    phrase: str, nouns: Mapping[str, str] | None = None, is_private: IsPrivate | None = None
) -> Query:
    """`nouns` maps a model's own nouns to their kinds, and its describing words to "attribute".

    Those are never taken for misspellings, and their compounds stay whole. `is_private` applies
    the rule on people to what the lexicon cannot tell.
    """
    check_phrase(phrase)
    nouns = nouns or {}
    plain = _without_tags(phrase)
    typed = run_together.mark(phrase, writing.mark(plain), nouns)
    tokens = spelling.correct(typed, nouns)
    corrections = {new.span: new.word for old, new in zip(typed, tokens, strict=True) if new != old}
    if _is_foreign(phrase, typed, tokens, nouns):
        first, *_, last = split(plain) * 2
        whole = spanning(phrase, first, last, "")
        noun = whole.term(" ".join(whole.text.lower().split()))
        if is_private and is_private(noun.text, True):
            return Query(phrase, NOTHING, unchecked=(noun,), withheld=(noun,))
        return Query(phrase, Thing(noun, ""), foreign=True)

    tokens = boilerplate.mark(phrase, tokens)
    unread = [token.term() for token in tokens if token.tag == "unread"]
    tokens = framing.mark(phrase, [token for token in tokens if token.tag != "unread"])
    tokens, colour_asked = colour_questions.strip(contractions.mark(phrase, tokens))
    framed = frames.strip(phrase, tokens)
    tokens = framed.tokens
    for stage in _STAGES:
        tokens = stage.mark(phrase, tokens)
    unread += [token.term() for token in tokens if token.tag == "unread"]
    tokens = [token for token in tokens if token.tag != "unread"]
    tokens = names.mark(phrase, join(phrase, tokens, nouns), nouns)
    if tokens and framed.auxiliary in ("is", "are", "was", "were"):
        tokens = with_copula(tokens)
    classes = _class_list(phrase, tokens)
    parts = classes or [clauses.bind(phrase, chunk(tokens))]
    readers = [Reader(phrase, bool(framed.auxiliary)) for _ in parts]
    screen = Screen(phrase, nouns, is_private)
    things = []
    for reader, chunks in zip(readers, parts, strict=True):
        reader.read(chunks)
        thing = reader.head.finish()
        thing = thing if reader.head.determiner in ("a", "an") else as_wearer(thing)
        thing = merge_surfaces(screen.head(thing))
        things.append(_seen_from(thing, framed.asked) if framed.asked else thing)

    for term in screen.withheld:  # A name is no misspelling: "Messi" was not read as "mess".
        corrections.pop(term.span, None)
    query = Query(
        phrase,
        things[0],
        withheld=_in_order(screen.withheld),
        setting=tuple(readers[0].setting),
        listed=tuple(things[1:]),
        corrections=corrections,
        colour_asked=colour_asked,
    )
    query = replace(query, head=quantified(phrase, query.head, query.terms()))
    spent = [span for reader in readers for span in reader.spent]
    left = _left_over(query, [part for chunks in parts for part in chunks], spent)
    return replace(query, unchecked=_in_order([*query.withheld, *left, *unread]))


def _without_tags(phrase: str) -> str:
    """With spaces for the HTML tags of a pasted caption, so that each word keeps its place."""
    text = _TAG.sub(lambda tag: " " * len(tag[0]), phrase)
    return text if any(map(str.isalnum, text)) else phrase


def _in_order(terms: list[Term]) -> tuple[Term, ...]:
    by_span = {term.span: term for term in terms if term.text}
    return tuple(by_span[span] for span in sorted(by_span))


def _is_foreign(
    phrase: str, typed: list[Token], tokens: list[Token], nouns: Mapping[str, str]
) -> bool:
    def is_english(word: str) -> bool:
        return word in nouns or spelling.is_word(word)

    if not is_foreign(typed, tokens, is_english):
        return False
    joined = join(phrase, tokens, nouns)
    return len(joined) > 1 or not (joined[0].noun in nouns or (tokens[1:] and joined[0].kind))


def _class_list(phrase: str, tokens: list[Token]) -> list[list[Chunk]]:
    """The items of a bare list such as "cat, laptop" or "cat . laptop ."; none if it is not one."""
    items: list[list[Token]] = [[]]
    for token in tokens:
        if token.word in _SEPARATORS:
            items.append([])
        else:
            items[-1].append(token)
    parts = [chunk(item) for item in items if item]
    if len(parts) < 2 or any([part.role for part in each] != ["noun phrase"] for each in parts):
        return []
    lasts = [item[-1] for item in items if item]
    if any(last.word in STATES or (is_modifier(last) and not last.kind) for last in lasts):
        return []  # "a dry, rocky bank"
    drafts = [phrases.read(each[0].tokens, phrase, True) for each in parts]
    if not all(draft.noun and draft.determiner in ("", "a", "an") for draft in drafts):
        return []
    dressed = any(draft.kind in WORN and (draft.colours or draft.attributes) for draft in drafts)
    # "Man, red shirt" describes one person.
    return [] if dressed and any(draft.kind == "person" for draft in drafts) else parts


def _seen_from(thing: Thing, asked: Token) -> Thing:
    """ "The man holding what" becomes "what, held by the man"."""
    link = next((link for link in thing.links if link.thing.noun.span[1] == asked.span[1]), None)
    if link is None:
        return thing
    rest = replace(thing, links=tuple(each for each in thing.links if each is not link))
    relation, name = link.relation, link.name
    if rest.noun.negated:  # "the chair that nobody is sitting on"
        rest = replace(rest, noun=replace(rest.noun, negated=False))
        relation = replace(relation, negated=not relation.negated)
    if relation.word in words.CONVERSES:
        converse = words.BEARING if relation.word == "on" else words.CONVERSES[relation.word]
        back = Link(replace(relation, word=converse), rest)
    else:
        doing = implied("doing", name.span, relation.negated)
        back = Link(doing, rest, replace(name, word=lexicon.passive(name.word), negated=False))
    return replace(link.thing, links=(*link.thing.links, back))


def _left_over(query: Query, chunks: list[Chunk], spent: list[Span]) -> list[Term]:
    """The content words that ended in no term, so that none is ever dropped silently."""
    things = [each for thing in (query.head, *query.listed) for each in thing.things()]
    relations = [link.relation for thing in things for link in thing.links]
    spans = [*spent, *(term.span for term in (*query.terms(), *query.withheld, *relations))]
    covered = {at for span in set(spans) for at in range(*span)}
    left = []
    for part in chunks:
        silent = part.role in _SILENT_ROLES
        placed = any(token.word in words.POSITIONS for token in part.tokens)
        for token in [*part.tokens * (not silent), *part.adverbs]:
            plain = token.word in (*words.DETERMINERS, "or", "/", ",", "with")
            if not (
                plain or token.span[0] in covered or (placed and token.word in words.PLACE_WORDS)
            ):
                left.append(token.term())
    return left
