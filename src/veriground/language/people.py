"""The rule on people: of a person, only what shows is judged.

A word said of a person is kept only on positive evidence that it is of a sort that shows: clothes,
hair, pose, expression, physical action, apparent age group, gender, size, a visible state, or a
role shown by dress or action. Any other word is withheld, including those that no lexicon has.
"""

from collections.abc import Callable, Mapping
from dataclasses import replace

from veriground.language import counts, degrees, lexicon, words
from veriground.language.appearance import (
    DARKNESS,
    SIGHTS,
    TRICKS,
    describes_a_part,
    is_role,
    is_visible_noun,
    last_word,
    shows,
)
from veriground.language.query import GENERIC_NOUN, Link, Term, Thing, implied

IsPrivate = Callable[[str, bool], bool]
"""Given a text and whether it is foreign: whether it says of a person what no picture shows."""
NOTHING = Thing(implied(GENERIC_NOUN, (0, 0)), "thing")
"""The head of a phrase of which nothing may be judged."""

_COSTUMES = ("angel", "devil", "witch", "zombie", "king", "prince", "princess", "warrior")
"""These roles show, but "he is a devil" speaks of character."""
_FEATURES = ("face", "nose", "lip", "head", "body", "neck", "cheek", "feature")
"""The parts of a person whose colour may be meant of their skin."""
_SKIN = ("skin", "complexion")


def _is_tone(word: str) -> bool:
    return word in (*DARKNESS, "bright") or word in words.SKIN_COLOURS


def _shows_skin(thing: Thing) -> bool:
    """To set such a thing's colour or lightness against another's would be to judge skin."""
    hairy = last_word(thing.noun.word) in ("hair", "beard", "fur")
    return thing.kind in ("person", "body") and not hairy


class Screen:
    """Takes out of a Thing what may not be judged, and keeps a list of it."""

    def __init__(
        self, phrase: str, taught: Mapping[str, str], is_private: IsPrivate | None
    ) -> None:
        self._phrase, self._taught, self._is_private = phrase, taught, is_private
        self.withheld: list[Term] = []

    def head(self, thing: Thing) -> Thing:
        before = len(self.withheld)
        screened = self._thing(thing, "")
        if screened is None or (thing.noun.negated and len(self.withheld) > before):
            # "No Asian people" must not become "no people".
            return NOTHING
        return screened

    def _is_taught(self, word: str) -> bool:
        """A model's own word counts if it is made up: teaching must be no way round the rule."""
        return word in self._taught and not lexicon.knows(word)

    def _keep(self, terms: tuple[Term, ...], allowed: list[bool]) -> tuple[Term, ...]:
        verdicts = [
            (term, ok or bool(term.written) or self._is_taught(term.word))
            for term, ok in zip(terms, allowed, strict=True)
        ]
        self.withheld += [term for term, ok in verdicts if not ok]
        return tuple(term for term, ok in verdicts if ok)

    def _names_people(self, thing: Thing) -> bool:
        """Whether what was read as a thing is a people or a name: "a Rohingya", "tom cruise"."""
        noun = thing.noun
        if not (self._is_private and noun.text) or thing.kind == "person":
            return False
        typed, everyday = noun.text.lower(), noun.word in self._taught or noun.word in words.KINDS
        if self._is_taught(noun.word) or (everyday and lexicon.knows(typed)):
            return False
        start = min(term.span[0] for term in (noun, *thing.attributes) if not term.written)
        typed = self._phrase[start : noun.span[1]].lower().replace(" - ", "-")
        return not lexicon.knows(typed) and self._is_private(typed, False)

    def _is_of_a_make(self, thing: Thing) -> bool:
        """Whatever "a Sony Ericsson advert" is an advert for, it is an advert."""
        start = min(term.span[0] for term in thing.terms())
        opened = self._phrase[:start].lower().split()[-1:] in (["a"], ["an"], ["the"])
        named = any(" " in term.text and term.text.istitle() for term in thing.attributes)
        return opened and named

    def _is_name(self, term: Term) -> bool:
        """Whether what was read as a misspelt adjective is a name: "Messi" is not messy."""
        typed = term.text.lower()
        misspelt = typed.isalpha() and typed != term.word and not lexicon.knows(typed)
        return misspelt and self._is_private is not None and self._is_private(typed, False)

    def _thing(self, thing: Thing, owner: str) -> Thing | None:
        """`owner` is the kind of the thing that it is linked from. None if it is all withheld."""
        noun = thing.noun.word
        human = owner in ("", "person")
        private = noun not in words.KINDS and "private" in lexicon.sorts(
            noun if lexicon.knows(noun) else last_word(noun)
        )
        if human and (last_word(noun) in _SKIN or (private and thing.kind != "person")):
            own = replace(thing, links=(), alternative=None)
            owned = any(
                link.relation.word == "of" and link.thing.kind != "person" for link in thing.links
            )
            if not owned:
                self.withheld += own.terms()
                return None
        if self._names_people(thing) and self._is_of_a_make(thing):
            thing = replace(
                thing, attributes=self._keep(thing.attributes, [False] * len(thing.attributes))
            )
        elif self._names_people(thing):
            self.withheld += replace(thing, links=(), alternative=None).terms()
            return None
        alternative = thing.alternative and self._thing(thing.alternative, owner)
        if thing.alternative and alternative is None:
            return None  # Half of an "or" decides nothing.
        thing = replace(thing, alternative=alternative)
        if thing.kind == "person":
            thing = self._person(thing)
        elif thing.kind == "body" and human and not self._of_an_animal(thing):
            thing = self._part(thing)
        elif noun == GENERIC_NOUN and thing.noun.text.lower() in ("", "one", "ones"):
            said = thing.attributes
            shown = [describes_a_part(term.word) and not self._is_name(term) for term in said]
            thing = replace(thing, attributes=self._keep(said, shown))
        if _shows_skin(thing) and not self._of_an_animal(thing):
            plain = [not (term.degree and _is_tone(term.word)) for term in thing.attributes]
            thing = replace(thing, attributes=self._keep(thing.attributes, plain))
        named = [self._may_be(thing, term.word) for term in thing.identities]
        links = [kept for link in thing.links if (kept := self._link(thing, link))]
        return replace(thing, identities=self._keep(thing.identities, named), links=tuple(links))

    def _of_an_animal(self, part: Thing) -> bool:
        return any(
            link.relation.word == "of" and link.thing.kind != "person" for link in part.links
        )

    def _may_be(self, thing: Thing, noun: str) -> bool:
        """ "The man is a pig" speaks of character; "a man who is not a statue" does not."""
        last = last_word(noun)
        personal = lexicon.kind(last) in ("person", "sensitive") or lexicon.sorts(last) & {"people"}
        if thing.kind == "person":
            *before, last = noun.split()
            plain = is_role(noun) or (is_role(last) and all(map(shows, before)))
            plain = plain and last not in _COSTUMES
            return plain or last in ("statue", "mannequin", "doll", "robot", "sculpture")
        return (
            not personal
            or bool(lexicon.kind(noun) not in ("", "person", "sensitive"))
            or is_role(noun)
        )

    def _person(self, thing: Thing) -> Thing:
        noun = thing.noun
        if not (is_role(noun.word) or self._is_taught(noun.word)):
            self.withheld.append(noun)
            seen = words.RELATIVES.get(noun.word)
            noun = replace(noun, word=seen) if seen else implied("person", noun.span, noun.negated)
        said = tuple(
            replace(term, word=counts.age_group(term.word) or term.word)
            for term in thing.attributes
        )
        return replace(
            thing,
            noun=noun,
            attributes=self._keep(said, [shows(term.word) for term in said]),
            colours=self._keep(thing.colours, [False] * len(thing.colours)),
        )

    def _part(self, thing: Thing) -> Thing:
        skin = last_word(thing.noun.word) in _FEATURES
        lips = thing.noun.word in ("lip", "nose", "cheek")

        def fits(word: str) -> bool:
            shade = word in words.SKIN_COLOURS or word.split()[0] in DARKNESS
            return not (skin and shade and not (lips and word == "red"))

        said, colours = thing.attributes, thing.colours
        return replace(
            thing,
            attributes=self._keep(said, [describes_a_part(t.word) and fits(t.word) for t in said]),
            colours=self._keep(colours, [fits(term.word) for term in colours]),
        )

    def _link(self, owner: Thing, link: Link) -> Link | None:
        before, other = len(self.withheld), link.thing
        if owner.kind == "person" and self._tells_of_the_person(link):
            self.withheld += [link.name] * link.name.says_something + other.terms()
            return None
        unnamed = owner.noun.word == GENERIC_NOUN or owner.kind == "body"
        thing = self._thing(
            other, "" if unnamed or link.relation.word == "and" else owner.kind or "thing"
        )
        relation, verb = link.relation, link.verb
        graded = degrees.comparative(link.name.word)
        by_tone = relation.word in words.BY_COLOUR or (graded and _is_tone(graded[0]))
        if by_tone and any(map(_shows_skin, (owner, other))):
            self.withheld.append(link.name)
            relation, verb = implied("and", link.name.span, relation.negated), None
        agent = other.kind == "person" and verb is not None and verb.word.endswith(" by")
        visible = verb and (shows(verb.word) or (graded and shows(graded[0])))
        if verb and (owner.kind == "person" or agent) and not visible:
            self.withheld.append(verb)
            relation, verb = replace(relation, word="around"), None
        vague = thing is not None and not (thing.terms() or thing.links)
        if vague and owner.kind == "person" and relation.word in ("doing", "around"):
            return None  # "A man named John" needs no second person.
        if thing is None or (relation.negated and len(self.withheld) > before):
            return None  # "Not next to an Asian man" must not become "not next to a man".
        return replace(link, relation=relation, thing=thing, verb=verb)

    def _tells_of_the_person(self, link: Link) -> bool:
        """As "from Nigeria", "of faith" and "with covid" do, which name nothing beside them."""
        other, typed = link.thing, link.relation.text.lower()
        noun = other.noun.word
        if other.kind == "person" or self._is_taught(noun) or not other.noun.text:
            return False
        if noun == "drug" and (typed == "on" or link.verb):
            return True
        concrete = is_visible_noun(noun) or is_visible_noun(last_word(noun)) or noun in words.BRANDS
        concrete = concrete or noun in SIGHTS or noun in TRICKS
        if typed in ("from", "of"):
            return not concrete or lexicon.standing(noun) == "landmark"
        event = not (concrete or other.plural or noun in self._taught) and lexicon.knows(noun)
        bare = typed == "to" and self._is_bare(other)
        if event and (bare or (link.verb and not shows(link.verb.word))):
            return True  # "going to confession", "committing a fraud"
        if link.relation.word == "having" and not concrete:
            return "quality" in lexicon.sorts(last_word(noun)) or (
                not other.kind and self._is_bare(other)
            )
        return False

    def _is_bare(self, thing: Thing) -> bool:
        """Whether it stands as the name of an illness does: singular, and with no article."""
        before = self._phrase[: min(term.span for term in thing.terms())[0]].lower().split()
        counted = thing.count or (before and before[-1] in words.DETERMINERS)
        return not counted and not thing.noun.word.endswith("s")
