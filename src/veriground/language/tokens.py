"""Splits a phrase into tokens, joining the words that belong together."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cache
from itertools import accumulate, pairwise, takewhile
from typing import Literal

from veriground.language import lexicon, verbs, words
from veriground.language.query import Degree, Span, Term

TAUGHT_ATTRIBUTE = "attribute"
"""Among a model's own nouns and their kinds, this kind marks a describing word."""

_WORD = re.compile(
    r"(?<=\w)\s?['’](?:\s?s|re|m|ve|ll|d)\b"
    r"|(?<=\ws)['’](?= \w)|\bw/o\b|\bw/|[<>]=?(?=\s*\d)|[≤≥|]|(?<= )\+(?= )"
    r"|(?<=\w )#(?=[a-z]{3})|(?<=\w{3} )-(?=[a-z]{3,}(?: -[a-z]+)*$)"
    r"|(?<![\w.])\d+[.]\d+(?![.]\d)[a-z]*"
    r"|(?:[^\W_][\u0300-\u036f]*)+(?:(?<=n) ' t\b|['’]t\b)?|[,;.:!?&/]",
    re.IGNORECASE,
)
_DENIED = re.compile(r"(?<!\S)![a-z]{3}", re.IGNORECASE)
"""As programmers type it: "dog && !cat"."""
_SIGNS = {"'": "'s", "w/": "with", "≤": "<=", "≥": ">=", "|": ";", "+": "and", "-": "no"}
_SIGNS |= {"#": ";"}
_SIGNS |= {"'re": "are", "'m": "am", "'ve": "have", "'ll": "will", "'d": "would"}
_LONGEST = 5
_FIXED = {
    *words.SHADES,
    *words.RELATIONS,
    *words.POSITIONS,
    *words.FILLERS,
    *words.PICTURES,
    *words.PEOPLE,
    *words.SENSITIVE,
    *words.ATTRIBUTE_SYNONYMS,
    *words.NEGATIONS,
    *words.NOBODY,
    *words.INSTEAD,
    *words.EXCEPT,
    *words.MATERIALS,
    *words.PATTERNS,
    *words.BRANDS,
} - {"sitting down", "standing up", "laying down"}  # As in "sitting down a slope".
FUNCTION_WORDS = frozenset(
    (
        *words.DETERMINERS,
        *words.RELATIONS,
        *words.NEGATIONS,
        *words.LACKING,
        *words.COPULAS,
        *words.CLAUSE_WORDS,
        *words.PRONOUNS,
        *words.FILLERS,
        *words.INSTEAD,
        *words.EXCEPT,
        *"and & but plus or of 's than what how if , ; . : ! ? /".split(),
    )
)
_OPENS_NO_COMPOUND = {*words.SHADES, *words.POSITIONS, *words.DETERMINERS, *words.NUMBERS}
_OPENS_NO_COMPOUND |= {*words.RELATIONS, *words.PEOPLE, *words.NEGATIONS, *words.MATERIALS}
_OPENS_NO_COMPOUND |= {"and", "or"}
_SUFFIXES = "haired skinned sleeved eyed shaped headed legged faced shirted cheeked".split()
_COLOURED_PARTS = "roofed tailed billed beaked winged handled framed rimmed topped hulled".split()
"""A "red-roofed" house need not be red."""

Tag = Literal[
    "",
    "count",
    "ordinal",
    "setting",
    "predicate",
    "modifier",
    "adverb",
    "made of",
    "both",
    "unread",
]


@dataclass(frozen=True)
class Token:
    text: str
    span: Span
    word: str
    """In lower case, without accents."""
    noun: str | None = None
    """Its singular, if it can be a noun."""
    plural: bool = False
    kind: str = ""
    tag: Tag = ""
    """Set on a stretch of words whose reading is settled. A modifier describes the noun that it
    stands with; a predicate is a whole attribute of what came before; what is unread goes
    unchecked."""
    negated: bool = False
    bounds: tuple[int, int | None] = (1, None)
    """A count's least and most."""
    written: str = ""
    degree: Degree = ""
    """These two are as for a Term."""

    def term(self, word: str | None = None, negated: bool = False) -> Term:
        said = word or self.word, negated != self.negated, self.written, self.degree
        return Term(self.text, self.span, *said)


def spanning(phrase: str, first: Token | Term, last: Token | Term, word: str) -> Token:
    """One token for all that was typed from `first` to `last`, which a rule may have swapped."""
    start, end = min(first.span[0], last.span[0]), max(first.span[1], last.span[1])
    return Token(phrase[start:end], (start, end), word)


def untyped(word: str, at: int) -> Token:
    """A word that is understood at this place in the phrase."""
    return Token("", (at, at), word)


def _plain(text: str) -> str:
    letters = unicodedata.normalize("NFKD", text.casefold().replace("’", "'").replace(" ", ""))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def split(phrase: str) -> list[Token]:
    """One token for each word and mark."""
    tokens = []
    for match in _WORD.finditer(phrase):
        word = "".join(_plain(match[0]).split()) or "?"
        if word == "!" and _DENIED.match(phrase, match.start()):
            word = "no"
        closes_quote = word == "'" and re.search(r"(?<!\w)['\u2018]\w", phrase[: match.start()])
        tokens += [Token(match[0], match.span(), _SIGNS.get(word, word))] * (not closes_quote)
    return tokens


def kind_named(token: Token | None) -> str:
    """The kind of thing that a word names, if it does, before compounds have been joined."""
    closed = (FUNCTION_WORDS, words.SHADES, words.NUMBERS)
    if token is None or token.tag or any(token.word in group for group in closed):
        return ""
    noun = lexicon.noun_form(token.word)
    return lexicon.kind(words.SYNONYMS.get(noun[0], noun[0])) if noun else ""


def is_name(tokens: list[Token]) -> bool:
    """Whether they are a noun with no article, and any words that describe it."""
    plain = all(token.word not in FUNCTION_WORDS for token in tokens)
    return bool(tokens) and plain and bool(kind_named(tokens[-1]))


def is_in_name(token: Token) -> bool:
    """Whether it may stand inside a thing's name, as the "of" of "glass of wine" may."""
    return token.word == "of" or token.word not in FUNCTION_WORDS


def before_function_word(tokens: Iterable[Token]) -> list[Token]:
    """Those that come before the first function word: "red scissors" of "red scissors on it"."""
    return list(takewhile(lambda token: token.word not in FUNCTION_WORDS, tokens))


@dataclass(frozen=True)
class Found:
    """Where a pattern matched: `token` spans the match, and has the matched words for its word."""

    match: re.Match[str]
    token: Token
    before: list[Token]
    after: list[Token]
    inside: list[Token]
    phrase: str

    @property
    def previous(self) -> str:
        """The word before the match, or nothing."""
        return self.before[-1].word if self.before else ""

    @property
    def following(self) -> str:
        return self.after[0].word if self.after else ""

    @property
    def follows_person(self) -> bool:
        """Whether a person has been named anywhere before the match."""
        return "person" in map(kind_named, self.before)

    @property
    def is_predicate(self) -> bool:
        """Whether the match comes straight after a person or an "is", as an action does."""
        return self.previous in words.COPULAS or "person" in map(kind_named, self.before[-1:])


Reader = Callable[[Found], list[Token] | None]
"""Gives the tokens that replace a match, or None to leave it."""


def ends_there(found: Found) -> bool:
    """Whether no noun follows for the match to describe, as one does in "in winter clothes"."""
    if not found.after or found.after[0].tag:
        return True
    word = found.after[0].word
    form = lexicon.verb_form(word)
    acts = form is not None and form[1] in ("ing", "s") and lexicon.classes(form[0])[:1] == "v"
    return (word in FUNCTION_WORDS and word != "of") or (acts and not lexicon.is_listed_noun(word))


def tagged(tag: Tag, template: str = r"\g<0>", alone: bool = True) -> Reader:
    """Reads a match as one settled token. With `alone`, only if no noun follows it."""

    def read(found: Found) -> list[Token] | None:
        word = " ".join(found.match.expand(template).split())
        return (
            [replace(found.token, word=word, tag=tag)] if not alone or ends_there(found) else None
        )

    return read


def of_the_last_noun(found: Found) -> list[Token] | None:
    """A predicate that belongs to the noun just before it, and not to the phrase's subject: "a boy
    on a road under repair"."""
    said = tagged("predicate")(found)
    if not (said and found.before and kind_named(found.before[-1])):
        return said
    return [*(untyped(word, found.token.span[0]) for word in ("that", "is")), *said]


def unread(found: Found) -> list[Token]:
    """The match goes unchecked."""
    return [replace(found.token, tag="unread")]


def unread_part(found: Found, tokens: list[Token]) -> list[Token]:
    """Some neighbouring tokens of the match, if any, go unchecked as one."""
    if not tokens:
        return []
    return [replace(spanning(found.phrase, tokens[0], tokens[-1], ""), tag="unread")]


def unread_link(found: Found) -> list[Token]:
    """The match goes unchecked, and the things on both sides of it must be there."""
    return [*unread(found), replace(found.token, word="and")]


def dropped(found: Found) -> list[Token]:
    """The match adds nothing that a picture could contradict."""
    return []


def read_as(template: str) -> Reader:
    """Reads a match as another word. The template may refer to the pattern's groups."""
    return lambda found: [replace(found.token, word=found.match.expand(template))]


def read_as_two(first: str, second: str) -> Reader:
    """Reads a match's first word as one word, and the rest as another."""

    def read(found: Found) -> list[Token]:
        one, *rest = found.inside
        return [replace(one, word=first), replace(rest[-1], word=second)]

    return read


def has_no_object(found: Found) -> bool:
    return ends_there(found) and found.following not in (*words.DETERMINERS, *words.PRONOUNS)


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(f"(?<![^ ])(?:{pattern})(?![^ ])")


def _shown(tokens: list[Token]) -> list[str]:
    return ["#" if token.tag or " " in token.word else token.word for token in tokens]


def rewrite(phrase: str, tokens: list[Token], pattern: str, read: Reader) -> list[Token]:
    """Replace each match by what `read` returns for it, unless that is None.

    `pattern` is a regular expression over whole words, parted by single spaces. It never sees
    inside a token that is already tagged or joined.
    """
    shown = _shown(tokens)
    result, done = [], 0
    for match in _compiled(pattern).finditer(" ".join(shown)):
        if not match[0]:
            continue
        starts = list(accumulate((len(word) + 1 for word in shown), initial=0))
        start, end = starts.index(match.start()), starts.index(match.end() + 1)
        token = spanning(phrase, tokens[start], tokens[end - 1], match[0])
        found = Found(match, token, tokens[:start], tokens[end:], tokens[start:end], phrase)
        if (new := read(found)) is not None:
            result += [*tokens[done:start], *new]
            done = end
    return result + tokens[done:]


def rewrite_all(
    phrase: str, tokens: list[Token], rules: Iterable[tuple[str, Reader]]
) -> list[Token]:
    """`rewrite` by each pattern and its reader in turn."""
    text = " ".join(_shown(tokens))
    for pattern, read in rules:
        if _compiled(pattern).search(text):  # Few of the hundreds of patterns ever match.
            tokens = rewrite(phrase, tokens, pattern, read)
            text = " ".join(_shown(tokens))
    return tokens


def _as_noun(word: str, nouns: Mapping[str, str]) -> tuple[str, bool, str] | None:
    """Singular, whether plural, and kind. `nouns` are a model's own, which may not be English."""
    form = lexicon.noun_form(word)
    if form is None:
        known = next((base for base in (word, *lexicon.singulars(word)) if base in nouns), None)
        if known is None:
            return None
        form = known, known != word
    noun = words.SYNONYMS.get(form[0], form[0])
    return noun, form[1], _kind(noun, nouns)


def _kind(noun: str, nouns: Mapping[str, str]) -> str:
    settled = noun in words.KINDS or noun in words.SENSITIVE
    taught = nouns.get(noun, TAUGHT_ATTRIBUTE)
    return lexicon.kind(noun) if settled or taught == TAUGHT_ATTRIBUTE else taught


def _is_compound(parts: list[str], nouns: Mapping[str, str], hyphenated: bool) -> bool:
    """Whether the words name one thing, rather than describing the last of them."""
    found = _as_noun(" ".join(parts), nouns)
    if not found or not found[2]:
        return False
    if lexicon.kind(parts[0]) == "clothing" and parts[-1] == "stands":
        return False  # "A man in a coat stands there."
    if found[0] in words.KINDS or found[0] in nouns:
        return True
    last = lexicon.noun_form(parts[-1])
    if found[2] == "sensitive" or (last and last[0] in words.PEOPLE):
        return False
    actor = lexicon.kind(parts[0]) in ("person", "animal")
    if (actor and parts[-1].endswith("ing")) or not FUNCTION_WORDS.isdisjoint(
        {*parts[1:]} - {"can"}
    ):
        return hyphenated and parts[0] not in words.SHADES
    # A "great dane" is no dane and a "hot tub" is a tub, but "wild dog" may mean just what it says.
    entry = lexicon.entry(found[0])
    literal = bool(last and entry and last[0] in entry.close)
    if found[2] == "animal" and literal and parts[0].endswith("ing"):
        return False  # "a walking horse"
    if parts[0] in words.MATERIALS:
        return not literal and found[2] == "thing" and last is not None and last[0] not in nouns
    if parts[0] in _OPENS_NO_COMPOUND or (found[2] == "person" and parts[0] in words.SENSITIVE):
        return False
    if lexicon.classes(parts[0])[:1] == "a":
        states = lexicon.sorts(parts[0]) & {"look", "shape"}
        return found[2] not in ("person", "body", "clothing") and not states
    return not (actor and lexicon.classes(last[0] if last else "")[:1] == "v")


def _is_one_word(parts: list[str]) -> bool:
    """As "head band", "side walk" and "surf board" are, unlike "black bird" and "dog house"."""
    whole = lexicon.noun_form("".join(parts))
    if len(parts) != 2 or not whole or not lexicon.kind(whole[0]):
        return False
    first, second = parts
    plain = all(len(part) > 2 and part not in _OPENS_NO_COMPOUND for part in parts)
    verb = lexicon.verb_form(second)
    acts = verb is not None and verb[1] == "s" and lexicon.classes(verb[0])[0] == "v"
    actor = acts or lexicon.kind(first) in ("person", "animal")  # "covered in ink stands there"
    nominal = lexicon.classes(first)[:1] != "a" and lexicon.noun_form(second) is not None
    return plain and nominal and not actor and FUNCTION_WORDS.isdisjoint(parts)


def _joined(parts: list[str], gaps: list[str], nouns: Mapping[str, str]) -> str | None:
    """The one word that these words make, if they do."""
    if any(gap.strip() not in ("", "-", "_") for gap in gaps):
        return None
    spaced, hyphenated = " ".join(parts), "-".join(parts)
    for word in (spaced, hyphenated):
        if word in _FIXED or lexicon.is_listed_noun(word):
            return word
        if nouns.get(word) == TAUGHT_ATTRIBUTE:
            return word
    if len(parts) == 2 and parts[1] in _SUFFIXES and parts[0] not in FUNCTION_WORDS:
        return hyphenated if parts[1] != "headed" or not lexicon.kind(parts[0]) else None
    if parts[1:] == ["bearded"] and (gaps == ["-"] or parts[0] in (*words.SHADES, "long")):
        return hyphenated  # Unlike "a young bearded man".
    if gaps == ["-"] and parts[1] in _COLOURED_PARTS:
        return hyphenated
    if gaps == ["-"] and parts[1] == "hair":
        return None  # "With blond-hair" is two words.
    if _is_compound(parts, nouns, set(gaps) == {"-"}):
        return spaced
    if _is_one_word(parts):
        return "".join(parts)
    placed = all(part in words.POSITIONS for part in parts)  # "top-left"
    if set(gaps) == {"-"} and not ({*parts} & {*words.SHADES, *words.NEGATIONS} or placed):
        whole = untyped("".join(parts), 0)  # "bi-plane", but not "blow-up"
        return whole.word if kind_named(whole) and FUNCTION_WORDS.isdisjoint(parts) else hyphenated
    return None


def _is_verb_and_object(previous: Token, compound: str) -> bool:
    """As "drinking water" is after "the dog is", though the lexicon has it for a noun."""
    verb, _, noun = compound.partition(" ")
    base, ending = lexicon.verb_form(verb) or ("", "")
    acts = previous.word in words.COPULAS or previous.kind in ("person", "animal")
    named = lexicon.kind((lexicon.noun_form(noun) or ("",))[0]) in ("thing", "animal", "place")
    return acts and named and ending == "ing" and base in verbs.TRANSITIVE


def _is_slug(tokens: list[Token], gaps: list[str]) -> bool:
    """Whether hyphens stand for all the spaces: "dog-on-couch", but not "jack-in-the-box"."""
    said = [token.word for token in tokens]
    links = (words.RELATIONS.get(word, "around") != "around" for word in said[1:-1])
    linked = any(links) or any(word.endswith("ing") for word in said[1:-1])
    is_name = "the" in said or lexicon.knows("-".join(said))
    return set(gaps) == {"-"} and linked and not is_name


def join(phrase: str, tokens: list[Token], nouns: Mapping[str, str]) -> list[Token]:
    """Join fixed expressions and compounds, and look up what each token can be as a noun."""
    plain = [token.word for token in tokens]
    gaps = ["#" if a.tag or b.tag else phrase[a.span[1] : b.span[0]] for a, b in pairwise(tokens)]
    if _is_slug(tokens, gaps):
        gaps = [" "] * len(gaps)
    result: list[Token] = []
    start = 0
    while start < len(tokens):
        token, stop = tokens[start], start + 1
        for end in range(min(start + _LONGEST, len(tokens)), start + 1, -1):
            joined = _joined(plain[start:end], gaps[start : end - 1], nouns)
            compares = plain[end : end + 1] == ["than"] and plain[end - 1].endswith("er")
            if joined and not compares and not (result and _is_verb_and_object(result[-1], joined)):
                token, stop = spanning(phrase, token, tokens[end - 1], joined), end
                break
        if token.word in words.NOBODY and not token.tag:
            token = replace(token, word=words.NOBODY[token.word], negated=True)
        if nouns.get(token.word) == TAUGHT_ATTRIBUTE and not lexicon.knows(token.word):
            token = replace(token, tag="modifier")
        if not (token.tag or token.noun) and (noun := _as_noun(token.word, nouns)):
            token = replace(token, noun=noun[0], plural=noun[1], kind=noun[2])
        result.append(token)
        start = stop
    return result


def tokenise(phrase: str, nouns: Mapping[str, str]) -> list[Token]:
    return join(phrase, split(phrase), nouns)
