"""Cuts a long caption into sentences of chunks, and marks their guesses and comments."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import pairwise

from veriground.language import (
    actions,
    clauses,
    comparisons,
    compounds,
    contents,
    counts,
    false_friends,
    headings,
    idioms,
    infinitives,
    lexicon,
    likenesses,
    names,
    poses,
    purposes,
    senses,
    settings,
    shades,
    spelling,
    verbs,
    words,
)
from veriground.language import caption_words as known
from veriground.language.chunks import chunk
from veriground.language.query import Span
from veriground.language.roles import ANIMATE, Chunk
from veriground.language.tokens import Found, Token, join, rewrite, split, untyped

_STAGES = (
    *(shades, false_friends, senses, contents, settings, poses, infinitives, actions),
    *(purposes, likenesses, idioms, compounds),
)
"""Those of the parser's that tell where a statement's words begin and end. The others change only
its reading, and run when the statement is parsed."""
QUOTED = re.compile(r"""["“]([^"“”\n]{1,200})["”]|(?<!\w)['‘]([^'‘’\n]{1,80})['’](?!\w)""")  # noqa: RUF001
_HEADING = re.compile(r"^[\W\d]*(?:\w+[ /&-]*){1,3}[*_]*:|^#+ .*|^[\W\d]*\*\*.*\*\*$", re.MULTILINE)
_PAUSE = re.compile(r"[()\[\]—–]|\s-+\s")  # noqa: RUF001
_ENDS = (".", "!", "?", ";", ":")
_JOINERS = ("and", "but", "while", "whereas")
_WHAT_SEEMS = "what (?:(?:appears?|seems?) to be|looks? like|(?:may|might|could) be)"
_CONTRACTED = "(?<=they )re|" + "|".join(
    rf"(?<=\b{w} )'s" for w in "it he she that there here".split()
)
_SEEN = (
    "(?:(?:can|may) (?:also )?be|(?:is|are) (?:also )?) (?:seen|spotted|observed|found|made out)"
    "|(?:is|are) (?:[a-z]+ly |also |just )?(?:visible|present)"
)


@dataclass(frozen=True)
class Sentence:
    tokens: list[Token]
    """As typed, one for each word and mark."""
    chunks: list[Chunk]
    """Of its words up to where it turns to comment."""
    guesses: list[Span]
    faint: list[Span]
    """The clauses about things that are hard to make out."""


def sentences(caption: str, nouns: Mapping[str, str]) -> Iterator[Sentence]:
    """Headings and quoted words are left out. `nouns` are a model's own, as for `parse`."""
    for typed in _cut(caption):
        tokens = rewrite(caption, spelling.correct(typed, nouns), _CONTRACTED, _as("is"))
        tokens = comparisons.mark(caption, rewrite(caption, tokens, _SEEN, _as("is")))
        tokens = headings.keep_whole(caption, counts.mark(caption, tokens))
        tokens = rewrite(caption, tokens, "(?<= of )whom", _as("them"))
        tokens = rewrite(caption, tokens, _WHAT_SEEMS, lambda _: [])
        tokens = rewrite(caption, tokens, "as well as|in addition to|along with", _as("and"))
        for stage in _STAGES:
            tokens = stage.mark(caption, tokens)
        tokens = [token for token in tokens if token.tag != "unread"]
        tokens = names.mark(caption, join(caption, tokens, nouns), nouns)
        tokens = _without_comment(caption, tokens)
        tokens = _with_verbs([*tokens, untyped(".", 0)])[:-1]
        chunks = clauses.bind(caption, _mended(chunk(tokens))) if tokens else []
        guesses = [(at, _clause(typed, at)[1]) for at in _starts(caption, typed, known.HEDGES)]
        faint = [_clause(typed, at) for at in _starts(caption, typed, known.FAINT)]
        yield Sentence(typed, chunks, guesses, faint)


def _as(word: str) -> idioms.Reader:
    return lambda found: [replace(found.token, word=word)]


def _cut(caption: str) -> Iterator[list[Token]]:
    def blank(match: re.Match[str]) -> str:
        ends = match[0].rstrip("\"'”’").endswith(".")
        return ("." if ends else "").rjust(len(match[0]))

    text = _HEADING.sub(blank, QUOTED.sub(blank, caption))
    sentence: list[Token] = []
    for token in split(text):
        start, end = token.span
        gap = text[sentence[-1].span[1] : start] if sentence else ""
        ends = token.word in _ENDS and not text[end : end + 1].isdecimal()
        if sentence and (ends or re.search(r"\n\s*[\W\dA-Z]", gap + text[start])):
            yield sentence
            sentence = []
        elif _PAUSE.search(gap):
            sentence.append(untyped(",", start))
        sentence += [token] * (not ends)
    if sentence:
        yield sentence


def _starts(caption: str, tokens: list[Token], pattern: str) -> list[int]:
    """Where in the caption each match begins."""
    starts: list[int] = []

    def note(found: Found) -> None:
        starts.append(found.token.span[0])

    rewrite(caption, tokens, pattern, note)
    return starts


def _clause(tokens: list[Token], at: int) -> Span:
    """The stretch of the sentence round a place, between any ", and" and the like."""
    cuts = [a.span[0] for a, b in pairwise(tokens) if a.word == "," and b.word in _JOINERS]
    start = max((cut for cut in cuts if cut <= at), default=tokens[0].span[0])
    return start, min((cut for cut in cuts if cut > at), default=tokens[-1].span[1])


def _without_comment(caption: str, tokens: list[Token]) -> list[Token]:
    """Up to ", creating a calm mood" and the like."""
    starts = _starts(caption, tokens, known.COMMENT_OPENERS)
    for at, (before, token) in enumerate(pairwise(tokens), 1):
        base, ending = lexicon.verb_form(token.word) or ("", "")
        aside = before.word in ("which", "that", "this", "it") or (
            before.word == "," and ending == "ing"
        )
        acts = aside or (before.noun is not None and ending == ("" if before.plural else "s"))
        lifeless = aside or not any(each.kind in ANIMATE for each in tokens[:at])
        if acts and (base in known.COMMENTS or (base in known.COMMENTS_OF_THINGS and lifeless)):
            starts.append(token.span[0])
    return [token for token in tokens if token.span[0] < min(starts, default=len(caption))]


def _with_verbs(tokens: list[Token]) -> list[Token]:
    """Settles what a short phrase leaves open: "fans watch from" names no kind of watch, and the
    comma of "on the left, tall trees" joins no adjectives."""
    result = list(tokens)
    for at in range(1, len(tokens) - 1):
        before, token, after = tokens[at - 1 : at + 2]
        base, ending = lexicon.verb_form(token.word) or ("", "")
        named = before.kind or before.word in known.FRAMES
        agrees = named and before.word not in words.SHADES and ending == "s" * (not before.plural)
        if named and not ending and any(each.word == "and" for each in tokens[:at]):
            # "A cup and a pen lie on", "a man in a suit and a woman in a dress walk".
            agrees = before.plural or before.kind == "clothing" or base in verbs.POSTURES
        goes_on = after.word not in (*words.COPULAS, "and", "or", ",", "of")
        goes_on &= after.word != "." or not token.kind or before.kind == "clothing"
        if base in known.FINITE and agrees and goes_on and not _has_verb(tokens[: at - 1]):
            result[at] = replace(token, noun=None, kind="", plural=False)
        elif token.word in known.PARTITIVES and after.word in words.RELATIONS:
            result[at] = replace(token, word="one")  # "some wear hats"
        elif token.word == "," and (
            before.word in words.POSITIONS
            or (after.word == "and" and before.word not in words.SHADES)
        ):
            result[at] = replace(token, word=";")
    return result


def _has_verb(tokens: list[Token]) -> bool:
    """Whether the clause that these tokens end has its verb already."""
    for token in reversed(tokens):
        if token.word in (",", "while", "as", "where"):
            break
        base, ending = lexicon.verb_form(token.word) or ("", "")
        if token.word in words.COPULAS or (base in known.FINITE and ending == "s"):
            return True
    return False


def _mended(chunks: list[Chunk]) -> list[Chunk]:
    """A clause may open with a bare plural ("and signs hang") or a verb ("behind stands a")."""
    for before, part, after in zip(chunks, chunks[1:], chunks[2:], strict=False):
        token, next_form = part.tokens[0], lexicon.verb_form(after.word) or ("", "?")
        verb_follows = next_form[1] == "" and (
            next_form[0] in known.FINITE or after.role in ("verb", "is")
        )
        opens = before.role in ("and", "break") and token.plural and token.kind
        if part.role == "verb" and opens and (verb_follows or after.role in ("of", "is")):
            part.role = "noun phrase"
            if after.role == "noun phrase" and len(after.tokens) == 1:
                after.role = "verb"
        elif part.role == "noun phrase" and len(part.tokens) == 1:
            base, ending = lexicon.verb_form(token.word) or ("", "")
            if base in known.FINITE and ending == "s" and after.word in words.ARTICLES:
                part.role = "verb"
    return chunks
