"""Finds the words that a phrase says are written on something: `a sign that says STOP`, `bus 42`.

This runs before all other stages, since such words are neither corrected nor parsed.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from veriground.language import counts, lexicon, words
from veriground.language.query import ANY_WRITING, WRITING_NOUN, Span
from veriground.language.tokens import FUNCTION_WORDS, Token, kind_named, split, untyped

_TIME = re.compile(r".* past .*|.*o.?clock|noon|midnight")
_QUOTED = re.compile(
    r"""(?<!\w)(?:["“”„«「`]+\s*([^"“”„«»「」`]*[^\W_][^"“”„«»「」`]*?)\s*["“”»」`]+"""
    r"""|['\u2018’](?!s\b)([#$€£]?[^\W_].*?)(?<!\s)['’](?!\w))"""
)
_LEAD = r"(?:with|without|has|have|having|showing|shows|displaying|displays|bearing|containing)"
_INK = r"(?:text|writing|words?|letters?|lettering|print)"
_NAMES = r"(?:text|words?|letters?|name|phrase|slogan|title|inscription|caption|message)"
_SAYS = r"(?:says?|said|saying|spell(?:s|ing)?(?: out)|spells|spelling|(?<!united )stat(?:es|ing))"
_PUT = r"(?:written|printed|painted|stitched|engraved|displayed|spelled|spelt)"
_CUES = re.compile(
    rf"\b(?:(?P<lead>{_LEAD}|wearing) (?:the |an? |some )?"
    rf"(?:(?P<colour>{'|'.join(words.COLOURS)}) (?={_INK} ))?)?(?:"
    rf"(?P<noun>{_NAMES})\b(?: (?:that |which )?(?:{_SAYS}|reads?|reading)\b)?"
    rf"|(?(lead)(?:{_INK} (?:that |which )?)|)(?P<says>{_SAYS})\b"
    r"|(?P<reads>reads?|reading)\b"
    r"|(?P<labelled>(?:label+ed|(?:en)?titled|captioned)(?: as| with)?)\b"
    r"|(?P<marked>(?:marked|inscribed|branded|stamped|printed|engraved|emblazoned)"
    r"(?: as| with)?|named|called)\b"
    rf")(?: the {_NAMES}\b)?[\s:,]*",
    re.IGNORECASE,
)
_NUMBER = re.compile(
    rf"(?:\b(?P<lead>{_LEAD}|wearing|wears|in) (?:the |an? )?)?"
    r"(?P<said>(?:\bnumber(?:ed)?\s*#?|\bno\.|\bnr\.?|#|№)\s*"
    rf"(?P<number>[a-z]{{0,2}}\d+[a-z]?|(?<=\s)(?:{counts.IN_WORDS}|zero)(?! of))\b)",
    re.IGNORECASE,
)
_BARE_NUMBER = re.compile(r"(?<![\w.,:$-])\d{1,6}[A-Z]?(?![\w%'\"-]|[.,:]\d)")
_WITH = re.compile(rf"\b(?P<lead>{_LEAD}|wearing|wears) (?:an? |the )?$", re.IGNORECASE)
_WRITTEN_ON = re.compile(
    rf"\b(?:{_LEAD}) (?:an? |the )?(?P<text>(?:\S+ ){{0,5}}?\S+?)"
    rf"(?= (?:(?P<put>{_PUT}) )?(?:on|across) (?:it|them|his|her|its|their|the)\b)",
    re.IGNORECASE,
)
_OPENS = re.compile(rf"([A-Z\d]{{2,}}(?: [A-Z\d]+)*) (?:is )?{_PUT} ")
_PLATE = re.compile(r"\bplate (?:number )?((?=[A-Z -]*\d)[A-Z\d]+(?:[ -][A-Z\d]+)*)\b")
_WHERE = re.compile(
    rf"(?: {_PUT})?(?: (?P<style>in (?:\w+ ){{1,3}}?(?:{_INK}|font|capitals|caps|paint|ink)\b))?"
    r"(?: (?:on|across) (?:it|them|(?:his|her|its|their|the) (?:side|back|front|chest|cover)s?"
    r"(?! of))\b| (?:on|across) (?=(?P<part>(?:his|her|its|their) (?:\w+ ){0,2}?[\w-]+)"
    r"(?: (?:in|on|and|with|is|next|near|\w+ing)\b|\s*(?:[,.?!]|$))))?",
    re.IGNORECASE,
)
_ASKS = re.compile(
    rf"\s*what (?:does|do) (?=.*\s(?P<says>say|read)\W*$)|\s*what(?: is|['’]s) (?P<put>{_PUT}) on ",
    re.IGNORECASE,
)
_PLACING = (
    r"(?:on|in|at|by|with|and|over|from|against"
    r"|(?<!no )(?:\w+ing|\w+ed) (?:on|in|at|by|from|over|to))"
)
_ENDS = re.compile(
    rf"[,;?!]|\.(?:\s|$)|\s(?:{_PUT}\b|or\b|nor\b|but\b|not\b|that\b|which\b|instead of|rather than"
    r"|next to|near\b|beside\b|behind\b|in front\b|above\b|under\b|below\b|to the (?:left|right)"
    r"|at night|(?:is|are) \w+ing\b"
    r"|(?<!no )(?:\w+ing|\w+ed) (?:next to|near|beside|behind|above|under)\b"
    rf"|in (?:\w+ ){{1,3}}{_INK}\b|(?:and|is|in) (?:is )?(?:{'|'.join(words.COLOURS)})\b"
    rf"|{_PLACING} (?:it|them|top|an?|the|his|her|its|their|two|three)\b(?! [A-Z]))"
)
_SIGNS = ("sign", "signs", "banner", "billboard", "poster", "sticker", "label", "shirt", "t-shirt")
_NUMBERED = frozenset(
    "bus train tram taxi cab car jersey shirt bib sign door gate platform route horse boat".split()
)
"""Before these, a bare number is written on the thing: "the 42 bus", but not "a 747 plane"."""
_NAMED = frozenset("boat ship yacht shop store restaurant cafe bar pub hotel book street".split())
"""These show their names, whereas a dog named Rex does not."""
_NEARBY = 80
"""Only so many characters around some writing bear on how it is read."""
_NO_TEXT = frozenset("tv led lcd t us uk".split())


class Writing(NamedTuple):
    """One stretch of a phrase that tells of writing."""

    span: Span
    """All of it, with its quotation marks and words such as "that says"."""
    text: Span
    lead: str = ""
    """The word that ties it to a thing named before, such as "with" or "wearing"."""
    noun: Span | None = None
    """The "word" of "the word STOP", where the writing is itself the thing named."""
    number: str = ""
    """In digits, if it is a number."""
    colour: Span | None = None
    """That of the letters, as in "with white text that says"."""


def mark(phrase: str) -> list[Token]:
    """The phrase's tokens, with one for each piece of writing. What is said of the letters
    themselves ("in red paint") is left unread."""
    typed = split(phrase)
    if asked := _ASKS.match(phrase):
        cue = Token(asked[asked.lastindex or 0], asked.span(asked.lastindex or 0), "with writing")
        rest = [each for each in typed if each.span[0] >= asked.end() and each.span != cue.span]
        rest = [each for each in rest if each.word not in "?.!"]
        return [*rest, replace(cue, tag="predicate", written=ANY_WRITING)]
    tokens: list[Token] = []
    done = 0
    for found in sorted(_found(phrase), key=lambda each: (each.span[0], -each.span[1])):
        if found.span[0] < done:
            continue
        tokens += _between(typed, done, found.span[0])
        where = _WHERE.match(phrase, found.span[1])
        assert where
        done = max(where.end(), where.end("part"))
        token, named = _token(phrase, found), any(kind_named(each) or each.tag for each in tokens)
        for span in filter(None, (found.colour, where.span("style") if where["style"] else None)):
            tokens.append(Token(phrase[slice(*span)], span, "lettering", tag="unread"))
        if found.noun:
            # "Number 8" means whoever wears it, but "the number 8 on a shirt" the figure.
            wearer = found.number and not re.match(r" (?:on|above|over|under) ", phrase[done:])
            word = "thing" if wearer else WRITING_NOUN
            tokens.append(Token(phrase[slice(*found.noun)], found.noun, word))
        if where["part"] and named:  # "with 11 on his jersey" is "with his jersey, number 11".
            tokens.append(untyped("with", found.span[0]))
            tokens += _between(typed, *where.span("part"))
        elif found.lead in ("wearing", "wears") and not named:
            tokens.append(untyped("person", found.span[0]))
        before_noun = not found.noun and _noun_at(phrase, done) and done == found.span[1]
        if before_noun and not _CUES.match(phrase, found.span[0]):
            tokens += _between(typed, found.span[0], _start(phrase, found))
            tokens.append(replace(token, tag="modifier"))
        else:
            tokens.append(replace(token, tag="predicate", negated=found.lead == "without"))
    return tokens + _between(typed, done, len(phrase))


def _start(phrase: str, found: Writing) -> int:
    """Where the writing starts, after any "with a" that belongs to the noun which it describes."""
    lead = re.compile(r"\w+ (?:the |an? )?", re.IGNORECASE).match(phrase, found.span[0])
    return lead.end() if lead and found.lead else found.span[0]


def _between(typed: list[Token], start: int, end: int) -> list[Token]:
    return [token for token in typed if start <= token.span[0] < end]


def _token(phrase: str, found: Writing) -> Token:
    text = phrase[slice(*found.text)]
    word = f"number {found.number}" if found.number else f'with "{text}" on it'
    return Token(text, found.text, word, written=found.number or text)


def _last(phrase: str, at: int) -> Token | None:
    """The word before a place in the phrase, passing over "that does not" and the like."""
    passed = (*words.COPULAS, *words.NEGATIONS, *words.CLAUSE_WORDS, ",", ":")
    return next((each for each in reversed(split(phrase[:at])) if each.word not in passed), None)


def _noun_at(phrase: str, at: int) -> Token | None:
    """The noun of the words that start here, if they go on with a noun phrase."""
    noun = None
    for token in split(phrase[at : at + _NEARBY]):
        verb = lexicon.verb_form(token.word)
        acts = verb and verb[1] in ("ing", "ed") and token.word not in words.KINDS
        if token.word in FUNCTION_WORDS - {"can"} or token.word in ("next", "close") or acts:
            break
        placed = token.word in words.POSITIONS or token.word in words.PLACE_WORDS
        nominal = lexicon.classes(token.word)[:1] == "n" or not lexicon.knows(token.word)
        if not placed and token.word not in words.SHADES and (kind_named(token) or nominal):
            noun = token
    return noun


def _is_loud(text: str) -> bool:
    """Whether it is typed as a name or as lettering is, and not as ordinary words are."""
    return not re.sub(r"^(?:An?|The) ", "", text)[0].islower()


def _found(phrase: str) -> Iterator[Writing]:
    """Every way to read some words as writing. Of two that overlap, the earlier one counts."""
    if not (phrase.isupper() or phrase.istitle()):
        yield from _capitals(phrase)
    yield from _quotations(phrase)
    yield from _numbers(phrase)
    yield from _written_on(phrase)
    for cue in _CUES.finditer(phrase):
        yield from _after_cue(phrase, cue)


def _text_at(phrase: str, at: int) -> tuple[Span, int] | None:
    """The writing that starts here, and where it ends with any quotation mark."""
    if quoted := _QUOTED.match(phrase, at):
        return quoted.span(quoted.lastindex or 0), quoted.end()
    if not (start := re.compile(r"[\"'“‘]?(?=[\w$€£#])").match(phrase, at)):  # noqa: RUF001
        return None
    cased = not (phrase.isupper() or phrase.istitle())
    ends = _ENDS.search(phrase if cased else phrase.lower()[: len(phrase)], start.end() + 1)
    text = phrase[start.end() : ends.start() if ends else None].rstrip()
    first = text.split()[0]
    if cased and first.isupper() and len(first) > 1:  # Capitals end where small letters go on.
        parts = [part for part in re.finditer(r"\S+", text) if not part[0].islower()]
        text = text[: parts[-1].end()]
    return (start.end(), start.end() + len(text)), start.end() + len(text)


def _after_cue(phrase: str, cue: re.Match[str]) -> Iterator[Writing]:
    if not (following := _text_at(phrase, cue.end())):
        return
    span, end = following
    text, lead, last = phrase[slice(*span)], (cue["lead"] or "").lower(), _last(phrase, cue.start())
    quoted, first = span[0] > cue.end(), text.split()[0].lower()
    loud = quoted or (_is_loud(text) and not phrase.isupper() and not phrase.istitle())
    animate = kind_named(last) in ("person", "animal", "sensitive")
    if last and last.word in ("clock", "watch") and not loud and _TIME.fullmatch(text):
        return  # Its hands say so, and no letters.
    if cue["noun"]:
        definite = re.search(r"\bthe $", phrase[: cue.start("noun")], re.IGNORECASE)
        verb = re.search(rf"\b(?:{_SAYS}|reads?|reading)\b", cue[0], re.IGNORECASE)
        letter = cue["noun"].lower().startswith("letter")
        plain = first not in FUNCTION_WORDS and not re.fullmatch(_PUT, first)
        plain = plain and not re.fullmatch(r"(?:messages?|tags?|plates?|box|badges?|book)", first)
        wordy = cue["noun"].lower().startswith("word") or not _noun_at(phrase, span[0])
        holds = loud or verb or (len(text) == 1 if letter else definite and plain and wordy)
        if letter and not quoted and not verb:
            span = span[0], (end := span[0] + len(first))
        if cue["noun"].lower() == "name" and not lead:  # "a man whose name is John"
            holds = holds and not (last and last.word in words.POSSESSIVES | {"'s"})
    elif cue["says"]:
        spoken = animate or first in ("something", "anything", "nothing")
        holds = quoted or not (spoken or (last and last.word in words.DETERMINERS))
    elif cue["reads"]:
        bearer = last is not None and last.word in words.BEARERS and first not in words.DETERMINERS
        relative = cue[0].lower().startswith("reads") and bool(kind_named(last)) and not animate
        alone = not any(kind_named(each) == "person" for each in split(phrase[: cue.start()]))
        plain = first not in words.RELATIONS and (bearer or (relative and alone))
        holds = quoted or plain or (loud and not animate and bool(kind_named(last)))
    elif cue["labelled"]:
        holds = loud or (bool(kind_named(last)) and first not in FUNCTION_WORDS and not animate)
    else:
        wears_name = last is not None and last.word in _NAMED
        holds = loud and (wears_name or cue["marked"].lower() not in ("named", "called"))
    if not holds:
        return
    itself = cue["noun"] and not lead and not kind_named(last)
    noun, colour = (
        cue.span("noun") if itself else None,
        cue.span("colour") if cue["colour"] else None,
    )
    yield Writing((cue.start(), end), span, lead, noun, colour=colour)
    joiner = re.compile(r",? (?:(?:and |but )?not|or|nor|and|instead of|rather than) |, ")
    while (joined := joiner.match(phrase, end)) and (more := _text_at(phrase, joined.end())):
        span, end = more
        other = phrase[slice(*span)]
        alike = (
            _is_loud(other) if loud else "or" in joined[0] and other.split()[0] not in ("a", "an")
        )
        if not (alike or span[0] > joined.end()):
            return
        yield Writing((joined.end(), end), span, lead)


def _quotations(phrase: str) -> Iterator[Writing]:
    """Those without a word such as "says". Quotes round a whole phrase or a class say nothing."""
    for quoted in _QUOTED.finditer(phrase):
        span = quoted.span(quoted.lastindex or 0)
        text, before = phrase[slice(*span)], split(phrase[: quoted.start()])
        noun = _noun_at(phrase, quoted.end())
        last = next((each for each in reversed(before) if each.word != ":"), None)
        lead = _WITH.search(phrase[: quoted.start()])
        number = text if text.isdecimal() else ""
        if noun and (text in words.SHADES or (kind_named(noun) == "person" and not number)):
            continue
        if lead:
            yield Writing((lead.start(), quoted.end()), span, lead["lead"].lower(), None, number)
        elif noun or (
            kind_named(last) and (number or kind_named(last) not in ("person", "sensitive"))
        ):
            yield Writing(quoted.span(), span, number=number)
        elif not any(map(kind_named, before)) and _stands_alone(text, phrase[quoted.end() :]):
            yield Writing(quoted.span(), span, noun=(quoted.start(), quoted.start()))


def _stands_alone(text: str, rest: str) -> bool:
    """Whether a quotation is the thing to find, as in `"EXIT"` and `"open" written on a door`."""
    said = split(text)
    ordinary = kind_named(said[-1]) or any(each.word in words.ARTICLES for each in said)
    lettered = text.isupper() or text.isdecimal() or (_is_loud(text) and not ordinary)
    return lettered or bool(re.match(rf" (?:is )?{_PUT} ", rest))


def _capitals(phrase: str) -> Iterator[Writing]:
    """As in "an EXIT sign" and "the Fidelity sign". A stop sign is a noun, however it is typed."""
    name = r"(?:[A-Z][\w&'’-]* )+"
    for match in re.finditer(rf"(?<=\s)({name})(?=({'|'.join(_SIGNS)})\b)", phrase):
        text = match[1].rstrip()
        word = text.lower()
        common = word in words.BRANDS or word in words.SENSITIVE or "proper" in lexicon.sorts(word)
        named = match[2] in _SIGNS[:4] and not common
        if (text.isupper() or named) and word not in (*_NO_TEXT, "stop", *words.SHADES):
            span = match.start(), match.start() + len(text)
            yield Writing(span, span)


def _numbers(phrase: str) -> Iterator[Writing]:
    for match in _NUMBER.finditer(phrase):
        typed, lead = match["number"], (match["lead"] or "").lower()
        number = typed.upper() if any(map(str.isdecimal, typed)) else counts.value(typed.lower())
        start = match.start("said")
        named = _noun_at(phrase, match.end()) or any(map(kind_named, split(phrase[:start])))
        if not (lead or named or re.match(r" (?:in|wearing) ", phrase[match.end() :])):
            span = start, len(phrase[: match.start("number")].rstrip())
            yield Writing(match.span(), match.span("number"), "", span, str(number))
        else:
            yield Writing(match.span(), match.span("said"), lead, None, str(number))
    for match in _BARE_NUMBER.finditer(phrase):
        before = split(phrase[: match.start()][-_NEARBY:])
        after = split(phrase[match.end() :][:_NEARBY])
        noun, with_ = _noun_at(phrase, match.end()), _WITH.search(phrase[: match.start()])
        last, following = before[-1] if before else None, after[0].word if after else ""
        ends = not following or following in FUNCTION_WORDS or following.endswith("ing")
        ends = ends and not noun and following not in ("from", "to", "of", "or")
        year = re.fullmatch(r"(?:19|20)\d\d", match[0])
        if with_ and ends and before[:-1]:
            lead = with_["lead"].lower()
            yield Writing((with_.start(), match.end()), match.span(), lead, None, match[0])
        elif (
            ends and last and kind_named(last) and last.word not in words.BRANDS and not year
        ) or (
            last
            and last.word in words.ARTICLES
            and noun
            and noun.word == following
            and following in _NUMBERED
            and not year
        ):
            yield Writing(match.span(), match.span(), number=match[0])


def _written_on(phrase: str) -> Iterator[Writing]:
    """ "A mug with Tom on it", but not "a mug with flowers painted on it"."""
    if (match := _OPENS.match(phrase)) and not phrase.isupper():
        yield Writing(match.span(1), match.span(1), noun=(0, 0))
    for match in _PLATE.finditer(phrase):
        yield Writing(match.span(1), match.span(1))
    for match in _WRITTEN_ON.finditer(phrase):
        text = match["text"]
        cued = _CUES.match(phrase, match.start()) or _NUMBER.match(phrase, match.start())
        vague = text.split()[-1].lower() in (*words.GENERIC, "nothing", "numbers", "name")
        if cued or vague or re.search(rf"\b{_INK}$", text) or not text[0].isalnum():
            continue
        lettered = all(part.isupper() or part.isdecimal() for part in text.split())
        lettered = lettered and not phrase.isupper() and text.lower() not in _NO_TEXT
        put = (match["put"] or "").lower()
        if lettered or put == "written" or (put and _is_loud(text)):
            lead = match[0].split()[0].lower()
            yield Writing(match.span(), match.span("text"), lead, None, text * text.isdecimal())
