"""Groups tokens into noun phrases and the connectives between them."""

from dataclasses import dataclass, field, replace
from typing import Literal

from veriground.language import lexicon, verbs, words
from veriground.language.tokens import Token
from veriground.language.words import WORN

Role = Literal[
    "noun phrase",
    "relation",
    "verb",
    "not",
    "and",
    "or",
    "of",
    "'s",
    "is",
    "break",
    "instead",
    "except",
    "made of",
    "pronoun",
    "predicate",
    "setting",
]

_ROLES: dict[str, Role] = {
    **dict.fromkeys((*words.RELATIONS, *words.LACKING, "with missing", "than"), "relation"),
    **dict.fromkeys(words.NEGATIONS, "not"),
    **dict.fromkeys(words.COPULAS, "is"),
    **dict.fromkeys((*words.CLAUSE_WORDS, *",;.:!?"), "break"),
    **dict.fromkeys(("and", "&", "but", "plus"), "and"),
    **dict.fromkeys(("or", "/", "nor"), "or"),
    **dict.fromkeys(words.INSTEAD, "instead"),
    **dict.fromkeys(words.EXCEPT, "except"),
    **dict.fromkeys((*words.PRONOUNS - {"her"}, "each other"), "pronoun"),
    "of": "of",
    "'s": "'s",
}
_TAG_ROLES: dict[str, Role] = {"setting": "setting", "predicate": "predicate", "made of": "made of"}
_DO = ("do", "does", "did", "doesn't", "don't", "didn't", "doesnt", "dont", "can't", "cannot")
_STATES = ("open", "shut", "empty", "dry", "clean")
"""Without an object, these are no verbs."""
ANIMATE = ("person", "animal")


@dataclass
class Chunk:
    role: Role
    tokens: list[Token] = field(default_factory=list)
    adverbs: list[Token] = field(default_factory=list)
    """Those that follow it, each read as an adjective: "a dog happily playing" is a happy dog."""
    base: str = ""
    """A verb's plain form, once `clauses.bind` has read it."""

    @property
    def word(self) -> str:
        return self.tokens[0].word


def role_of(token: Token | None) -> Role | None:
    """The role of a connective; None for any other word."""
    if token is None:
        return None
    return _TAG_ROLES.get(token.tag) if token.tag else _ROLES.get(token.word)


def is_number(token: Token) -> bool:
    word = token.word
    digits = word.isascii() and word.isdecimal() and len(word) < 4 and int(word) > 0
    return token.tag == "count" or (not token.tag and (word in words.NUMBERS or digits))


def is_participle(token: Token) -> bool:
    form = lexicon.verb_form(token.word)
    return form is not None and form[1] in ("ing", "ed")


def is_modifier(token: Token) -> bool:
    """Whether the word is sure to describe a noun rather than be one, if another word follows."""
    word = token.word
    closed = (words.SHADES, words.DETERMINERS, words.POSITIONS, words.TONES, words.FOOD_SHADES)
    if token.tag or any(word in group for group in closed) or is_number(token):
        return True
    if role_of(token) == "or" or word in ("upside down", "inside out"):
        return True
    if word in words.PEOPLE or token.kind in WORN:
        return False
    classes = lexicon.classes(word)
    state = "a" in classes and lexicon.sorts(word) & {"look", "shape"} and not is_participle(token)
    return ("-" in word and not token.kind) or (
        (classes[:1] == "a" or bool(state and (not token.kind or classes[0] != "n")))
        and not token.plural
    )


def _continues(token: Token | None) -> bool:
    """Whether the word can go on with a noun phrase."""
    return token is not None and not role_of(token) and token.word not in words.DETERMINERS


def _is_verb(token: Token, run: list[Token], following: Token | None) -> bool:
    """Whether the word, after the noun that ends `run`, says what that noun does."""
    form = lexicon.verb_form(token.word)
    if form is None or any(
        token.word in each for each in (words.SHADES, words.POSITIONS, words.PEOPLE)
    ):
        return False
    base, ending = form
    noun = run[-1]
    if token.word in _STATES and not (following and following.word in words.DETERMINERS):
        return False  # "with its doors open"
    if ending == "ed" and _continues(following):
        assert following
        names = following.noun or is_modifier(following)
        if names and noun.kind not in ANIMATE and following.word not in verbs.DIRECTIONS:
            return False  # "a snow covered slope"
    object_follows = following is not None and following.word in words.DETERMINERS
    made = noun.word in words.MATERIALS | words.PATTERNS and not object_follows
    if made and ((ending == "s" and token.kind) or (ending == "ing" and _continues(following))):
        return False  # "leather handles", "a glass baking dish"
    if token.noun is None or object_follows:
        return bool(ending) or not is_modifier(token)
    if base == "watch":
        return noun.kind in ANIMATE or not noun.kind
    verbal = lexicon.classes(base)[:1] == "v"
    if ending == "ing":
        listed = token.word in words.KINDS or token.word in words.SYNONYMS  # "winter clothing"
        return not token.kind or noun.kind in ANIMATE or (verbal and not listed)
    if ending == "s":
        singular = run[0].word in words.SINGULAR and token.word not in words.PAIRS
        acts = noun.kind in ANIMATE and token.kind not in WORN and following is not None
        # "Traffic cones" and "bus stops" end there, whereas "the bus stops at a light" goes on.
        goes_on = following is not None or noun.kind in ANIMATE or not token.kind
        return singular or acts or (verbal and goes_on and token.kind not in WORN)
    if noun.word in words.SAME_IN_PLURAL and verbal:  # "sheep graze", but "fish stick"
        return ending == "ed" or not token.kind or is_number(run[0])
    return ending == "ed" or (noun.plural and token.kind not in WORN)


def _starts_anew(token: Token, run: list[Token], following: Token | None) -> bool:
    """Whether the word cannot belong to the noun phrase that `run` has so far."""
    last = run[-1]
    if token.word == "one" and run[0].word == "the" and not last.kind:
        return False  # "the striped one"
    person = last.kind == "person" and last.word not in ("baby", "male", "female", "adult")
    if person and not token.kind and token.word not in words.SCENES and not _continues(following):
        return token.word not in words.PLACE_WORDS  # "is the boy evil" is about the boy.
    if token.word in words.DETERMINERS or is_number(token):
        return not is_modifier(last) or (
            token.word in words.DETERMINERS and last.word in words.SHADES
        )
    if token.word in _STATES and last.kind and not (is_modifier(last) or _continues(following)):
        return True  # "is the door open or closed"
    if token.negated and token.noun:
        return True  # "nobody"
    if is_modifier(last) or not last.noun:
        return False
    if last.word in words.PEOPLE and following and following.kind in ANIMATE:
        return False  # "a baby black bear"
    if (last.word in words.MATERIALS or last.word in words.PATTERNS) and _continues(following):
        return False  # "a plastic red cup"
    if token.word in words.SHADES or token.word in words.TONES:
        return bool(last.kind) and not (token.kind and token.word == "light")  # "a street light"
    if token.kind in ANIMATE:
        return last.kind in WORN  # "blue shirt guy"
    if last.kind in WORN and token.kind in WORN:
        return last.plural or last.word in words.PAIRS
    if token.kind in WORN and last.word in words.PEOPLE:
        return last.word != "baby"  # "man glasses"
    if is_participle(token) and _continues(following) and last.kind not in ANIMATE:
        return False  # "a snow covered slope"
    state = not token.kind or (
        lexicon.sorts(token.word) & {"look", "shape"} and token.word not in words.KINDS
    )
    return bool(
        last.kind
        and is_modifier(token)
        and (state or (token.kind == "sensitive" and last.kind == "person"))
    )


def _describes(token: Token) -> bool:
    loosely = token.word in words.MATERIALS or token.word in words.PATTERNS
    return not role_of(token) and (is_modifier(token) or loosely or is_participle(token))


def _joins_modifiers(run: list[Token], rest: list[Token]) -> bool:
    """Whether an "and", "or" or comma stands between two describing words."""
    if not run or not rest or is_number(run[-1]) or run[-1].word in words.DETERMINERS:
        return False
    last, following = run[-1], rest[0]
    if following.word in words.DETERMINERS or is_number(following):
        return False
    if last.word == "top" and any(each.word in (*words.SHADES, "a") for each in run):
        return False  # "a purple top and blue shorts"
    if not (_describes(last) and _describes(following)):
        return False
    if is_modifier(last) and is_modifier(following):
        return True
    # "A metal or wooden bench", but not "a glass and red wine" nor "in red and holding cups".
    opened = run[0].word in words.DETERMINERS and all(map(_describes, run))
    alike = last.word in words.MATERIALS and (
        following.word in words.MATERIALS or following.word == "wooden"
    )
    goes_on = len(rest) > 1 and (
        _continues(rest[1]) or role_of(rest[1]) == "or" or rest[1].word == ","
    )
    return goes_on and (alike or (opened and not last.kind))


def _as_adjective(token: Token) -> Token | None:
    """An adverb of manner as its adjective."""
    word = token.word
    if lexicon.classes(word) != "r" or role_of(token) or word in verbs.DIRECTIONS:
        return None
    if is_modifier(token):
        return None
    stems = (word[:-3] + "y", word[:-2], word[:-1] + "e") if word.endswith("ly") else ()
    adjective = next((stem for stem in stems if "a" in lexicon.classes(stem)), word)
    return replace(token, word=adjective, tag="adverb")


def _content(tokens: list[Token]) -> list[Token]:
    """Without the fillers."""
    kept: list[Token] = []
    for token, following in zip(tokens, [*tokens[1:], None], strict=False):
        last = kept[-1] if kept else None
        if (
            token.word in ("colored", "coloured")
            and last
            and last.word in (*words.SHADES, *words.TONES)
        ):
            continue
        if token.word in ("has", "have", "had") and following and following.word == "been":
            continue
        modal = following is not None and following.word in ("be", "not", "see", "have")
        if token.word == "can" and not modal:  # "a soda can", but not "a man can be seen"
            kept.append(token)
            continue

        if token.tag or token.word not in words.FILLERS:
            kept.append(_as_adjective(token) or token)
    return kept or tokens


def _denies_modifier(token: Token, run: list[Token], rest: list[Token]) -> bool:
    """As in "a non-red car", "a not red car" and "a red rather than blue car"."""
    if not rest or not _continues(rest[0]):
        return False
    if token.word == "non":
        return len(rest) > 1 and _continues(rest[1])
    denies = token.word == "not" or role_of(token) == "instead"
    return (
        denies
        and bool(run)
        and all(map(is_modifier, run))
        and _describes(rest[0])
        and run[-1].word != "one"
    )


def chunk(tokens: list[Token]) -> list[Chunk]:
    tokens = _content(tokens)
    chunks: list[Chunk] = []
    for index, token in enumerate(tokens):
        token, rest = tokens[index], tokens[index + 1 :]
        following = next((each for each in rest if each.tag != "adverb"), None)
        run = chunks[-1].tokens if chunks and chunks[-1].role == "noun phrase" else []
        role = role_of(token)
        if token.word == "that" and not chunks and rest:
            continue
        if token.tag == "adverb" and chunks and not (run and is_modifier(run[-1])):
            chunks[-1].adverbs.append(token)
            continue
        if _denies_modifier(token, run, rest):
            tokens[index + 1] = replace(rest[0], negated=True)
            continue
        if role in ("and", "or") or token.word == ",":
            ahead = rest[1:] if rest and role_of(rest[0]) in ("and", "or") else rest
            if rest and rest[0].word == "not" and _denies_modifier(rest[0], run, rest[1:]):
                continue  # "a red but not blue car"
            if token.word != "nor" and _joins_modifiers(run, ahead):
                run += [token] * (ahead is rest and (role == "or" or token.word == ","))
                continue
        elif role == "relation" and run and run[-1].word in words.DETERMINERS - {"her"}:
            if token.noun or _continues(following):
                role = None  # "a ride", "the inside", "a missing tooth"
        elif token.word in ("nearby", "opposite") and run and is_number(run[-1]):
            role = None if _continues(following) else role  # "two nearby trees"
        elif token.word == "her" and not _continues(following):
            role = "pronoun"
        elif role is None and not token.tag and _acts(token, chunks, following):
            role = "verb"
        if role:
            chunks.append(Chunk(role, [token]))
        elif run and (run[-1].word == "," or not _starts_anew(token, run, following)):
            run.append(token)
        else:
            chunks.append(Chunk("noun phrase", [token]))
    return chunks


def _acts(token: Token, chunks: list[Chunk], following: Token | None) -> bool:
    form = lexicon.verb_form(token.word)
    if form is None or (token.word == "lots" and role_of(following) == "of"):
        return False
    if all(each.role in ("not", "setting") for each in chunks):  # "sitting on a bench"
        opens = form[1] in ("ing", "ed") and not token.kind and token.word not in words.KINDS
        return (
            opens
            and following is not None
            and not _continues(following)
            and role_of(following) not in ("and", "or", "break", "of", "is")
        )
    before = chunks[-1]
    if before.role == "noun phrase":
        last = before.tokens[-1]
        if last.word == "," or role_of(last) == "or":
            return False
        if is_modifier(last) and last.word != "one":
            # "a man in red running", but not "a red running shoe".
            bare = before.tokens[0].word not in words.DETERMINERS or last.word in words.POSITIONS
            return (
                bare
                and not _continues(following)
                and not token.kind
                and _is_verb(token, before.tokens, following)
            )
        named = bool(last.noun) or not lexicon.knows(last.word) or last.word in words.GENERIC
        return named and _is_verb(token, before.tokens, following)
    governs = role_of(following) == "relation" or (
        following is not None and following.word in words.DETERMINERS
    )
    if is_modifier(token) and form[1] != "ing" and not (form[1] == "ed" and governs):
        return False
    if before.role == "relation":
        bare = before.word == "to" and not form[1]
        leading = chunks[-2].tokens[-1].word if chunks[1:] else ""
        meant = leading == "ready" or (lexicon.verb_form(leading) or ("",))[0] in verbs.INTENDING
        object_follows = following is not None and following.word in words.DETERMINERS
        return bare and (not token.kind or meant or object_follows)
    if before.role in ("of", "'s", "made of") or (before.word == "no" and token.kind):
        return False  # "no leaves"
    copula = next((each for each in reversed(chunks) if each.role != "not"), before)
    if form[1] == "ing":
        if before.role == "verb" and _continues(following):  # "chasing flying birds"
            earlier = lexicon.verb_form(before.word)
            return earlier is not None and earlier[0] in verbs.INTRANSITIVE | {"walk", "run", "go"}
        return copula.role == "is" or token.word not in words.KINDS
    if before.role == "verb":
        return form[1] == "ed" and governs
    if copula.word in _DO or before.word in _DO:
        return True
    if copula.role == "is":
        return (form[1] == "ed" or token.word in ("cut", "hit", "set", "split")) and not _continues(
            following
        )
    verbal = lexicon.classes(form[0])[:1] == "v" and token.kind not in WORN
    if before.role in ("and", "or", "break", "instead", "except", "not") and not form[1]:
        # "Cat, stop sign" and "a cup and remote control" go on with nouns.
        return verbal and any(each.role == "verb" for each in chunks) and not token.kind
    return verbal or (not token.kind and (governs or form[1] == "ed"))
