"""Reads one noun phrase: which words are the noun, and what the others say of it."""

import re
from dataclasses import replace

from veriground.language import appearance, counts, degrees, lexicon, words
from veriground.language.drafts import Draft
from veriground.language.query import GENERIC_NOUN, Count, Ordinal, implied
from veriground.language.roles import ANIMATE, is_modifier, is_number, is_participle, role_of
from veriground.language.tokens import Token, spanning

_HAIR = {"blonde": "blond", "blond": "blond", "brunette": "dark-haired", "redhead": "red-haired"}
_PIECES = ("half", "piece", "part", "portion", "slice")
_ONE_EACH = ("head", "face", "neck", "nose", "mouth", "hair", "body", "tail", "trunk", "beak")
_ACRONYM = re.compile("[b-df-hj-np-tv-xz]{2,4}|[23]d|usb|hdmi")
_UNCHANGING = {*words.PAIRS, *words.PEOPLE, *words.SAME_IN_PLURAL, "broccoli"}


def attribute_name(word: str) -> str:
    return words.ATTRIBUTE_SYNONYMS.get(word, word)


def _hyphenated_noun(token: Token) -> Token | None:
    """A compound that no lexicon has, such as "mini-trampoline", is of its last word's kind."""
    *first, last = token.word.split("-")
    form = lexicon.noun_form(last) if first and not token.noun else None
    if not form or not lexicon.kind(form[0]) or last in words.SHADES or last.endswith("ed"):
        return None
    if lexicon.kind(form[0]) == "person" and not appearance.is_role(form[0]):
        return None  # "4-wheeler"
    noun = " ".join([*first, form[0]])
    return replace(token, noun=noun, plural=form[1], kind=lexicon.kind(form[0]))


def _is_noun(token: Token, run: list[Token], first: bool) -> bool:
    """Whether the last word of a run is its noun. `first` says that the phrase opens with it."""
    word, others = token.word, [each.word for each in run[:-1]]
    counted = any(other.word in words.DETERMINERS or is_number(other) for other in run[:-1])
    if token.tag:
        return False
    if (word in words.SCENES and not is_modifier(token)) or word == "downtown":
        return True
    if word == "orange":
        return first or counted or any(other in words.POSITIONS for other in others)
    if word == "top":
        return bool(others) and not set(others) <= {"the", *words.POSITIONS}
    if word in words.GENERIC:
        return word != "one" or bool(others) or first
    if word in words.SHADES or word in words.POSITIONS or word in words.DETERMINERS:
        return False
    if (word in words.PLACE_WORDS and set(others) & words.POSITIONS.keys()) or is_number(token):
        return False
    if word in _PIECES and run[-2:-1] and run[-2].kind:
        return False  # "sandwich half"
    if word in _HAIR or word in words.SENSITIVE:
        alone = first and not others
        return counted or alone or word in ("skin", "complexion") or not is_modifier(token)
    if _hyphenated_noun(token) and (counted or (first and not others)):
        return True
    if token.noun is None:  # Unfamiliar words are taken for nouns; adjectives and verbs are not.
        familiar = lexicon.classes(word) or lexicon.verb_form(word) or is_modifier(token)
        return not (familiar or word.isdecimal()) or (
            counted and first and not any(each.kind for each in run)
        )
    if word.endswith("ing") and lexicon.verb_form(word) and not counted and not token.kind:
        return lexicon.classes(word) == "n" and not lexicon.sorts(word) & {"event", "shown"}
    if word == "light" and others and not set(others) <= words.TONES:
        return True
    return (
        not is_modifier(token) or (bool(token.kind) and (counted or first)) or (counted and first)
    )


def _kind(token: Token) -> str:
    """Every noun that a lexicon has is given a kind: a party is a place, and a logo a thing."""
    noun = token.noun or token.word
    if noun in ("skin", "complexion"):
        return "body"
    if token.kind:
        return "person" if token.kind == "sensitive" else token.kind
    sorts = lexicon.sorts(noun)
    if noun in words.SCENES:
        return "place"
    if noun not in words.KINDS and sorts & {"people", "group", "role"}:
        return "person"
    return "place" if "event" in sorts else "thing" if lexicon.knows(noun) else ""


def _set_noun(draft: Draft, token: Token) -> None:
    token = _hyphenated_noun(token) or token
    noun = token.noun or token.word
    draft.noun, draft.kind, draft.plural = token.term(noun), _kind(token), token.plural
    if token.word in words.GENERIC:
        draft.noun, draft.kind = token.term(GENERIC_NOUN), "thing"
    elif noun in words.PEOPLE:
        draft.noun = token.term(words.PEOPLE[noun])
    elif noun in _HAIR:
        draft.noun, draft.kind = implied("person", token.span), "person"
        draft.attributes.append(token.term(_HAIR[noun]))


def _compounds(modifier: Token, head: Draft) -> bool:
    """Whether a word before a noun says what sort it is ("traffic cone"), and not how it looks."""
    word = modifier.word
    assert head.noun
    looks = word in words.MATERIALS or word in words.PATTERNS or word in words.ATTRIBUTE_SYNONYMS
    if head.kind == "thing" and _ACRONYM.fullmatch(word) and not (modifier.tag or modifier.negated):
        return bool(head.noun.text) and head.noun.word != GENERIC_NOUN  # "a qr code"
    looks = looks or (word in words.FOOD_SHADES and head.kind == "clothing")
    if not modifier.noun or modifier.negated or looks or is_modifier(modifier):
        return False
    if is_participle(modifier) and word not in words.KINDS and word not in words.SCENES:
        return False
    if word == "baby" and head.kind == "thing" and head.noun.word != GENERIC_NOUN:
        return True  # "a baby carrier"
    if (
        word in words.PEOPLE
        or word in _HAIR
        or word in words.PLACE_WORDS
        or modifier.kind == "sensitive"
    ):
        return False
    if (
        head.noun.word in (*words.PEOPLE, *words.RELATIVES, GENERIC_NOUN, "hair")
        or not head.noun.text
    ):
        return False
    if head.kind == "body":
        return modifier.kind not in ("", "person")
    if head.kind == "person":
        return appearance.is_role(head.noun.word) and appearance.qualifies_a_role(word)
    return bool(modifier.kind) or lexicon.classes(modifier.noun)[:1] != "a"


def read(run: list[Token], phrase: str, first: bool) -> Draft:
    """`run` is a chunk's tokens, of which only modifiers may be joined by "or" or commas."""
    before, choices, after = _choices(run)
    drafts = [_read_plain([*before, *choice, *after], phrase, first) for choice in choices]
    for other in drafts[1:]:
        drafts[0].offer(other)
    return drafts[0]


def _choices(run: list[Token]) -> tuple[list[Token], list[list[Token]], list[Token]]:
    """ "A big red, green or blue bus" is "a big", one of three colours, and "bus"."""
    ors = [at for at, token in enumerate(run) if role_of(token) == "or"]
    if not ors:
        return [], [[token for token in run if token.word != ","]], []
    start, end = ors[0] - 1, ors[-1] + 2
    while start > 1 and run[start - 1].word == ",":
        start -= 2
    start -= start > 0 and run[start - 1].word in words.TONES
    end += end < len(run) and run[end - 1].word in words.TONES and run[end].word in words.SHADES
    choices: list[list[Token]] = [[]]
    for token in run[start:end]:
        if role_of(token):
            choices.append([])
        else:
            choices[-1].append(token)
    before, after = (
        [each for each in part if each.word != ","] for part in (run[:start], run[end:])
    )
    return before, [choice for choice in choices if choice], after


def _read_plain(run: list[Token], phrase: str, first: bool) -> Draft:
    draft = Draft(determiner=run[0].word if run[0].word in words.DETERMINERS else "")
    # "man left", "laptop top right": places may trail their noun.
    end = len(run)

    def ends_in_noun() -> bool:
        described = end < len(run) and is_modifier(run[end - 1])  # "a pole bent sideways"
        return not described and _is_noun(run[end - 1], run[:end], first)

    while end > 1 and not ends_in_noun():
        end -= 1
    trailing = run[end:]
    if ends_in_noun():
        noun, start = run[end - 1], end - 1
        _set_noun(draft, noun)
        while (
            start and run[start - 1].word != run[start].word and _compounds(run[start - 1], draft)
        ):
            start -= 1
        if (
            start
            and start < end - 1
            and is_number(run[start - 1])
            and not _counts(run[start - 1], draft)
        ):
            measure = f"{run[start - 1].word} {run[start].word}"  # "a two door car"
            measured = replace(
                spanning(phrase, run[start - 1], run[start], measure), tag="modifier"
            )
            run, end = [*run[: start - 1], measured, *run[start + 1 :]], end - 1
        if start < end - 1:
            singular = (lexicon.noun_form(noun.word) or (noun.noun or noun.word,))[0]
            name = " ".join([*(token.word for token in run[start : end - 1]), singular])
            draft.noun = spanning(phrase, run[start], noun, name).term()
            if draft.kind == "body" and run[end - 2].kind not in (*ANIMATE, "body", "sensitive"):
                draft.kind = "thing"  # "a rock face"
        if noun.word == "pitcher" and any(token.word in words.MATERIALS for token in run):
            draft.kind = "thing"
        run = run[:start] + trailing
    _describe(draft, _paired(run, phrase, draft))
    return draft


def _counts(token: Token, draft: Draft) -> bool:
    """Whether a number counts the noun, unlike those of "a 2 door car" and "bus 42"."""
    if token.tag == "count" or draft.noun is None:
        return True
    if token.span > draft.noun.span:
        return False
    if draft.determiner in words.SINGULAR and token.word not in ("few", "dozen", "single"):
        return False
    several = draft.plural or draft.noun.word in _UNCHANGING or not token.word.isdecimal()
    return several or counts.value(token.word) == 1


def _count(token: Token) -> Count:
    if token.tag:
        return Count(token.term(str(token.bounds[0])), *token.bounds, "bounds")
    least, is_vague = counts.value(token.word), token.word in words.VAGUE_NUMBERS
    return Count(token.term(str(least)), least, form="vague" if is_vague else "number")


def _paired(modifiers: list[Token], phrase: str, draft: Draft) -> list[Token]:
    """Join the modifiers that say one thing: "snow covered", "brightly lit"."""
    result: list[Token] = []
    for token in modifiers:
        last = result[-1] if result else None
        form = lexicon.verb_form(token.word)
        passive = form is not None and form[1] == "ed"
        named = last and last.kind and not is_modifier(last) and last.word not in words.MATERIALS
        if (
            last
            and passive
            and draft.noun
            and token.span < draft.noun.span
            and (named or last.tag == "adverb")
        ):
            word = f"{last.text.lower() if last.tag else last.word} {token.word}"
            result[-1] = replace(
                spanning(phrase, last, token, word), tag="modifier", negated=last.negated
            )
        else:
            result.append(token)
    return result


def _is_own_side(token: Token, modifiers: list[Token], draft: Draft) -> bool:
    """As the "left" of "left hand" is, unlike that of "left head" and "bottom left hand"."""
    paired = draft.noun is not None and draft.noun.word.rpartition(" ")[2] not in _ONE_EACH
    alone = sum(each.word in words.POSITIONS for each in modifiers) == 1
    return draft.kind == "body" and token.word in ("left", "right") and paired and alone


def _describe(draft: Draft, modifiers: list[Token]) -> None:
    for token, following in zip(modifiers, [*modifiers[1:], None], strict=False):
        word = token.word
        if word in words.DETERMINERS or (word in words.PLACE_WORDS and draft.positions):
            continue
        if token.degree and not degrees.compares(token, draft):
            token = replace(token, degree="")
        if word in words.TONES and following and following.word in words.SHADES:
            draft.attributes.append(token.term(f"{word} {following.word}"))
        elif token.degree:
            draft.attributes.append(token.term(attribute_name(word)))
        elif word in words.SHADES or (word in words.FOOD_SHADES and draft.kind == "clothing"):
            draft.colours.append(token.term())
        elif token.tag == "ordinal":
            rank, _, direction = word.partition(" ")
            if not token.negated:
                draft.ordinal = Ordinal(token.term(rank), int(rank), direction)
        elif is_number(token) and _counts(token, draft):
            if not token.negated:
                draft.count = _count(token)
                draft.plural = draft.plural or (draft.count.least > 1 and draft.noun is not None)
        elif is_number(token) or word.isdecimal():
            draft.attributes.append(token.term(f"number {word}" if word.isdecimal() else word))
        elif word in words.POSITIONS and not _is_own_side(token, modifiers, draft):
            draft.positions.append(token.term(words.POSITIONS[word]))
        else:
            name = words.PEOPLE.get(word) if draft.kind in ANIMATE else None
            draft.attributes.append(token.term(name or attribute_name(word)))
