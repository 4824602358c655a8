"""The evidence that one word of a caption is false.

How much a low score means depends on the sort of word: a dog that is not seen is not there, while a
wall that is not seen often is. A doubtful word gets a second test, which `find` cannot make on a
short phrase: whether its whole sentence fits the picture better without it.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from veriground.core.boxes import as_boxes
from veriground.core.coco import COCO_CLASSES
from veriground.core.maths import logit
from veriground.core.result import Evidence, Result
from veriground.grounding.engine import Engine
from veriground.language import words
from veriground.language.parser import parse
from veriground.language.query import Span, Term, Thing
from veriground.language.statements import Statement
from veriground.scorers.open.base import SCALE, is_open, log_sum_exp, text_logits, text_vectors
from veriground.scorers.open.rivals import is_sort_of, noun_text, rivals_of
from veriground.vision.embeddings import WINDOWS, mixing, stored_embeddings
from veriground.vision.scene import Scene

_OWN_SORTS = ("relation", "position", "setting")
_SURE, _WEAK = "common object", "other"
"""Denials and writing are too rare to be fitted, so they are weighed as one of these sorts."""
_MATTERS_OF_DEGREE = {"young", "old", "little", "small", "large", "tall", "long", "short", "dark"}
_MATTERS_OF_DEGREE |= {"light", "bright", "pale", "wide", "narrow", "thin", "thick", "low", "high"}
_WORTH_A_TEST = -1.5
"""A word with less doubt than this, in log odds, is not tested in its sentence."""
_REACH = 130
"""Characters of its sentence on each side of a word. SigLIP 2 reads only 64 tokens."""
_USUAL_NOUN_LOGIT = 9.0


class Word(NamedTuple):
    """One of the words that a statement adds to its caption."""

    evidence: Evidence
    span: Span
    """In the caption."""
    features: dict[str, float]


def can_be_false(statement: Statement, result: Result) -> bool:
    return result.verdict == "absent" and not statement.guessed and statement.topic != "foreign"


def _noun_sort(thing: Thing) -> str:
    noun = thing.noun.word
    if noun in words.PERSON_WORDS:
        return "person"
    if thing.kind in ("person", "place", "clothing", "body"):
        return "role" if thing.kind == "person" else thing.kind
    detected = noun in COCO_CLASSES or any(is_sort_of(noun, each) for each in COCO_CLASSES)
    return "common object" if detected or thing.kind == "animal" else "object"


def _sort(statement: Statement, item: Evidence, thing: Thing, term: Term | None) -> str:
    if statement.topic in _OWN_SORTS:
        return statement.topic
    if statement.topic in ("denial", "writing"):
        return _SURE if item.seen or statement.topic == "denial" else _WEAK
    if item.module in ("colour", "number"):
        return item.module
    if item.span == thing.noun.span:
        return _noun_sort(thing)
    if term is None or term.word in _MATTERS_OF_DEGREE or not rivals_of(term.word, thing.kind):
        return "other"
    return "action" if statement.topic == "action" else "state"


def _around(engine: Engine, caption: str, sentence: Span, word: Span) -> tuple[str, str]:
    """The sentence before and after a word, without what may not be judged of a person."""
    start, end = max(sentence[0], word[0] - _REACH), min(sentence[1], word[1] + _REACH)
    text = caption[start:end]
    for term in parse(text[: 4 * _REACH], None, engine.searcher.screen()).withheld:
        text = text[: term.span[0]] + " " * len(term.text) + text[term.span[1] :]
    return text[: word[0] - start], text[word[1] - start :]


def _in_sentence(
    engine: Engine, scene: Scene, result: Result, around: tuple[str, str], fillings: list[str]
) -> list[float]:
    """The sentence's lead with the first filling over each other one: on the picture, then on the
    claim's box."""
    texts = [" ".join(each.join(around).lower().split()) for each in fillings]
    logits = text_logits(engine.searcher.resources, scene, texts)
    box = as_boxes(result.closest or ()) / ([scene.width, scene.height] * 2)
    fits = np.array([log_sum_exp(logits[: len(WINDOWS)].T), mixing(scene, box)[0] @ logits])
    return list(np.arcsinh(fits[:, :1] - fits[:, 1:]).T.ravel().tolist())


def own_words(
    engine: Engine, scene: Scene, caption: str, statement: Statement, result: Result
) -> Iterator[Word]:
    """The statement's own checked words, with the features that say whether each is false."""
    plan = engine.plan(statement.phrase)
    things = list(plan.head.things())
    owners = {term.span: (thing, term) for thing in things for term in thing.terms()}
    nouns = {thing.noun.span for thing in things}
    testable = type(engine) is Engine and is_open(engine.searcher.resources, scene)
    testable &= can_be_false(statement, result) and not any(t.negated for t in plan.head.terms())
    testable &= statement.topic not in ("relation", "position", "denial", "writing")
    for item in result.evidence:
        if (span := statement.source(item.span)) is None:
            continue
        thing, term = owners.get(item.span, (plan.head, None))
        # The evidence is of one box, and another may suit the whole phrase better.
        doubt = -float(logit(max(item.score, result.score or 0), 1e-3))
        sort, is_noun = _sort(statement, item, thing, term), item.span == thing.noun.span
        premises = [each.score for each in result.evidence if each.span in nouns - {item.span}]
        role, is_counted = "noun" if is_noun else "word", statement.phrase.split()[0] in ("a", "an")
        features = {
            "bias": 1.0,
            "doubt": doubt,
            sort: 1.0,
            f"{sort} doubt": doubt,
            f"{role} premise": min(float(logit(min(premises, default=1), 1e-3)), 2) - 2,
            f"{role} phrase length": math.log(len(result.evidence)),
            f"{role} is faint": statement.faint,
            "plural noun": is_noun and thing.plural,
            "mass noun": is_noun
            and statement.topic == "thing"
            and not (is_counted or thing.plural),
            "word of a place": not is_noun and thing.kind == "place",
            "one of several colours": sort == "colour" and len(thing.colours) > 1,
        }
        if testable and doubt > _WORTH_A_TEST:
            blank = ("person" if thing.kind == "person" else "thing") * is_noun
            fillings = [caption[slice(*span)], blank, *filter(None, [item.seen])]
            around = _around(engine, caption, statement.sentence, span)
            leads = _in_sentence(engine, scene, result, around, fillings)
            names = (
                f"{role} in sentence",
                f"{role} in sentence, on box",
                "over rival",
                "over rival, on box",
            )
            features |= dict(zip(names, leads, strict=False)) | {"has rival": bool(item.seen)}
            if is_noun:
                (vector,) = text_vectors(engine.searcher.resources, [noun_text(thing.noun.word)])
                best = (stored_embeddings(scene) @ vector).max() * SCALE
                features["noun alone"] = float(best - _USUAL_NOUN_LOGIT) / 3
        yield Word(item, span, features)
