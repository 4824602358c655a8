"""Reads "a group of", "a slice of" and "the edge of", after which the thing meant follows."""

from veriground.language import words
from veriground.language.discourse import Discourse
from veriground.language.drafts import Draft
from veriground.language.query import Count
from veriground.language.roles import ANIMATE
from veriground.language.tokens import Token, spanning

_SIDES = frozenset(
    "side edge top end back front bottom middle corner center centre base foot rear".split()
)
_VACUOUS = frozenset(
    "pair one type kind sort variety assortment selection set bit body part portion section area "
    "rest side end edge corner".split()
)
"""Before "of", these say nothing that the thing after it does not."""
_MEASURES = frozenset(
    "bale bar beam bed bite blade blanket block carpet chunk clove cloud clump column "
    "convoy cube deck drop ear flight head jet knot layer loaf lump mound pad plume pool "
    "ray ring roll sheet slab spray sprig stalk stand stick strand stream "
    "string strip tangle tower trail tuft wall wedge".split()
)
"""Portions, if the noun after "of" has no article: "an ear of corn", but "the ear of a dog"."""
_APIECE = frozenset("bale bar chunk ear head loaf piece roll sheet slice stalk wedge".split())
"""The detectors box each of "three slices of pizza" as a pizza, so the number is the pizzas'."""
_MULTITUDES = frozenset(
    "boatload dozen dusting expanse fleet helping hundred jumble load mass medley mess mix "
    "mixture mountain plenty range sea series serving sprinkling thousand ton truckload".split()
)
_OF_ANIMALS = frozenset("colony family gaggle litter pod pride school swarm troop".split())
_RANKING = ("est", "er", "most")
_FACES = {"front": "front of", "back": "back of", "rear": "back of"}
"""The sides from which a thing may be seen."""


class Partitives(Discourse):
    """Hands what a phrase before "of" says on to the one after it."""

    def _quantifies(self, tokens: list[Token], draft: Draft, of: Token, inner: Draft) -> bool:
        """In "a group of", "a slice of" and the like, the thing meant is `inner`, which follows."""
        last = tokens[-1]
        word = last.noun or last.word
        span = tokens[0].span[0], of.span[1]
        if draft.positions and inner.noun and inner.noun.word in words.PICTURES:
            self.spent.append(inner.noun.span)  # "the left side of the picture"
            vars(inner).update(vars(draft))
            return True
        relation = self._pending("relation")
        if (
            relation
            and word in _SIDES
            and words.RELATIONS.get(relation.word) not in words.POSSESSION
        ):
            relation.tokens = [spanning(self.phrase, relation.tokens[0], of, relation.word)]
            return True  # "at the edge of"
        pictured = word in words.PICTURES
        bare = not inner.determiner and inner.noun is not None
        gathered = word in words.GATHERINGS or (word in _OF_ANIMALS and inner.kind == "animal")
        several = gathered or word in words.COLLECTIVES or (bare and word in _MULTITUDES)
        portion = word in words.PORTIONS or (bare and word in _MEASURES)
        if draft.noun and not (several or portion or word == "one"):
            return False
        if pictured and (self.head.noun or relation):
            return False  # "holding a picture of a dog"
        graded = [term for term in draft.attributes if term.degree]
        ranks = graded or any(term.text.lower().endswith(_RANKING) for term in draft.positions)
        if not draft.noun and ((draft.positions and inner.count) or (ranks and inner.plural)):
            self.spent += [span, *([inner.count.term.span] if inner.count else [])]
            # "The taller of the two men" is one man.
            inner.positions, inner.count, inner.plural = draft.positions, None, False
            inner.attributes += graded
            return True
        if self._is_side(tokens, inner):
            side = spanning(self.phrase, last, of, _FACES.get(word, word)).term()
            inner.attributes[:0] = [side] * (word in _FACES)
            return True
        if not (draft.noun or several) and last.word not in (
            *words.NUMBERS,
            *words.DETERMINERS,
            *words.PORTIONS,
            "most",
        ):
            return last.tag == "count" and self._counts(draft, inner)
        plain = [token for token in tokens if token.word not in words.DETERMINERS]
        some = draft.count if not draft.noun else None
        if inner.count and len(tokens) == 1 and (last.word == "one" or some):
            # Of "one of the two men wears a hat", nothing is said of the other.
            self.spent += [span, inner.count.term.span]
            inner.count, inner.plural = (None, False) if last.word == "one" else (some, True)
            return True
        if pictured:
            self.spent.append((last.span[0], of.span[1]))
        elif len(plain) < 2 and (not plain or several or word in _VACUOUS | {"most"}):
            self.spent.append(span)
            if gathered and inner.kind in ANIMATE and not inner.count:
                least = words.NUMBERS["many"] if word == "crowd" else 2
                group = spanning(self.phrase, last, of, str(least)).term()
                inner.count, inner.plural = Count(group, least, form="vague"), True
        elif not draft.noun and draft.count:
            self._counts(draft, inner)
        elif word in _APIECE and last.plural and draft.count and bare and not inner.plural:
            self.spent.append((last.span[0], of.span[1]))
            for option in inner.options():
                option.count, option.plural = draft.count, True
                option.colours[:0], option.attributes[:0] = draft.colours, draft.attributes
                option.positions[:0] = draft.positions
        else:
            for option in inner.options():
                option.colours[:0], option.positions[:0] = draft.colours, draft.positions
            moved = {term.span for term in (*draft.colours, *draft.positions)}
            start = max(
                (at + 1 for at, token in enumerate(plain[:-1]) if token.span in moved), default=0
            )
            name = " ".join(t.text.lower() if t.degree else t.word for t in [*plain[start:], of])
            term = spanning(self.phrase, plain[start], of, name).term()
            early = [each for each in draft.attributes if each.span[1] <= term.span[0]]
            for option in inner.options():
                option.attributes[:0] = [*early, *([term] if last.span not in moved else [])]
        return True

    def _is_side(self, tokens: list[Token], inner: Draft) -> bool:
        """ "The top of the tree" is not the topmost tree. Which part is meant goes unchecked."""
        *before, last = (token.word for token in tokens)
        whole = inner.noun is not None and not (inner.plural and inner.noun.word not in words.PAIRS)
        said = [word for word in before if word != "the"]
        if said and last in ("side", "end", "edge", "corner"):  # "the left side of the couch"
            return whole and all(words.POSITIONS.get(word) in words.PLACES for word in said)
        return last in (*_FACES, "top", "bottom", "middle") and not said and whole

    def _counts(self, draft: Draft, inner: Draft) -> bool:
        """ "Two of the dogs"."""
        inner.count = inner.count or draft.count
        return True
