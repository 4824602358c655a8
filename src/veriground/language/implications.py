"""Restates a word as what it comes to, where that shows better: an empty bench has nobody on it."""

from dataclasses import replace

from veriground.language import words
from veriground.language.query import GENERIC_NOUN, Count, Link, Term, Thing, implied
from veriground.language.roles import ANIMATE

_AT_A_PHONE = ("looking at", "looking down at", "staring at")
_IS_EMPTY = {"empty": True, "unoccupied": True, "vacant": True, "occupied": False}
_IF_HAD = {("animal", "collar"): "collared", ("animal", "muzzle"): "muzzled"}
_IF_LACKED = {("person", "shirt"): "shirtless", ("person", "hair"): "bald"}
_IF_LACKED |= {("person", "shoe"): "barefoot", ("sky", "cloud"): "cloudless"}
"""By the owner's kind and the noun."""


def _with_its_sitter(thing: Thing) -> Thing:
    """A seat is empty if nobody is on it, which boxes tell far better than its look does."""
    said = next((term for term in thing.attributes if term.word in _IS_EMPTY), None)
    if said is None or said.degree or thing.noun.word.rpartition(" ")[2] not in words.SEATS:
        return thing
    bearing = implied(words.BEARING, said.span, _IS_EMPTY[said.word] != said.negated)
    sitter = Link(bearing, Thing(replace(said, word="person", negated=False), "person"))
    rest = tuple(term for term in thing.attributes if term is not said)
    return replace(thing, attributes=rest, links=(*thing.links, sitter))


def _with_alone_counted(thing: Thing) -> Thing:
    """A person is alone if there is no other person, and a dog if it is the only dog."""
    alone = next((term for term in thing.attributes if term.word == "alone"), None)
    if alone is None or thing.plural or (thing.count and thing.count.least > 1):
        return thing
    thing = replace(thing, attributes=tuple(each for each in thing.attributes if each is not alone))
    if thing.kind == "person":
        anyone = Thing(replace(alone, word="person", negated=False), "person")
        company = Link(implied("and", alone.span, not alone.negated), anyone)
        return replace(thing, links=(*thing.links, company))
    least, most = (2, None) if alone.negated else (1, 1)
    number = replace(alone, word=str(least), negated=False)
    return replace(thing, count=Count(number, least, most, "bounds"))


def _with_phone_pose(thing: Thing) -> Thing:
    """A phone is at the ear or before the eyes, which the whole pose tells better than the verb."""
    phone = next((link for link in thing.links if link.thing.noun.word == "cell phone"), None)
    if thing.kind != "person" or phone is None or phone.relation.negated:
        return thing
    if phone.verb and phone.verb.word in _AT_A_PHONE:
        pose = replace(phone.verb, word="looking at a phone")
        had = Link(implied("having", pose.span), phone.thing)
        links = tuple(had if link is phone else link for link in thing.links)
        return replace(thing, attributes=(*thing.attributes, pose), links=links)
    on_it = phone.relation.text.lower() == "on"
    said = (
        replace(term, word="talking on the phone") if on_it and term.word == "talking" else term
        for term in thing.attributes
    )
    return replace(thing, attributes=tuple(said))


def _as_clothes(thing: Thing) -> Thing:
    """What is worn is clothes, in "a dog wearing something" and "what is she wearing?"."""

    def clothes(worn: Thing) -> Thing:
        if worn.noun.word != GENERIC_NOUN:
            return worn
        return replace(worn, noun=replace(worn.noun, word="clothes"), kind="clothing")

    links = (
        replace(x, thing=clothes(x.thing)) if x.name.word == "wearing" else x for x in thing.links
    )
    thing = replace(thing, links=tuple(links))
    return clothes(thing) if any(link.name.word == "worn by" for link in thing.links) else thing


def as_look(owner: Thing, link: Link) -> Term | None:
    """The attribute that says the same as a link, if SigLIP 2 tells that better than the detectors
    find the thing: any snout passes for a muzzle, and any torso for a shirt."""
    other, lacks = link.thing, link.relation.negated
    plain = len(other.terms()) == 1 and other.noun.text and not other.alternative
    by_mouth = owner.kind == "animal" and owner.noun.word not in words.MOUNTS
    if plain and by_mouth and (link.relation.word, other.noun.word) == ("holding", GENERIC_NOUN):
        return replace(other.noun, word="with something in its mouth", negated=lacks)
    if not (plain and link.relation.word in ("wearing", "having")):
        return None
    key = "sky" if owner.noun.word == "sky" else owner.kind, other.noun.word
    if key in _IF_HAD:
        return replace(other.noun, word=_IF_HAD[key], negated=lacks)
    return replace(other.noun, word=_IF_LACKED[key]) if lacks and key in _IF_LACKED else None


def restated(thing: Thing, is_head: bool) -> Thing:
    """Only the head, people and animals are counted for being "alone"."""
    thing = _with_phone_pose(_with_its_sitter(_as_clothes(thing)))
    return _with_alone_counted(thing) if is_head or thing.kind in ANIMATE else thing
