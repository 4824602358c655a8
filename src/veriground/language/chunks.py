"""Groups tokens into noun phrases and the connectives between them."""

from dataclasses import replace

from veriground.language import lexicon, verbs, words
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
from veriground.language.verb_or_noun import acts
from veriground.language.words import WORN

_ALSO_THINGS = frozenset("brick cloth glass iron paper stone straw tile tin wire".split())
"""Materials that "a" may stand before."""


def _starts_anew(token: Token, run: list[Token], following: Token | None) -> bool:
    """Whether the word cannot belong to the noun phrase that `run` has so far."""
    last = run[-1]
    counts = last.kind and (continues(following) or role_of(following) == "of")
    if token.word == "one" and run[0].word in words.ARTICLES and not counts:
        return False  # "the striped one", "a metal one"
    person = last.kind == "person" and last.word not in ("baby", "male", "female", "adult", "great")
    if person and not token.kind and token.word not in words.SCENES and not continues(following):
        return token.word not in words.PLACE_WORDS  # "is the boy evil" is about the boy.
    if token.word in words.DETERMINERS or is_number(token):
        placed = token.word in words.ARTICLES and last.word in words.POSITIONS
        ends = placed or (token.word in words.DETERMINERS and last.word in words.SHADES)
        return ends or not is_modifier(last)
    if token.word in STATES and last.kind and not (is_modifier(last) or continues(following)):
        return True  # "is the door open or closed"
    if token.negated and token.noun:
        return True  # "nobody"
    if is_modifier(last) or not last.noun:
        return False
    if last.word in words.PEOPLE and following and following.kind in ANIMATE:
        return False  # "a baby black bear"
    adjective = "a" in lexicon.classes(last.word) and last.kind not in (*ANIMATE, *WORN)
    if (adjective or last.word in words.MATERIALS | words.PATTERNS) and continues(following):
        return False  # "a plastic red cup", "a matte black car"
    if token.word in words.SHADES or token.word in words.TONES:
        lamp = token.word == "light" and not (last.kind == "person" and continues(following))
        return bool(last.kind) and not (token.kind and lamp)  # "a street light"
    if token.kind in ANIMATE:
        said_after = is_modifier(token) and not continues(following)  # "is the chair modern"
        return last.kind in WORN or bool(last.kind and said_after)  # "blue shirt guy"
    if last.kind in WORN and token.kind in WORN:
        return last.plural or last.word in words.PAIRS
    if token.kind in WORN and last.word in words.PEOPLE:
        return last.word != "baby"  # "man glasses"
    if is_participle(token) and continues(following) and last.kind not in ANIMATE:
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
        continues(rest[1]) or role_of(rest[1]) == "or" or rest[1].word == ","
    )
    thing = last.kind and last.word not in (words.MATERIALS | words.PATTERNS) - _ALSO_THINGS
    return goes_on and (alike or (opened and not thing))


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


def _is_modal(last: Token | None, following: Token | None) -> bool:
    """For "can": as in "a man can be seen" and "bears can climb", but not "a soda can"."""
    if following is None:
        return False
    doer = last is not None and (last.plural or last.word in (*words.PRONOUNS, *words.PEOPLE))
    plain = lexicon.verb_form(following.word) == (following.word, "")
    return following.word in ("be", "not", "see", "have") or (doer and plain)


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
        if token.word == "can" and not _is_modal(last, following):
            kept.append(token)
            continue

        if token.tag or token.word not in words.FILLERS:
            kept.append(_as_adjective(token) or token)
    return kept or tokens


def _denies_modifier(token: Token, run: list[Token], rest: list[Token]) -> bool:
    """As in "a non-red car", "a not red car" and "a red rather than blue car"."""
    if not rest or not continues(rest[0]):
        return False
    if token.word == "non":
        return len(rest) > 1 and continues(rest[1])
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
            if token.noun or continues(following):
                role = None  # "a ride", "the inside", "a missing tooth"
        elif token.word in ("nearby", "opposite") and run and is_number(run[-1]):
            role = None if continues(following) else role  # "two nearby trees"
        elif token.word == "her" and not continues(following):
            role = "pronoun"
        elif role is None and not token.tag and acts(token, chunks, following):
            role = "verb"
        if role:
            chunks.append(Chunk(role, [token]))
        elif run and (run[-1].word == "," or not _starts_anew(token, run, following)):
            run.append(token)
        else:
            chunks.append(Chunk("noun phrase", [token]))
    return chunks
