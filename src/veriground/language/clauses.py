"""Binds chunks that say one thing together: a verb and its particle, the commas of an "or"."""

from dataclasses import replace

from veriground.language import lexicon, verbs, words
from veriground.language.roles import Chunk, is_modifier
from veriground.language.tokens import Token, spanning

_ALSO_VERBS = ("holding", "riding", "facing")
_HELD = ("up", "out", "on", "onto")


def bind(phrase: str, chunks: list[Chunk]) -> list[Chunk]:
    """Each verb's token comes back with its whole reading: "looks up at" is "looking up at"."""
    _spread_or(chunks)
    result: list[Chunk] = []
    rest = list(chunks)
    while rest:
        part = rest.pop(0)
        if part.role == "relation":
            _bind_relation(phrase, part, rest)
        if part.role == "noun phrase" and rest and rest[0].word == "than":
            part = _comparison(phrase, part, rest, result)
        elif part.role == "verb":
            last = next((each for each in reversed(result) if each.role != "not"), part)
            _bind_verb(phrase, part, rest, last.role == "is" and last.word[:2] != "do")
        result.append(part)
    return result


def _spread_or(chunks: list[Chunk]) -> None:
    """In "a dog, a cat or a bus" the comma means "or" too."""
    for at in range(len(chunks) - 2, 0, -1):
        following = [each.role for each in chunks[at + 1 : at + 4]]
        listed = following[0] in ("noun phrase", "verb") and following[1:2] == ["or"]
        if chunks[at].word == "," and (listed or following[0] == "or"):
            chunks[at].role = "or"


def _take(phrase: str, part: Chunk, rest: list[Chunk], word: str) -> None:
    """Extend `part` over the next chunk, and read it as `word`."""
    taken = rest.pop(0)
    part.tokens = [spanning(phrase, part.tokens[0], taken.tokens[-1], word)]
    part.adverbs += taken.adverbs


def _has_object(rest: list[Chunk]) -> bool:
    start = next((each for each in rest if each.word not in ("no", "neither")), None)
    return start is not None and start.role in ("noun phrase", "pronoun")


def _is_place(rest: list[Chunk]) -> bool:
    """Whether they open with "on the left" or the like, which is no verb's object."""
    said = [token.word for each in rest[1:2] for token in each.tokens]
    placed = said[:1] == ["the"] and said[-1] in words.POSITIONS and len(said) == 2
    return placed and rest[0].word == "on"


def _bind_relation(phrase: str, part: Chunk, rest: list[Chunk]) -> None:
    link = words.RELATIONS.get(part.word)
    particles = {"holding": _HELD, "riding": ("on",)}.get(link or "", ())
    if link == "holding" and [each.word for each in rest[:2]] == ["on", "to"]:
        _take(phrase, part, rest, part.word)
        particles = ("to",)
    if rest and rest[0].word in particles and _has_object(rest[1:]):
        _take(phrase, part, rest, part.word)  # "holding up a sign"
    directed = bool(rest) and rest[0].word in verbs.DIRECTIONS and len(rest[0].tokens) == 1
    shared = (
        len(rest) > 1 and rest[0].role in ("and", "or") and rest[1].role in ("relation", "verb")
    )
    if link in _ALSO_VERBS and not shared and (directed or not _has_object(rest)):
        part.role = "verb"  # "riding in a car", "facing left"
        return
    # Of "from behind a tree" and "up on a hill", the last word says the most.
    while link and link not in words.POSSESSION and part.word != "to" and len(rest) > 1:
        following = words.RELATIONS.get(rest[0].word) if rest[0].role == "relation" else None
        stacks = link == "around" or (link in ("within", "above") and following == "around")
        if not stacks or not following or following in (*words.POSSESSION, "riding"):
            break
        _take(phrase, part, rest, rest[0].word)
        link = following


def _bind_verb(phrase: str, part: Chunk, rest: list[Chunk], after_be: bool) -> None:
    token = part.tokens[0]
    base, ending = lexicon.verb_form(token.word) or (token.word, "ing")
    undergone = after_be and base not in verbs.POSTURES  # "is being walked", but not "is sat"
    active = (token.word in verbs.SIMPLE_PASTS and not undergone) or (
        bool(rest) and rest[0].role == "noun phrase" and rest[0].word in words.DETERMINERS
    )
    passive = ending == "ed" and not active
    word = (
        lexicon.present_participle(base)
        if ending == "ed" and active
        else lexicon.participle(token.word)
    )
    if after_be and not ending:  # "has been cut"
        word, passive = token.word, True
    part.base, part.tokens = base, [replace(token, word=word)]
    while rest:
        following, word = rest[0], part.word
        if following.role == "noun phrase":
            placed = following.word in ("left", "right") and base in verbs.POSTURES
            if following.word in verbs.DIRECTIONS and len(following.tokens) == 1 and not placed:
                _take(phrase, part, rest, f"{word} {following.word}")
                continue
            if base in verbs.LINKING and _only_describes(following.tokens):
                part.role = "is"  # "looks tired"
            return
        if following.role != "relation" or _is_place(rest):
            return
        preposition, has_object = following.word, _has_object(rest[1:])
        if preposition == "to" and rest[1:] and rest[1].role in ("verb", "relation"):
            second = lexicon.verb_form(rest[1].word)
            if second and not second[1]:  # "trying to catch"
                rest.pop(0)
                base = part.base = second[0]
                _take(phrase, part, rest, f"{word} to {base}")
                continue
        agent = passive and preposition in ("by", "in", "with") and base not in verbs.PLACED
        if has_object and (agent or (base, preposition) in verbs.GOVERNED):
            _take(phrase, part, rest, f"{word} {preposition}")
            return
        particle = preposition in verbs.PARTICLES or (base, preposition) in verbs.SWITCHED
        if has_object or not particle:
            return
        _take(phrase, part, rest, f"{word} {preposition}")


def _only_describes(tokens: list[Token]) -> bool:
    return tokens[0].word not in words.DETERMINERS and all(
        is_modifier(token)
        or token.kind in ("", "sensitive")
        or "a" in lexicon.classes(token.word)
        or token.word in words.MATERIALS
        or token.word in words.PATTERNS
        for token in tokens
    )


def _comparison(phrase: str, part: Chunk, rest: list[Chunk], result: list[Chunk]) -> Chunk:
    """ "Darker than" is read like a verb with an object."""
    size = 2 if part.tokens[-2:-1] and part.tokens[-2].word in ("more", "less") else 1
    before, compared = part.tokens[:-size], part.tokens[-size:]
    result += [Chunk("noun phrase", before)] * bool(before)
    verb = Chunk("verb", compared, part.adverbs)
    _take(phrase, verb, rest, " ".join([*(token.word for token in compared), "than"]))
    return verb
