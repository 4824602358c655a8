"""A bottle "with a red body" is a red bottle: some nouns name no part that a box could show."""

from dataclasses import replace

from veriground.language.query import Link, Thing

_SURFACES = frozenset(("body", "side", "surface", "exterior", "finish", "material", "texture"))
_TOPPED = frozenset(("table", "desk", "counter", "dresser", "nightstand", "stool", "bench"))
"""Most of what shows of these is their top."""


def _is_surface(owner: Thing, link: Link) -> bool:
    other = link.thing
    owned = link.relation.word == "having" and not link.relation.says_something
    plain = not (link.relation.negated or other.alternative or other.count or other.positions)
    top = other.noun.word == "top" and owner.noun.word.split()[-1] in _TOPPED
    paint = other.noun.word == "paint" and bool(other.colours or other.attributes)
    surface = top or paint or other.noun.word in _SURFACES
    return owner.kind in ("thing", "clothing") and surface and owned and plain


def merge_surfaces(thing: Thing) -> Thing:
    """What is said of a thing's surface is said of the thing, of which its noun is another name."""
    links = [replace(link, thing=merge_surfaces(link.thing)) for link in thing.links]
    surfaces = [link.thing for link in links if _is_surface(thing, link)]
    # That a glass is "made of glass" only names it again.
    same = [term for term in thing.attributes if term.word == thing.noun.word and not term.written]
    thing = replace(
        thing,
        links=tuple(link for link in links if not _is_surface(thing, link)),
        attributes=tuple(term for term in thing.attributes if term not in same),
        identities=(*thing.identities, *same),
        alternative=thing.alternative and merge_surfaces(thing.alternative),
    )
    for surface in surfaces:
        thing = replace(
            thing,
            identities=(*thing.identities, replace(surface.noun, word=thing.noun.word)),
            colours=thing.colours + surface.colours,
            attributes=thing.attributes + surface.attributes,
            links=thing.links + surface.links,
        )
    return thing
