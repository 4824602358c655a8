"""Reads the noun phrases that name nothing to box: "in red", "of wood", "at the camera"."""

from dataclasses import replace

from veriground.language import lexicon, phrases, verbs, words
from veriground.language.drafts import Draft, Tie
from veriground.language.links import Linker
from veriground.language.query import implied
from veriground.language.roles import ANIMATE
from veriground.language.tokens import Token, spanning
from veriground.language.words import WORN

_PLACING = ("on", "within", "at", "around", "next to", "closest to", "having")
"""Before a position or a colour, these add nothing to it."""
_GRIPS = ("hand", "arm", "mouth", "beak")
_BORNE = ("hang", "dangle", "stick", "poke")
_DESIGNS = ("pattern", "design", "print", "finish", "texture", "shape", "expression")


def _only_describes(word: str) -> bool:
    """After "is", with no article: "the chair is glossy" does not say that it is a glossy."""
    adjective = "a" in lexicon.classes(word) or not lexicon.knows(word)
    return adjective and " " not in word and lexicon.kind(word) not in ("person", "sensitive")


class Describer(Linker):
    """Makes each of them a colour, a position or an attribute of some other thing."""

    def _lists_materials(self) -> bool:
        """Whether this goes on from a material, as in "made of metal and plastic"."""
        said = self.latest.said[-1][-1].attributes if self.latest and self.latest.said else []
        made = any(term.text.lower() in words.MATERIALS for term in said)
        return made and all(
            part.role in ("and", "or", "not", "instead", "break") for part in self.between
        )

    def _read_as_material(self, draft: Draft) -> None:
        made, said = self._pending("made of"), self._has("is") and not self._has("verb", "relation")
        for option in draft.options():
            noun, bare = option.noun, not (option.determiner or self._has("verb", "relation"))
            if noun and (made or (bare and noun.word in words.MATERIALS | words.PATTERNS)):
                word = phrases.attribute_name(noun.word)
                plain = not made or noun.word in words.MATERIALS
                option.attributes.append(replace(noun, word=word if plain else f"of {word}"))
                option.noun = None
            elif noun and said and _only_describes(noun.word) and not option.plural:
                option.attributes.append(replace(noun, word=phrases.attribute_name(noun.word)))
                option.noun = None

    def _is_idiom(self, draft: Draft) -> bool:
        """Whether there is nothing to box: "playing soccer", "at the camera", "in its mouth"."""
        assert draft.noun
        verb, relation = self._pending("verb"), self._relation()
        if not (verb or relation):
            return False
        noun = draft.noun.word if lexicon.knows(draft.noun.word) else draft.noun.word.split()[-1]
        had = relation is not None and relation.word in words.POSSESSION
        toward = relation is not None and relation.text.lower() in ("toward", "towards")
        if noun in ("camera", "viewer") and (draft.determiner in ("", "the") or toward) and not had:
            facing = relation is not None and relation.word in (
                "facing",
                "facing away from",
                "around",
                "far from",
            )
            aimed = verb is not None and (verb.base in verbs.GAZING or verb.word.endswith(" from"))
            watched = verb is not None and verb.base == "watch"
            return facing or aimed or watched or (relation is not None and relation.word == "at")
        if self._is_act(noun, draft):
            return True
        if draft.kind == "body":
            sideways = relation is not None and relation.word in ("left of", "right of")
            bare = not (draft.determiner or sideways) and self.head.noun is not None
            return not had and (draft.determiner in words.POSSESSIVES or bare)
        if verb and verb.base == "take" and noun in words.PICTURES | {"selfie"}:
            return True
        if noun in _DESIGNS:
            return True
        if lexicon.kind(noun) or draft.kind == "person" or not draft.kind:
            return noun in words.PICTURES and not (had or draft.determiner or draft.plural)
        sorts = lexicon.sorts(noun)
        if relation is None:
            return noun in words.KINDS or bool(sorts & {"event", "quality", "shown", "private"})
        if had:
            return (
                "shown" in sorts and self._wearer().kind == "person" and relation.word == "having"
            )
        return noun not in words.SCENES and (noun in words.KINDS or "quality" in sorts)

    def _is_act(self, noun: str, draft: Draft) -> bool:
        """As in "doing a flip", "having fun" and "taking a break"."""
        verb, relation = self._pending("verb"), self._relation()
        unseen = lexicon.knows(noun) and not lexicon.kind(noun) and draft.kind != "person"
        if relation:
            had = relation.text.lower() in ("having", "had") and self.subject.kind == "person"
            bathing = relation.text.lower() == "having" and ("have", noun) in verbs.SET_PHRASES
            return (bathing or (had and unseen)) and not verb
        assert verb
        if verb.word == "playing" and noun in verbs.BALL_GAMES:
            return not draft.determiner
        light = (unseen and verb.base in verbs.LIGHT) or (verb.base, noun) in verbs.SET_PHRASES
        return light or (verb.base in verbs.PERFORMING and self.subject.kind in ANIMATE)

    def _carrier(self) -> Draft | None:
        """Who has the thing just named, if nothing has come between."""
        if not self.last_tie or self._has("verb", "and", "is"):
            return None
        owner, tie = self.last_tie
        had = tie.relation.word in (*words.POSSESSION, "doing") and self.last is tie.draft
        return owner if had and tie.draft.noun else None

    def _idiom_owner(self, draft: Draft) -> Draft:
        if verb := self._pending("verb"):
            # "a man with a cigarette hanging from his mouth"
            borne = draft.kind == "body" and verb.base in _BORNE and self._last_is_had()
            return self.last if borne and self.last.kind == "thing" else self._doer()
        if draft.noun and draft.noun.word.split()[-1] in _DESIGNS:
            return self.last
        if draft.kind != "body":
            return self._topic()
        carrier = self._carrier()  # "a man with a child on his shoulders"
        is_theirs = carrier and carrier.kind == "person" and draft.determiner in ("his", "her")
        return carrier if carrier and is_theirs else self._wearer()

    def _idiom(self, tokens: list[Token], owner: Draft) -> None:
        """The pending verb and relation, with their object, become one attribute."""
        leading = [part.tokens[0] for part in self.between if part.role in ("verb", "relation")]
        negated = self._negated()
        having = (*words.LACKING, "featuring")
        said = ["with" if token.word in having else token.word for token in leading]
        said += [token.text.lower() if token.tag else token.word for token in tokens]
        tie = self.last_tie[1] if self.last_tie else None
        on_body = tokens[-1].kind == "body" or tokens[-1].word == "back"
        if on_body and self._carrier() is owner and tie and tie.draft.noun:
            noun = tie.draft.noun.word
            noun = noun if lexicon.knows(noun) else noun.split()[-1]
            said[:0] = "with", noun  # "a dog with a ball in its mouth"
            negated = negated != tie.relation.negated
            if said[2] == "in" and tie.relation.word == "wearing" and tokens[-1].noun in _GRIPS:
                tie.relation = replace(tie.relation, word="having")  # "with a hat in his hand"
        term = spanning(self.phrase, leading[0], tokens[-1], " ".join(said)).term(negated=negated)
        self._say(owner, [Draft(attributes=[term])], negated)

    def _describe(self, draft: Draft, tokens: list[Token]) -> None:
        """A phrase without a noun: "in red", "on the left", "is not black"."""
        verb, relation, negated = self._pending("verb"), self._relation(), self._negated()
        dressed = relation is not None and relation.word in ("wearing", "within", "having")
        if self.head.noun is None and dressed and draft.colours:
            self.head.noun, self.head.kind = implied("person", (0, 0)), "person"
        looks = verb is not None and verb.base in verbs.GAZING and bool(draft.positions)
        toward = looks and (relation is None or relation.word == "around")
        owned = draft.determiner in words.POSSESSIVES and (verb or relation)
        placed = draft.positions or draft.colours or draft.ordinal
        if toward or owned or (relation and (not placed or relation.word == "facing")):
            self._idiom(tokens, self._doer() if verb else self._topic())  # "on her back"
            return
        if verb:
            denied = negated and relation is None
            self._say(self._doer(), [Draft(attributes=[self._action(verb, denied)])], denied)
            negated = negated and not denied
        wearer = self._wearer()
        clad = (
            self.last.kind == "clothing" and self.last.noun is not None and not self.last.noun.text
        )
        if (
            draft.colours
            and wearer.kind == "person"
            and (dressed or (clad and self._has("or", "instead", "not")))
        ):
            positions, draft.positions = draft.positions, []
            for option in draft.options():
                option.noun, option.kind = (
                    implied("clothes", (relation or tokens[0]).span),
                    "clothing",
                )
            wearer.said.append([Draft(positions=positions)])
            wearing = relation or implied("wearing", tokens[0].span)
            self._tie(wearer, Tie(replace(wearing, word="wearing", negated=negated), draft))
            return
        if relation and relation.word in _PLACING:
            self.spent.append(relation.span)
        depth = any(term.word in ("front", "back") for term in draft.positions)
        trailing = depth or (
            not self.between and not verb and not draft.positions and not draft.ordinal
        )
        # "Guy blue shirt bald" goes back to the man, but "with his jacket open" does not.
        its_own = self.last.determiner in words.POSSESSIVES or self._topic().kind == "thing"
        worn = self.last.kind in WORN and (depth or not its_own)
        owner = self.last if trailing and not worn else self._topic()
        if draft.positions and not verb and (self._sets_a_scene() or self._places_the_other()):
            owner = self.last
        made = self._has("made of") and not self._has_main_verb()
        if made or self._denies_in_place() or (dressed and draft.colours):
            owner = self.last
        if self._lists_materials() and self.latest:
            owner = self.latest
        self._say(owner, [option.description(negated) for option in draft.options()], negated)

    def _sets_a_scene(self) -> bool:
        """ "A table with a vase in the middle" places the vase, while "the table with a vase on
        the left" picks out a table."""
        if not (self.last_tie and self._last_is_had()) or self._has("is", "and", "break"):
            return False
        owner, tie = self.last_tie
        listed = tie.relation.text.lower() != "of" and self.last.kind not in WORN
        return listed and owner.determiner in ("a", "an") and owner.kind not in ANIMATE

    def _places_the_other(self) -> bool:
        """Whether a position picks out the thing named last, as in "the dog on the left is bigger
        than the one on the right" and "a man talking to the woman on the left"."""
        if not self.last_tie or self._has("is", "and", "break") or self.last.determiner != "the":
            return False
        owner, tie = self.last_tie
        if self.last is not tie.draft or tie.relation.word in (*words.POSSESSION, "riding", "of"):
            return False
        placed = any(each.positions for each in (owner, *(said[0] for said in owner.said)))
        supports = tie.relation.word in ("on", "within", "at") or self.last.kind == "place"
        return not supports and (placed or self.stated or owner.determiner in ("a", "an"))

    def _denies_in_place(self) -> bool:
        """Whether what follows takes the role of what came before: "a cup, not a bottle"."""
        if self._has("verb", "relation", "is", "of") or self.head.noun is None:
            return False
        return self._has("instead", "except") or self._typed("not")
