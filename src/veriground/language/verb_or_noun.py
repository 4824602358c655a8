"""Tells whether a word that can be a verb is one where it stands.

Most short names of things can be: "a man in red trains a dog", but "trucks and trains".
"""

from itertools import pairwise, takewhile
from typing import NamedTuple

from veriground.language import appearance, lexicon, verbs, words
from veriground.language.roles import (
    ANIMATE,
    STATES,
    Chunk,
    continues,
    is_modifier,
    is_number,
    is_participle,
    role_of,
)
from veriground.language.tokens import Token
from veriground.language.words import WORN

_DO = ("do", "does", "did", "doesn't", "don't", "didn't", "doesnt", "dont", "can't", "cannot")
_NEW_CLAUSE = ("while", "whilst", "as", "when", ".")
_SEVERAL = {word for word, value in words.NUMBERS.items() if value > 1}
_TRAVELLING = frozenset("blow break creep drift drip filter flow poke spill stream".split())
_STAYING = verbs.POSTURES | {"dangle", "glow", "grow", "hang", "mount", "shine"}
_DONE_TO_THINGS = frozenset(
    "catch cut drink eat hit hug kick play pull push read throw use watch".split()
)
"""No thing does these, as a kite flies and a door swings."""
_QUALIFYING_PLURALS = ("sports", "arts", "ropes", "goods", "sales")
"""These open compounds, as in "a sports team", and are no verb's subject there."""
_FACILITIES = ("wall", "machine", "park", "rink", "pan", "course")
"""What comes before one says what it is for: "a rock climbing wall"."""
_OBJECTS = (*words.DETERMINERS, "him", "them", "each other")
"""What an object opens with."""
_JOINING = ("and", "or", "break", "instead", "except", "not")


class _Word(NamedTuple):
    """The word in question, with its verb's base and ending, and the token after it."""

    token: Token
    base: str
    ending: str
    following: Token | None

    @property
    def is_mostly_verb(self) -> bool:
        return lexicon.classes(self.base)[:1] == "v"

    @property
    def has_object(self) -> bool:
        return self.following is not None and self.following.word in _OBJECTS

    @property
    def governs(self) -> bool:
        return self.has_object or role_of(self.following) == "relation"


class _Clause(NamedTuple):
    """What is known of the clause so far."""

    animate: bool
    plural: bool
    """Its subject is, or joins two people or animals with "and"."""
    has_main_verb: bool

    def awaits(self, word: _Word) -> bool:
        """Whether the word is an action, in the form that its missing main verb would have."""
        agrees = word.ending == ("" if self.plural else "s")
        acts = self.animate and appearance.is_action(word.token.word)
        return agrees and acts and not self.has_main_verb


def _ending(part: Chunk) -> str | None:
    """That of the verb that it opens with."""
    form = lexicon.verb_form(part.word) if part.role in ("verb", "relation") else None
    is_verb = part.role == "verb" or words.RELATIONS.get(part.word) in (*words.ACTS, "having")
    return form[1] if form and (is_verb or form[1] == "s") else None


def _is_main_verb(part: Chunk) -> bool:
    return part.role == "is" or _ending(part) in ("s", "")


def _last_clause(chunks: list[Chunk]) -> list[Chunk]:
    return [*takewhile(lambda part: part.word not in _NEW_CLAUSE, reversed(chunks))][::-1]


def _clause(chunks: list[Chunk]) -> _Clause:
    parts = _last_clause(chunks)
    subject = takewhile(lambda part: part.role in ("noun phrase", "and", "of"), parts)
    nouns = [part.tokens[-1] for part in subject]
    joined = any(a.role == "and" and b.tokens[-1].kind in ANIMATE for a, b in pairwise(parts))
    return _Clause(
        any(noun.kind in ANIMATE for noun in nouns),
        joined or any(noun.plural or noun.word in words.SAME_IN_PLURAL for noun in nouns),
        any(map(_is_main_verb, parts)),
    )


def acts(token: Token, chunks: list[Chunk], following: Token | None) -> bool:
    """`chunks` are all that came before it."""
    form = lexicon.verb_form(token.word)
    if form is None or (token.word == "lots" and role_of(following) == "of"):
        return False
    word = _Word(token, *form, following)
    if all(each.role in ("not", "setting") for each in chunks):
        return _opens_phrase(word)
    if chunks[-1].role != "noun phrase":
        return _after_connective(word, chunks)
    last = chunks[-1].tokens[-1]
    if last.word == "," or role_of(last) == "or":
        return False
    if is_modifier(last) and not _ends_noun_phrase(chunks[-1].tokens):
        return _after_modifier(word, chunks)
    named = bool(last.noun) or not lexicon.knows(last.word) or last.word in words.GENERIC
    return named and _after_noun(word, chunks)


def _ends_noun_phrase(run: list[Token]) -> bool:
    """Whether its last word is a noun here, though it often describes one: "a bikini top"."""
    looks = (t.kind or t.word in words.SHADES or is_participle(t) for t in run[1:-1])
    garment = run[-1].word == "top" and any(looks)
    return run[-1].word == "one" or garment


def _opens_phrase(word: _Word) -> bool:
    """As in "sitting on a bench" and "eating pizza"."""
    token, following = word.token, word.following
    of_a_thing = following and following.kind == "thing" and not is_modifier(following)
    if word.ending == "ing" and word.base in _DONE_TO_THINGS and of_a_thing:
        return True
    return (
        word.ending in ("ing", "ed")
        and not (token.kind or token.word in words.KINDS)
        and following is not None
        and not continues(following)
        and role_of(following) not in ("and", "or", "break", "of", "is")
    )


def _after_modifier(word: _Word, chunks: list[Chunk]) -> bool:
    """As in "a man in red running", but not "a red running shoe"."""
    token, following, run = word.token, word.following, chunks[-1].tokens
    placed = run[-1].word in words.POSITIONS
    if run[0].word in words.DETERMINERS and not placed:  # "An orange sits on a table."
        named = len(run) > 1 and run[-1].kind == "thing"
        return named and word.base in _STAYING and word.governs
    if not (continues(following) or token.kind):
        return _after_noun(word, chunks)
    clause, link = _clause(chunks), words.RELATIONS.get(chunks[-2].word) if chunks[1:] else None
    dressed = run[-1].word in (*words.SHADES, *words.TONES) and link in ("within", "wearing")
    if not (clause.animate and (dressed or (placed and link))):
        return False
    if word.has_object:
        return word.ending in ("ing", "s") or clause.awaits(word)
    if _is_awaited(word, clause):
        return True  # "a man in blue climbs up a cliff", "while a boy in red watches"
    if token.kind in ("place", "clothing") or not appearance.is_action(token.word):
        return False
    if word.ending == "ing":
        return not (following and (following.kind == "clothing" or following.word in words.OUTFITS))
    return word.ending == "s" and dressed and not (clause.plural or clause.has_main_verb)


def _is_awaited(word: _Word, clause: _Clause) -> bool:
    """Whether it is the main verb that a person or an animal still lacks."""
    worn = word.token.kind in WORN and word.base != "watch"
    worn |= word.following is not None and word.following.kind == "clothing"  # "swim caps"
    is_noun = worn or role_of(word.following) == "of"
    return clause.awaits(word) and word.is_mostly_verb and not is_noun


def _after_noun(word: _Word, chunks: list[Chunk]) -> bool:
    """Whether it says what that noun does, or what the clause's subject does."""
    (token, base, ending, following), run = word, chunks[-1].tokens
    noun = run[-1]
    if any(token.word in each for each in (words.SHADES, words.POSITIONS, words.PEOPLE)):
        return False
    if token.word in STATES and not word.has_object:
        return False  # "with its doors open"
    if ending == "ed" and following and continues(following):
        names = following.noun or is_modifier(following)
        if names and noun.kind not in ANIMATE and following.word not in verbs.DIRECTIONS:
            return False  # "a snow covered slope"
    made = noun.word in words.MATERIALS | words.PATTERNS and not word.has_object
    if made and ((ending == "s" and token.kind) or (ending == "ing" and continues(following))):
        return False  # "leather handles", "a glass baking dish"
    if ending == "ing" and noun.kind not in ANIMATE and following and following.word in _FACILITIES:
        return False
    if token.noun is None or word.has_object:
        return bool(ending) or not is_modifier(token)
    if base == "watch" and ending != "ing":  # "a gold watch"
        clause = _clause(chunks)
        dressed = noun.kind == "clothing" and clause.animate and (ending == "s" or noun.plural)
        return noun.kind in ANIMATE or not noun.kind or dressed
    if ending == "ing":
        listed = lexicon.is_listed_noun(token.word)  # "winter clothing"
        dressed = noun.kind == "clothing" != token.kind and _clause(chunks).animate
        moves = base in ("head", "back") and following is not None  # "a bus heading north"
        acting = noun.kind in ANIMATE or dressed or moves
        return not token.kind or acting or (word.is_mostly_verb and not listed)
    if ending == "s":
        if base in _TRAVELLING and _leads_on(following):  # "sunlight streams through a window"
            return True
        if _ends_compound(word, run):
            return False
        singular = run[0].word in words.SINGULAR and token.word not in words.PAIRS
        singular |= noun.word in words.PEOPLE and noun.word != "baby" and token.kind not in WORN
        acting = noun.kind in ANIMATE and token.kind not in WORN and following is not None
        acting = acting and not (base == "dog" and noun.kind == "animal")  # "pug dogs"
        # "Traffic cones" and "bus stops" end there, whereas "the bus stops at a light" goes on.
        goes_on = (
            following is not None or noun.kind in ANIMATE or not (token.kind or base == "stop")
        )
        return singular or acting or (word.is_mostly_verb and goes_on and token.kind not in WORN)
    if noun.word in words.SAME_IN_PLURAL and word.is_mostly_verb:  # "sheep graze", "a fish stick"
        return ending == "ed" or not token.kind or is_number(run[0])
    if ending == "ed" or token.kind in WORN:
        return ending == "ed"
    if noun.word in _QUALIFYING_PLURALS:
        return False
    if noun.word == "couple" and len(chunks) == 1:  # "a couple kiss", but not "a couple photo"
        return word.is_mostly_verb
    return noun.plural or _agrees_with_subject(word, noun, _clause(chunks))


def _leads_on(token: Token | None) -> bool:
    """Whether it is a preposition of a path, such as "through", "over" or "from"."""
    word = token.word if token else ""
    return words.RELATIONS.get(word) == "around" or word == "over"


def _ends_compound(word: _Word, run: list[Token]) -> bool:
    """For a word in -s, as in "door handles on a car" and "dog treats on the floor"."""
    opener, noun = run[0].word, run[-1]
    if (
        opener in words.SINGULAR
        or noun.plural
        or noun.word in (*words.SAME_IN_PLURAL, *words.PAIRS)
    ):
        return False
    counted = opener in _SEVERAL or run[0].bounds[0] > 1
    if counted or (word.following is not None and word.following.word in ("are", "were")):
        return noun.word not in words.PEOPLE  # "two tourist boats", "the tire swings are red"
    if word.token.kind not in ("thing", "place", "animal"):
        return False
    if noun.kind in ANIMATE:
        kept = word.base in ("toy", "treat", "bowl", "track", "print", "cage", "saddle")
        return noun.kind == "animal" and kept
    moves = word.base in verbs.MOVEMENTS and opener in words.DETERMINERS
    transitive = continues(word.following)  # "snow coats trees"
    particle = word.following is not None and word.following.word in ("up", "out", "off")
    moves |= particle and word.is_mostly_verb  # "paint peels off a wall"
    return noun.kind != "clothing" and not (moves or transitive or word.base in verbs.OF_THINGS)


def _agrees_with_subject(word: _Word, noun: Token, clause: _Clause) -> bool:
    """For a verb with no ending after a singular: "a man and a woman hug"."""
    token, following = word.token, word.following
    if not clause.animate or clause.has_main_verb:
        return False
    if not clause.plural:  # Typed in haste: "woman walk dog", "a dog play with a ball".
        doer = noun.word in words.PEOPLE or (noun.kind == "animal" and word.governs)
        verbal = word.is_mostly_verb and (not token.kind or word.base in verbs.POSTURES)
        return doer and verbal and noun.word != "baby" and appearance.is_action(token.word)
    if not appearance.is_action(token.word) or (is_modifier(token) and not word.is_mostly_verb):
        return False
    if noun.word in words.PEOPLE and noun.word != "baby":
        return True
    if noun.kind in (*ANIMATE, "clothing"):
        return not token.kind or (word.is_mostly_verb and word.governs)
    goes_on = word.governs or (following is not None and following.word in verbs.DIRECTIONS)
    return goes_on and not token.kind and token.word not in words.SCENES


def _after_connective(word: _Word, chunks: list[Chunk]) -> bool:
    (token, _, ending, following), before = word, chunks[-1]
    if is_modifier(token) and ending != "ing" and not (ending == "ed" and word.governs):
        return False
    if before.role == "relation":
        return _after_relation(word, chunks)
    if before.role in ("of", "'s", "made of"):
        return False
    if ending == "s" and (before.word == "who" or (before.word == "that" and word.has_object)):
        return True
    if _opens_clause(word, chunks):
        return True
    if before.word == "no" and (token.kind or (ending == "ed" and continues(following))):
        return False  # "no leaves", "no folded chairs"
    copula = next((each for each in reversed(chunks) if each.role != "not"), before)
    if before.role in _JOINING and (settled := _in_list(word, chunks)) is not None:
        return settled
    if ending == "ing":
        if before.role == "verb" and continues(following):  # "chasing flying birds"
            earlier = lexicon.verb_form(before.word)
            return earlier is not None and earlier[0] in verbs.INTRANSITIVE | {"walk", "run", "go"}
        return copula.role == "is" or token.word not in words.KINDS
    if before.role == "verb":
        return ending == "ed" and word.governs
    if copula.word in _DO or before.word in _DO:
        return True
    if copula.role == "is":
        return (ending == "ed" or token.word in verbs.SAME_IN_PAST) and not continues(following)
    verbal = word.is_mostly_verb and token.kind not in WORN
    if before.role in _JOINING and not ending:
        # "Cat, stop sign" and "a cup and remote control" go on with nouns.
        return verbal and any(each.role == "verb" for each in chunks) and not token.kind
    return verbal or (not token.kind and (word.governs or ending == "ed"))


def _opens_clause(word: _Word, chunks: list[Chunk]) -> bool:
    """As in "as they shop", "men who look alike" and "while crossing a bridge"."""
    before, earlier = chunks[-1].word, chunks[-2].tokens[-1] if chunks[1:] else None
    opens = before == "it" and earlier is not None and earlier.word in _NEW_CLAUSE
    if opens or before in ("he", "she", "they"):
        return word.ending == ("" if before == "they" else "s")
    if before in ("who", "that") and earlier and earlier.plural:
        return not word.ending and word.is_mostly_verb
    return before in ("while", "whilst") and word.ending == "ing" and word.governs


def _is_plainly_verb(word: _Word) -> bool:
    return word.governs and word.is_mostly_verb and appearance.is_action(word.token.word)


def _after_relation(word: _Word, chunks: list[Chunk]) -> bool:
    """As in "ready to catch" and "sitting around eating pizza"."""
    leading = chunks[-2].tokens[-1].word if chunks[1:] else ""
    earlier = (lexicon.verb_form(leading) or ("",))[0]
    if chunks[-1].word == "around":
        return word.ending == "ing" and earlier in verbs.POSTURES and not word.token.kind
    about = chunks[-1].tokens[0].text.lower().endswith(("about to", "ready to"))
    meant = about or earlier in verbs.INTENDING or word.has_object
    following = word.following.word if word.following else ""
    takes = following in ("", "up", *words.PRONOUNS)  # "to pick up passengers", "to catch it"
    takes |= chunks[-2].role == "verb" and word.base in verbs.TRANSITIVE if chunks[1:] else False
    verbal = not word.token.kind or (word.is_mostly_verb and takes)
    return chunks[-1].word == "to" and not word.ending and (meant or verbal)


def _is_second_verb(word: _Word, chunks: list[Chunk]) -> bool:
    """As in "sit and watch" and "girls wear hats and dance on a stage", where it has the form of
    the clause's main verb. After a noun it might as well be another: "wear shirts and ties"."""
    parts = _last_clause(chunks)
    alike = word.ending in ("", "s") and any(_ending(part) == word.ending for part in parts)
    if not (alike and _clause(chunks).animate and appearance.is_action(word.token.word)):
        return False
    last = next(part for part in reversed(parts) if part.word != ",")
    if last.role != "noun phrase" or word.has_object:
        return not continues(word.following) or word.is_mostly_verb
    if word.token.plural and last.tokens[-1].plural:
        return False
    nameless = not word.token.kind or (word.base in verbs.POSTURES and not word.ending)
    return nameless and not continues(word.following)


def _in_list(word: _Word, chunks: list[Chunk]) -> bool | None:
    """After "and" and the like, a word is usually of the sort that came before. None if that
    settles nothing."""
    (token, _, ending, following), joint, clause = word, chunks[-1], _clause(chunks[:-1])
    earlier = next((part for part in reversed(chunks[:-1]) if part.word != ","), joint)
    if joint.role == "and" and _is_second_verb(word, chunks[:-1]):
        return True
    if token.kind == "clothing" and not word.has_object:
        return None
    if not ending:  # "People sit and stand by a car", "Two men, one in a hat, stand by a car".
        awaited = joint.word == "," and clause.animate and clause.plural
        awaited = earlier.role == "verb" or (awaited and not clause.has_main_verb)
        return True if awaited and (_is_plainly_verb(word) or word.has_object) else None
    if joint.role == "not":  # "a man not painting"
        return True if ending == "ing" and clause.animate and token.kind != "place" else None
    if earlier.role == "verb":  # "smiles and waves"
        alike = (lexicon.verb_form(earlier.word) or ("", ""))[1] == ending
        alike = alike or word.base in verbs.LINKING
        return True if alike and appearance.is_action(token.word) else None
    if earlier.role != "noun phrase" or not (joint.role in ("and", "or") or joint.word == ","):
        return None
    if word.has_object:
        return True
    if ending == "ed":  # "a rug and folded chairs"
        return False if following and continues(following) and following.noun else None
    if ending == "ing":  # "sprinkles and frosting"
        return False if token.kind and not (clause.animate or word.governs) else None
    if not token.noun:
        return None
    if not clause.animate:
        return None if word.governs and not token.kind else False
    awaited = joint.word == "," and word.governs and not clause.has_main_verb
    listed = token.kind and (earlier.tokens[-1].plural or not clause.has_main_verb)
    return False if listed and not awaited else None
