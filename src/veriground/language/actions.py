"""Reads the actions that take several words to say: "taking a bite", "rock climbing"."""

from dataclasses import replace
from itertools import dropwhile

from veriground.language import lexicon, words
from veriground.language.appearance import EXERCISES, is_action
from veriground.language.roles import ANIMATE
from veriground.language.tokens import (
    FUNCTION_WORDS,
    Found,
    Reader,
    Token,
    before_function_word,
    dropped,
    kind_named,
    read_as,
    read_as_two,
    rewrite_all,
    spanning,
    tagged,
    untyped,
)

_TAKING = "(?:tak(?:e|es|ing)|took) an?(?: big| quick)?"


def _sport(found: Found) -> list[Token] | None:
    """After "is" or a person, "rock climbing" is one action, unlike in "a rock climbing wall"."""
    return tagged("predicate")(found) if found.is_predicate else None


def _light_verb(found: Found) -> list[Token] | None:
    """To take a bite is to bite, and no bite need be seen."""
    return read_as(lexicon.present_participle(found.match[1]))(found) if found.before else None


def _consuming(verb: str) -> Reader:
    """To take a bite of something is to eat it."""
    return lambda found: read_as(verb if found.previous == "to" else f"{verb}ing")(found)


def _hugging(found: Found) -> list[Token]:
    """ "Giving a dog a hug" is hugging it."""
    giving, *other, _, _ = found.inside
    return [replace(giving, word=lexicon.present_participle(found.match[1])), *other]


def _photographing(found: Found) -> list[Token] | None:
    """A dog that is photographed is in the picture too, but a view or the sunset need not be."""
    said = dropwhile(lambda token: token.word in words.DETERMINERS, found.after)
    kinds = set(map(kind_named, before_function_word(said)))
    return read_as("photographing")(found) if kinds & {*ANIMATE, "thing"} else None


def _performs(found: Found) -> list[Token] | None:
    """As in "a girl does the splits", but not "what does the girl hold"."""
    return read_as("doing")(found) if kind_named(found.before[-1]) in ANIMATE else None


def _sport_played(found: Found) -> list[Token] | None:
    """Whoever "rock climbs" is no rock."""
    if not found.is_predicate:
        return None
    first, verb = found.inside
    doing = f"{first.word} {lexicon.participle(verb.word)}"
    return [replace(spanning(found.phrase, first, verb, doing), tag="predicate")]


def _watching(found: Found) -> list[Token] | None:
    return read_as_two("looking", "at")(found) if found.follows_person else None


def _awaiting(found: Found) -> list[Token] | None:
    """Whoever is waiting for a bus has none yet."""
    plain = all(each.word not in FUNCTION_WORDS - words.DETERMINERS for each in found.inside[2:])
    doing = lexicon.participle(found.inside[0].word)
    said = " ".join([doing, *(each.word for each in found.inside[1:])])
    return [replace(found.token, word=said, tag="predicate")] if plain else None


def _merely(found: Found) -> list[Token] | None:
    """Whoever "keeps running" or is "in a sitting position" is running or sitting."""
    doing = next(token for token in found.inside if token.word in found.match.groups())
    acts = (lexicon.verb_form(doing.word) or ("", ""))[1] == "ing" and is_action(doing.word)
    return [doing] if acts and kind_named(found.before[-1]) in ANIMATE else None


def _by_someone(found: Found) -> list[Token] | None:
    """A hat that is "being worn" is on someone, and need not look worn."""
    if kind_named(found.before[-1]) not in ("thing", "clothing", "animal"):
        return None
    being, done = found.inside
    return [being, done, untyped("by", done.span[1]), untyped("someone", done.span[1])]


_RULES: tuple[tuple[str, Reader], ...] = (
    (
        "(?<=[a-z] )(?:(?:is |are )?(?:busy|caught|in the (?:act|middle|process) of|mid)"
        "|(?:who |that )?(?:keep|start|begin)s?) ([a-z]+ing)"
        "|(?<=[a-z] )in an? ([a-z]+ing) (?:position|pose|posture|stance)",
        _merely,
    ),
    (
        "(?:up |high )?in (?:the air|mid ?air|flight)|mid ?air",
        tagged("predicate", "in the air"),
    ),
    ("(?<=waving )(?:goodbye|hello|hi|bye)", dropped),
    (f"(?<=[a-z] ){_TAKING} bite (?:out )?of(?= [a-z])", _consuming("eat")),
    (f"(?<=[a-z] ){_TAKING} (?:sip|drink|swig) of(?= [a-z])", _consuming("drink")),
    (
        f"(?<!ready to )(?<!about to ){_TAKING} "
        "(swing|bite|drink|sip|nap|walk|look|ride|jump|swim)(?= (?:at|from|in|on) |$)",
        _light_verb,
    ),
    (
        "(?:(?<=posing )|(?<=poses )|(?<=pose )|(?<=smiling )|(?<=smiles )|(?<=smile ))"
        "for (?:an? |the |their )?(?:group )?(?:picture|photo|photograph|portrait)s?",
        dropped,
    ),
    (
        "(?:ha(?:s|ve|ving)|get(?:s|ting)?) (?:his|her|their) (?:picture|photo)s? taken",
        read_as("posing"),
    ),
    ("(?<=[a-z] )tak(?:e|es|ing) (?:an? )?(?:picture|photo|photograph)s? of", _photographing),
    ("having an? (smoke|nap|swim|chat|rest)(?= (?:at|in|on) |$)", _light_verb),
    ("tak(?:es|ing) flight", read_as("flying")),
    ("giv(?:e|es|ing)(?: [a-z]+){1,4}? an? (hug|kiss|push)", _hugging),
    ("(?<=[a-z] )in motion", read_as("moving")),
    (
        "coming in (?:for a landing|to land)|(?:(?<=plane )|(?<=jet ))landing(?! (?:gear|strip))",
        tagged("predicate", "landing", alone=False),
    ),
    ("(?<=[a-z] )at (?:a |full )?gallop", read_as("galloping")),
    ("(?<=[a-z] )(?:does|do|did)(?= an? )", read_as("doing")),
    ("(?<=[a-z] )(?:does|do|did)(?= (?:the |some |(?:[a-z]+ )?(?:trick|stunt|flip)s))", _performs),
    ("playing cards", _sport),
    (
        "(?:rock|ice|free|line|pole|water|para|kite|wind|horse|horseback|mountain|cross country|sky"
        "|scuba|roller|break|ballroom|fly|skate|snow|wake|hang|bungee|cliff) "
        "(?:climbing|fishing|skating|dancing|vaulting|skiing|sailing|boarding|surfing|biking|diving"
        "|riding|blading|gliding|jumping)",
        _sport,
    ),
    (
        f"(?:doing|does|do|practi[cs](?:e|es|ing)) ({EXERCISES})",
        tagged("predicate", r"doing \1", alone=False),
    ),
    ("slam (dunk(?:s|ing))", read_as(r"\1")),
    (
        "(?:rock|ice) climbs|scuba dives?|(?:ice|roller) skates$"
        "|(?:boogie|wake|kite|paddle) board(?:s|ing)$|hula hooping",
        _sport_played,
    ),
    ("(?<=[a-z] )(?:up (?:at|to)|at) bat", read_as("batting")),
    ("(?:engrossed|absorbed) in|glued to(?= (?:his|her|their) | the (?:tv|screen))", _watching),
    ("fist bump(?:s|ing)", tagged("predicate", "bumping fists")),
    ("(?:(?<=being )|(?<=is )|(?<=are ))led", read_as("guided")),
    ("(?<=[a-z] )(?:wait|search)(?:s|ing) for(?: [a-z]+){1,3}$", _awaiting),
    ("(?:being given|getting)(?= a bath(?: |$))", read_as("taking")),
    ("being fed", tagged("predicate")),
    ("(?<=[a-z] )being (?:worn|ridden)$", _by_someone),
)


def mark(phrase: str, tokens: list[Token]) -> list[Token]:
    """Make one verb or predicate of each."""
    return rewrite_all(phrase, tokens, _RULES)
