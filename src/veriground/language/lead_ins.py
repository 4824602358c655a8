"""Drops the words that lead up to what is sought: "show me photos where", "is there"."""

from dataclasses import replace

from veriground.language import lexicon, photos, words
from veriground.language.photos import PICTURE
from veriground.language.tokens import (
    Found,
    Reader,
    Token,
    kind_named,
    read_as,
    read_as_two,
    rewrite,
    rewrite_all,
    unread,
    unread_part,
    untyped,
)

_THIS_PICTURE = f"(?:the|this|that|my) {PICTURE}"
_SEEK = (
    "(?:see|find|spot|show|locate|detect|identify|highlight|segment|mark|box|select|count"
    "|outline|circle|crop(?: out| to)?|blur(?: out)?|mask(?: out)?|label|tag|annotate|track)"
)
_HANDLE = "(?:give|get|flag|remove|erase|extract|follow|pick out|cut out|look at|zoom in on)"
_ORDERS = (
    "(?:pick up|grab|fetch|take|bring|lift|put|place|move|push|press|open|close|wipe|clean"
    "|(?:go|walk|drive|navigate) to|(?:turn|switch) (?:on|off))"
)
"""What is to be done with a thing says nothing of how it is now."""
_DETERMINER = "(?:me|a|an|the|all|any|every|each|some)"
_GREETINGS = (
    "please|hey|ok|okay|(?:hi|hello|thanks|thank you|now|next|and)(?= , | (?:find|show|is|are) )",
    "[,:]|(?:q|question|caption|label|class|query|prompt|true or false) :|[0-9]{1,2} [.](?= [a-z])",
    f"(?:{_SEEK}|search|photo|image|picture|alt text|description|(?:class|step|day) [0-9]+) :",
    "fig(?:ure| [.])? [0-9]+ [.:]",
)
_REQUESTS = (
    "help me(?: to)?|let 's|try to|(?:need|want)(?= (?:an?|the|all|some) )",
    "(?:draw|put)(?: an?)? (?:bounding )?box(?:es)? (?:around|round|on)",
    f"(?:{_SEEK}|get|flag)(?: me)?(?= {PICTURE}s | clips )",
    "(?:can|could|would|will|do|did) (?:you|we|i)(?: please)? "
    f"(?:{_SEEK}|tell|check|point (?:to|out|at))(?: me)?(?: if| whether)?",
    "tell me(?= (?:who|what|which|where|how) )",
    "(?:(?:tell|alert|notify|warn) me|let me know) (?:if|whether|when|whenever)",
    "(?:(?:check|see|i wonder) )?(?:if|whether)",
    f"(?:find|locate|detect|identify|(?:{_SEEK}|{_HANDLE})(?= {_DETERMINER} ))(?: me)?",
    "(?:(?:i (?:am|m)|we are) )?(?:look|search)(?:ing)? for|point (?:to|out|at)",
    "click(?: on)?",
    f"{_ORDERS}(?= (?:the|that|my) )|(?:bring|hand|pass|fetch) me",
    "(?:i|we) (?:would like|want|need) to(?= (?:see|find) )(?: see)?",
    "(?:i|we|you|u|one) (?:can see|see|want|need|would like)",
    "(?:make sure|verify|confirm|ensure)(?: that| if| whether)?|check that",
)
_QUESTIONS = (
    "why(?= (?:is|are|does|do) )|(?:have you )?got(?= (?:an?|any) )",
    "do (?:i|we|you) have|have (?:i|we) got",
    "(?:isn't|aren't) (?:this|that|there|it|those|these)",
    "(?:is|are|was|were) there",
    "is (?:this|that)(?= (?:an?|the) )|is it|are they",
    "where(?! can (?:i|we|you) (?:sit|sleep))"
    "(?: is| are| can i (?:see|find)| did (?:i|we|you) (?:leave|put|park))?",
    "how many|(?:what colou?r|which way|how (?:big|old|tall|far)) (?:is|are)",
    "when(?:ever)?|(?:every|each|any) time|at what (?:time|point)",
)
_STATEMENTS = (
    "i (?:think|believe|guess)(?: that)?|what(?= an? )",
    "(?:this|that|it|here|these|those) (?:is|are)(?! not )",
    "(?:there )?(?:has|have)(?= an? )|(?:i|we) have got",
    "(?:we|you) are looking at|(?:here|along) comes?|such(?= an? )",
    f"(?:(?:was|is) )?(?:(?:this|it|{_THIS_PICTURE}) )?(?:(?:was|is) )?taken",
    "(?:it|this) (?:(?:appears|seems) to be|looks like)|that time (?:we|i)(?: went| were)?",
    "(?:an? )?series of|contain(?:s|ing)|featuring|an? scene (?:with|featuring)",
    "(?:an? |the |any )?(?:instance|example|glimpse|presence|location|occurrence)s? of",
    "(?:any )?evidence of|(?:what (?:looks like|appears to be)|something like)(?= an? )",
    "the (?:setting|location|scene) is(?: set)?(?: in| at| on)?(?= (?:an?|the) )",
    f"(?!the frame is)(?:does )?(?:(?:the|this) {PICTURE}|image|photo|picture|this|it) (?:may )?"
    "(?:shows?|depicts?|contains?|features?|displays?|captures?|includes?|has|have|is of|is)",
    "(?:the )?camera (?:shows|follows|(?:pans|cuts) to|zooms in on|focuses on)|cut to(?= an? )",
)
_OPENINGS = (*_GREETINGS, *_REQUESTS, *_QUESTIONS, *_STATEMENTS, *photos.LEAD_INS)
_LEAD_IN = f"^(?:{'|'.join(_OPENINGS)})"
_ANYWHERE = (
    f"(?:(?:is |are )?(?:visible|present) )?(?:in|within) {_THIS_PICTURE}(?! (?:of|frame) )"
    f"|in the same {PICTURE}$"
    "|there (?:is|are|was|were)|(?:is|are) (?:there|present)(?= [?.]|$)"
    "|(?<=[a-z] )(?:of|,) any (?:kind|sort|type|size|colou?r)$"
    "|(?<=[a-z] )of some (?:kind|sort|type)"
    "|(?<=[a-z] )(?:(?:comes?|coming) into|enter(?:s|ing)?) (?:the )?(?:frame|view|shot|scene)$"
)
_NOT_SEEN = "(?:i|we) (?:do not|don't|dont|cannot|can't|cant) see"
_EXCLUDING = (
    "^(?:(?:do not|don't|dont) (?:show|include)(?: me)?|exclude|(?:the )?absence of"
    f"|{_NOT_SEEN})(?: any| all| an?)?(?= [a-z])"
)
_ORDER_OR_NOUN = (
    "^(?:box|circle|flag|label|lift|mask|press|tag|track)"
    "(?= (?:an?|the)(?: (?!that |which |who |the )[a-z]+){1,3}"
    " (?:(?:is|are|sits|stands|lies) (?:in|on)|(?:is|are) (?:hold|wear|carry|us|rid)ing"
    "|holds?|wears?|carries|rides?)$)"
)


def drop(found: Found) -> list[Token] | None:
    """A lead-in with nothing after it is the phrase itself: "a photo", "find"."""
    rest = (*found.before, *found.after)
    return [] if any(token.word.isalnum() or token.tag for token in rest) else None


def _event(found: Found) -> list[Token] | None:
    """After "when" there must be a verb, so "when the bus stops" is not about bus stops."""
    *subject, verb = found.inside
    is_verb = (lexicon.verb_form(verb.word) or ("", ""))[1] == "s" and kind_named(subject[-1])
    if not is_verb or verb.word in (*words.COPULAS, *words.RELATIONS):
        return None
    doing = replace(verb, word=lexicon.participle(verb.word))
    return [*subject, untyped("is", verb.span[0]), doing]


def _errand(found: Found) -> list[Token] | None:
    """In "put the apple in the bowl", it is not there yet."""
    said = [token.word for token in found.inside]
    at = next(at for at, word in enumerate(said) if word in ("in", "into", "on", "onto", "to"))
    if said[1] not in ("the", "that", "my") or not kind_named(found.inside[at - 1]):
        return None
    return [*found.inside[1:at], *unread_part(found, found.inside[at:])]


def _is_a_noun(found: Found) -> list[Token]:
    """ "Flag the man is holding" and "box the cat is in" give no order."""
    return [untyped("the", found.token.span[0]), *found.inside]


def _uncontracted(found: Found) -> list[Token]:
    verb = "are" if found.match[0].startswith(("are", "were")) else "is"
    return [untyped(verb, found.token.span[0]), replace(found.token, word="not")]


_RULES: tuple[tuple[str, Reader], ...] = (
    ("^(?:is|are) there", drop),
    (
        "(?<=[a-z] ), (?:(?:right|correct|no)(?= [?])|(?:is|are|does|do)n'?t (?:it|he|she|they))",
        drop,
    ),
    ("^(is|are|does|do)n'?t(?= the )", read_as(r"\1")),
    ("^am i", read_as_two("is", "someone")),
    ("^has it (rain|snow)ed", read_as(r"\1")),
    ("^(?:put|place|move)(?: [a-z]+){2,4}? (?:in|into|on|onto|to) (?:the|my)(?: [a-z]+)+", _errand),
    (_ORDER_OR_NOUN, _is_a_noun),
    (_EXCLUDING, read_as("no")),
    (f"(?<= but ){_NOT_SEEN}(?: any| an?)(?= [a-z])", read_as("no")),
    (_ANYWHERE, drop),
    (f"^an? {PICTURE} with(?= no )", drop),
    *photos.RULES,
    (
        "(?:(?<=when )|(?<=whenever )|(?<=time )|(?<=moment )|(?<=where ))the [a-z]+ [a-z]+s$",
        _event,
    ),
    ("^(?:(?:the )?remains|(?:what|all that) is left) of(?= [a-z])", unread),
)


def strip(phrase: str, tokens: list[Token]) -> list[Token]:
    """Lead-ins may follow one another, as in "please find photos of". Closing marks go too."""
    whole = tokens = rewrite_all(phrase, tokens, _RULES)
    while len(shorter := rewrite(phrase, tokens, _LEAD_IN, drop)) < len(tokens):
        tokens = rewrite_all(phrase, shorter, _RULES)
    tokens = rewrite(phrase, tokens, "(?<=[a-z] )(?:is|are|was|were)n'?t", _uncontracted)
    while len(tokens) > 1 and tokens[-1].word in ("?", ".", "!"):
        tokens = tokens[:-1]
    tokens = rewrite(phrase, tokens, "(?:, )?(?:or not|yes or no|lol|etc|and so on)$", drop)
    if whole[0] is not tokens[0] and all(token.word != "with" for token in tokens):
        tokens = rewrite(phrase, tokens, "in (?:them|it)$", drop)  # "photos with snow in them"
    return photos.what_they_show(phrase, tokens)
