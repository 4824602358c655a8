"""Strips questions and lead-ins of their frame: "is there a dog?" asks for "a dog"."""

import re
from dataclasses import dataclass, replace
from itertools import pairwise

from veriground.language import contractions, lexicon, settings, verbs, words
from veriground.language.questions import with_verb
from veriground.language.tokens import (
    FUNCTION_WORDS,
    Found,
    Token,
    kind_named,
    read_as,
    rewrite,
    untyped,
)

_PICTURE = "(?:image|picture|photo|photograph|pic|scene|shot|snapshot|frame|video)"
_THIS_PICTURE = f"(?:the|this|that|my) {_PICTURE}"
_SEEK = (
    "(?:see|find|spot|show|locate|detect|identify|highlight|segment|mark|box|select|count"
    "|outline|circle|crop(?: out| to)?|blur(?: out)?|mask(?: out)?|label|tag|annotate|track)"
)
_DETERMINER = "(?:me|a|an|the|all|any|every|each|some)"
_LEAD_INS = (
    "please|hey|ok|okay|(?:hi|hello|thanks|thank you|now|next|and)(?= , | (?:find|show|is|are) )",
    "help me(?: to)?|let 's|try to|(?:need|want)(?= (?:an?|the|all|some) )",
    "(?:draw|put)(?: an?)? (?:bounding )?box(?:es)? (?:around|round|on)",
    f"(?:{_SEEK}|get)(?: me)?(?= {_PICTURE}s )",
    "[,:]|why(?= (?:is|are|does|do) )|(?:have you )?got(?= (?:an?|any) )",
    "(?:isn't|aren't) (?:this|that|there|it|those|these)",
    "(?:can|could|would|will|do|did) (?:you|we|i)(?: please)? "
    f"(?:{_SEEK}|tell|check|point (?:to|out|at))(?: me)?(?: if| whether)?",
    "tell me(?= (?:who|what|which|where|how) )",
    "(?:tell me|check|see|i wonder) (?:if|whether)|i (?:think|believe|guess)(?: that)?",
    f"(?:find|locate|detect|identify|(?:{_SEEK}|give|get)(?= {_DETERMINER} ))(?: me)?",
    "(?:(?:i (?:am|m)|we are) )?(?:look|search)(?:ing)? for|point (?:to|out|at)",
    "click(?: on)?",
    "(?:i|we) (?:would like|want|need) to(?= (?:see|find) )(?: see)?",
    "(?:q|question|caption|label|class|query|prompt) :|[0-9]{1,2} [.](?= [a-z])",
    "(?:i|we|you|u|one) (?:can see|see|want|need|would like)",
    "(?:is|are|was|were) there",
    "(?:this|that|it|here|these|those) (?:is|are)(?! not )",
    "is (?:this|that)(?= (?:an?|the) )|is it|are they",
    "where(?: is| are| can i (?:see|find)| did (?:i|we|you) (?:leave|put|park))?",
    "(?:make sure|verify|confirm|ensure)(?: that| if| whether)?|check that",
    "(?:we|you) are looking at",
    "how many|(?:what colou?r|which way|how (?:big|old|tall|far)) (?:is|are)",
    f"(?:(?:was|is) )?(?:(?:this|it|{_THIS_PICTURE}) )?(?:(?:was|is) )?taken",
    "(?:it|this) (?:(?:appears|seems) to be|looks like)|that time (?:we|i)(?: went| were)?",
    "(?:an? )?series of|contain(?:s|ing)|featuring|an? scene (?:with|featuring)",
    "(?:an? |the |any )?(?:instance|example|glimpse|presence|location|occurrence)s? of",
    "(?:any )?evidence of|what (?:looks like|appears to be)(?= an? )",
    "the (?:setting|location|scene) is(?: set)?(?: in| at| on)?(?= (?:an?|the) )",
    f"(?!the frame is)(?:does )?(?:(?:the|this) {_PICTURE}|image|photo|picture|this|it) "
    "(?:shows?|depicts?|contains?|features?|displays?|captures?|includes?|has|have|is of|is)",
    f"(?:an? |the |some )?{_PICTURE}s? (?:of|showing|depicting|containing)",
    f"(?:an? )?{_PICTURE}s (?:with|where|taken)|(?:an? )?{_PICTURE} (?:where|taken|in which)",
    "(?:an? )?(?:photo|image|picture|pic) with(?!.* frames?(?: |$))",
)
_ANYWHERE = (
    f"(?:(?:is |are )?(?:visible|present) )?(?:in|within) {_THIS_PICTURE}(?! (?:of|frame) )"
    f"|in the same {_PICTURE}$"
    "|there (?:is|are|was|were)|(?:is|are) (?:there|present)(?= [?.]|$)"
    "|(?<=[a-z] )(?:of|,) any (?:kind|sort|type|size|colou?r)$"
)
_EXCLUDING = (
    "^(?:(?:do not|don't|dont) (?:show|include)(?: me)?|exclude"
    "|(?:i|we) (?:do not|don't|dont|cannot|can't|cant) see)(?: any| all| an?)?(?= [a-z])"
)
_SHOWS = (
    r"(?:(?<=[a-z] photo )|(?<=[a-z] photograph )|(?<=[a-z] image )|(?<=[a-z] shot ))"
    "(?:shows|depicts|captures|features)"
)
_TAKEN = "(?<=[a-z] )(?:, )?taken(?= (?:at|in|on|from|during|indoors|outdoors|outside)(?: |$))"
_CALLED = f"^(?:is )?(?:the|this) (photo|picture|image) (?:is )?({settings.CALLED})(?=$| [.?]$)"
_FRONTED = "(?<=[a-z] )(?:on|at|from|to|under) (?:which|whom)(?: [a-z]+){2,5}$"
_AUXILIARIES = ("is", "are", "was", "were", "does", "do", "did", "has", "can")
_DOERS = {"he": "man", "she": "woman", "they": "people", "we": "people"}
_ASKERS = {"who": "person", "whom": "person", "what": "object", "which": "object"}


@dataclass(frozen=True)
class Framed:
    tokens: list[Token]
    auxiliary: str = ""
    """The verb that came first, so that "is the dog a poodle" has none between its two nouns."""
    asked: Token | None = None
    """The thing asked for, if it has become the object, as in "what is the man holding"."""


def _drop(found: Found) -> list[Token] | None:
    """A frame with nothing inside is the phrase itself: "a photo", "find"."""
    return (
        []
        if any(token.word.isalnum() or token.tag for token in found.before + found.after)
        else None
    )


def _of_a_thing(found: Found) -> list[Token] | None:
    """ "Dog photos" asks for a dog, but "framed photos" for photos."""
    named = [each.word not in FUNCTION_WORDS and not each.tag for each in found.before]
    thing = found.before and kind_named(found.before[-1]) not in ("", "sensitive")
    return [] if thing and all(named) and found.before[-1].word != "wall" else None


def _shows(found: Found) -> list[Token] | None:
    """ "The black and white photo shows a bus" speaks of a black and white photo of a bus."""
    article, *said = (token.word for token in found.before)
    described = all(word in ("and", "up") or word not in FUNCTION_WORDS for word in said)
    return read_as("of")(found) if described and article in ("the", "this") else None


def _of_the_photo(found: Found) -> list[Token] | None:
    """In "a photo of a dog taken at night", it is not the dog that was taken."""
    said = " ".join(token.word for token in found.before)
    return [] if re.search(rf"\b{_PICTURE}s? of |selfie|(?:group|family) photo", said) else None


def _called(found: Found) -> list[Token]:
    """ "The photo is blurry" asks for a blurry photo, and not for a blurry thing."""
    said = len(found.match[2].split())
    picture = next(token for token in found.inside if token.word == found.match[1])
    return [*found.inside[-said:], picture]


def _sitters(found: Found) -> list[Token] | None:
    """A group photo shows a group, unless it is a thing in the picture, as one "on a wall" is."""
    if found.after and found.following not in ("at", "outdoors", "indoors"):
        return None
    return found.inside[:-1]


def _verb_last(found: Found) -> list[Token]:
    """ "Is the light green?" does not speak of light green."""
    verb, *subject = found.inside
    return [*subject, verb]


def _uncontracted(found: Found) -> list[Token]:
    return [untyped("is", found.token.span[0]), replace(found.token, word="not")]


def _stranded(found: Found) -> list[Token]:
    """ "On which the girl sits" is "that the girl sits on"."""
    preposition, which, *clause = found.inside
    return [replace(which, word="that"), *clause, preposition]


def strip(phrase: str, tokens: list[Token]) -> Framed:
    tokens = rewrite(phrase, contractions.mark(phrase, tokens), "^whatever", read_as("what"))
    tokens = rewrite(phrase, tokens, "^whichever", read_as("which"))
    tokens = rewrite(phrase, tokens, "^(?:is|are) there", _drop)
    tokens = rewrite(phrase, tokens, _EXCLUDING, read_as("no"))
    tokens = rewrite(phrase, tokens, _ANYWHERE, _drop)
    tokens = rewrite(phrase, tokens, f"^(?:(?:an? )?{_PICTURE}s?|pics) without", read_as("no"))
    tokens = rewrite(phrase, tokens, f"^an? {_PICTURE} with(?= no )", _drop)
    tokens = rewrite(phrase, tokens, "action shot(?= [a-z])", read_as("photo"))
    tokens = rewrite(phrase, tokens, _SHOWS, _shows)
    tokens = rewrite(phrase, tokens, _TAKEN, _of_the_photo)
    tokens = rewrite(phrase, tokens, "^(?:an? )?(?:group|family) (?:photo|portrait)s?", _sitters)
    tokens = rewrite(phrase, tokens, _CALLED, _called)
    lead_in = f"^(?:{'|'.join(_LEAD_INS)})"
    whole = tokens
    while len(shorter := rewrite(phrase, tokens, lead_in, _drop)) < len(tokens):
        tokens = shorter
    tokens = rewrite(phrase, tokens, "(?<=[a-z] )(?:is|are|was|were)n'?t", _uncontracted)
    while len(tokens) > 1 and tokens[-1].word in ("?", ".", "!"):
        tokens = tokens[:-1]
    tokens = rewrite(phrase, tokens, "(?:, )?(?:or not|yes or no|lol|etc|and so on)$", _drop)
    if whole[0] is not tokens[0] and all(token.word != "with" for token in tokens):
        tokens = rewrite(phrase, tokens, "in (?:them|it)$", _drop)  # "photos with snow in them"
    tokens = rewrite(phrase, tokens, "(?:photos|pictures|pics|images)$", _of_a_thing)
    tokens = rewrite(phrase, tokens, "^is the light(?= [a-z]+$)", _verb_last)
    if tokens[0].word == "what" and tokens[-1].word == "doing":  # Only the doer can be found.
        tokens = rewrite(phrase, tokens, "^what (?:is|are)", _drop)
        return Framed([*tokens[:-1], replace(tokens[-1], tag="unread")])
    if len(tokens) < 2:
        return Framed(tokens)
    tokens = rewrite(phrase, tokens, _FRONTED, _stranded)
    if turned := _object_last(tokens):
        return Framed(turned, asked=turned[-1])
    for at in (at for at in range(4, len(tokens) - 1) if tokens[at].word in ("is", "are")):
        if turned := _object_last(tokens[:at]):  # "the horse she is riding is white"
            that = untyped("that", tokens[at].span[0])
            return Framed([*turned, that, *tokens[at:]], asked=turned[-1])
    first, second, *rest = tokens
    if first.word in _AUXILIARIES and not (
        first.word == "can" and second.word not in words.ARTICLES
    ):
        asked = rewrite(phrase, tokens[1:], "(?<=[a-z]{2} )(?<!the )present$", _drop)
        return Framed(with_verb(asked) if first.word[0] == "d" else asked, first.word)
    if first.word in _DOERS:
        return Framed([replace(first, word=_DOERS[first.word]), *tokens[1:]])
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
            return Framed([*clause, *named], asked=named[-1])
        return Framed([named[0], *tokens[1:]])  # "which dog is"
    sought = replace(first, word=_ASKERS[first.word])
    if second.word in _AUXILIARIES and len(rest) > 1 and _lacks_object(rest):
        return Framed([*rest, sought], asked=sought)
    return Framed([sought, *tokens[1:]])


def _object_last(tokens: list[Token]) -> list[Token] | None:
    """ "The chair that the woman is sitting on" as "the woman is sitting on the chair"."""
    *_, before, last = (token.word for token in tokens)
    verb, earlier = lexicon.verb_form(last), lexicon.verb_form(before)
    stranded = (
        last in words.RELATIONS
        and last not in {*verbs.PARTICLES, "outside"} - {"behind"}
        and (
            before in words.COPULAS
            or bool(earlier and earlier[1] in ("ing", "s") and not kind_named(tokens[-2]))
        )
    )
    stranded = stranded and (before, last) not in (("looking", "on"), ("looks", "on"))
    transitive = verb is not None and verb[0] in verbs.TRANSITIVE and verb[1] in ("ing", "s")
    if not (stranded or (transitive and before in words.COPULAS)):
        return None
    for at, (noun, following) in enumerate(pairwise(tokens[:-2]), 1):
        asks = at == 1 and noun.word == "what"
        if noun.word in FUNCTION_WORDS - words.DETERMINERS and not asks:
            return None
        clause = tokens[at + (following.word in ("that", "which")) :]
        doer = _DOERS.get(clause[0].word)
        opens = doer or clause[0].word in words.DETERMINERS or kind_named(clause[0]) == "person"
        sought = kind_named(noun) in ("thing", "animal", "place", "clothing")
        is_other = doer or clause[0].word == "the"  # "the woman the man is talking to"
        if opens and (asks or sought or (is_other and kind_named(noun) == "person")):
            if kind_named(noun) == "clothing" and clause[0] is following and kind_named(following):
                return None  # "blue shirt guy is eating"
            named = [replace(noun, word="object")] if asks else tokens[:at]
            return [replace(clause[0], word=doer or clause[0].word), *clause[1:], *named]
    return None


def _lacks_object(clause: list[Token]) -> bool:
    """Whether a clause has a subject, and ends in a verb or preposition: "the cat sitting on"."""
    first, last = clause[0].word, clause[-1].word
    ends_open = last in words.RELATIONS or (last.endswith("ing") and bool(lexicon.verb_form(last)))
    return first in words.DETERMINERS and ends_open and last not in ("doing", *words.KINDS)
