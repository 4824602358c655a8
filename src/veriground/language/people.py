"""The rule on people: of a person, only what shows is judged.

A word said of a person is kept only on positive evidence that it is of a sort that shows: clothes,
hair, pose, expression, physical action, apparent age group, gender, size, a visible state, or a
role shown by dress or action. Any other word is withheld, including those that no lexicon has.
"""

from collections.abc import Callable, Mapping
from dataclasses import replace

from veriground.language import counts, degrees, lexicon, verbs, words
from veriground.language.drafts import implied
from veriground.language.query import GENERIC_NOUN, Link, Term, Thing
from veriground.language.tokens import FUNCTION_WORDS

IsPrivate = Callable[[str, bool], bool]
"""Given a text and whether it is foreign: whether it says of a person what no picture shows."""
NOTHING = Thing(implied(GENERIC_NOUN, (0, 0)), "thing")
"""The head of a phrase of which nothing may be judged."""

# What WordNet's first senses miss.
_LOOKS = frozenset(
    (
        "adolescent aerial airborne alike aloft alone amazed asleep astonished attentive "
        "average-sized backwards bald barefoot bent bespectacled big blindfolded blond bloody "
        "blurred blurry bored braided bright busy calm careful casual cheerful clasped clean "
        "clean-shaven close closed colorful concerned confused cropped cross-country cross-legged "
        "crosscountry crossed darkened delighted determined disgusted down drenched dusty eager "
        "ecstatic empty-handed energetic excited fallen fancy fast fed flat focused formal "
        "frightened frustrated full funny furious gentle graceful grown grumpy half headfirst "
        "hidden high hooded identical indoor inside intense intent joyful jubilant large last "
        "leading lifted lit little lone long low main matching messy middle-aged military muscular "
        "mustached mustachioed next number obscured off old older oldest open opposing opposite "
        "outdoor outstretched partial pensive perplexed pierced plain playful preteen professional "
        "quick rapid ready relaxed relaxing sad same sandy scared scruffy serious shadowy shaggy "
        "sharp shirtless shocked short shut sideways silhouetted silly sleepy slow small snowy "
        "soaked soaking solemn solo spiked spiky startled steady steep stern still straight "
        "surprised suspended sweaty swift synchronized tall tattooed tearful teenaged thoughtful "
        "thrown tight together topless torn twin unfocused uniform unmasked up upright upset "
        "upside vigorous visible whole wide worried yawning young younger youngest"
    ).split()
)
_ACTIONS = frozenset(
    (
        "accompany adjust admire aim applaud argue assist attach attempt attend await bake balance "
        "barbecue bark bat battle begin bend bike blast block blow board boil bottle bow bowl box "
        "break browse brush bundle burn bury buy call camp canoe cast catch celebrate challenge "
        "change chase chat check cheer choose clap clean clear coach collect collide color comb "
        "compete conduct continue control converse count crack crouch crowd cry curl cut cycle "
        "dance dangle decorate defend deliver demonstrate descend dial direct display distribute "
        "dive do dodge dribble drum dry dump edit embrace emerge empty encourage engage enjoy "
        "entertain examine execute exercise exhibit exit explore extend face feed feel fence field "
        "fill film find finish fish fit fix flash flex flip frown fry garden garnish gaze gesture "
        "get give glance glare go golf grab greet grill groan groom guard guide hammer hand handle "
        "harvest have head heat help hide hike hold honor honour hug inspect instruct interact "
        "interview iron jog join juggle kayak keep kick knead knit laugh launch lay lead lean "
        "learn lecture let lie light line listen look loom lose lounge lower make march measure "
        "milk miss mix mow nap nurse observe offer operate order overlook pack paddle paint parade "
        "parasail park participate pass pat pause pay pedal peddle peek peer perform pet phone "
        "photograph pick pitch plant play point pose pour pout practice prepare present press "
        "pretend pull punch purchase pursue queue race raise rake rap react read receive record "
        "reflect rehearse relax remove repair rescue rest return review ring roast rock "
        "roller-skate rollerblade row sample saw scale scan scoop score scream scrub search seat "
        "see select sell serve set sew share shave shoot shop shout shovel show shower sign signal "
        "silhouette sing sip skate skateboard sketch ski skip skydive sled slice slip smell smoke "
        "sniff snowboard sort spar speak speed spell splash sport spot spray squint stare start "
        "stay steer stick stir stop straddle stretch strum study supervise surf survey swap sweat "
        "sweep switch tackle tag take talk taste teach tend text toast top tour tow train trim try "
        "tune type unload unwrap use vacuum videotape view visit wade wait warm wash watch water "
        "wave weigh weld whisper whistle wield windsurf wink wipe work yawn yell"
    ).split()
)
_ROLES = frozenset(
    (
        "adventurer angel angler announcer archer army artist astronaut attendant audience author "
        "backpacker baker band barista bartender bassist bellhop bicyclist boarder bodyguard "
        "bouncer bowler bride bridegroom bridesmaid builder bullfighter businessman businesswoman "
        "butcher butler bystander caddie cadet cameraman camper cashier caterer cavalry class "
        "clerk commuter cop cosmonaut couple courier crew crowd customer devil dj doorman elf "
        "engineer entertainer explorer fairy family fan fencer fighter figure folk gladiator "
        "graduate grocer groom groomsman group handler helper hitchhiker hitter host hostess "
        "housekeeper infielder instructor interviewer janitor jogger judge king knight lecturer "
        "listener maid mailman marcher mascot matador mermaid model motorcyclist musher observer "
        "official onlooker outfielder paddler paramedic passenger passerby picker pirate postman "
        "presenter prince princess professor ranger reader ref reporter rescuer rower salesman "
        "salesperson saleswoman saxophonist schoolgirl scientist seamstress shepherd shopkeeper "
        "shopper sightseer skateboarder skier skydiver smoker snowboarder speaker spectator "
        "spotter steward stewardess stranger student stylist surveyor teacher team throng tourist "
        "trainer traveler traveller troupe trumpeter ump valet violinist warrior witch wizard "
        "worker wrestler zombie"
    ).split()
)
_COSTUMES = ("angel", "devil", "witch", "zombie", "king", "prince", "princess", "warrior")
"""These roles show, but "he is a devil" speaks of character."""
_TRADES = frozenset(
    "security fire motocross bmx inline league line hockey karate business body".split()
)
"""Further words that may stand before a role."""
_SIGHTS = frozenset(
    (
        "air amazement astonishment award awe call circle concentration contact conversation "
        "delight disbelief disgust electronics excitement expression flight focus fun homework joy "
        "judo karate laughter liquid magic maneuver manoeuvre mark motion note object parkour peak "
        "pitch pose profile queue reflection repair rest sale shade shadow silhouette speech "
        "stance surprise thought time topic trick view wilderness yoga"
    ).split()
)
"""Abstract nouns for what shows all the same: "staring in amazement", "making eye contact"."""
_TRICKS = ("ollie", "kickflip", "wheelie", "backflip", "backbend", "wallride", "backstroke")
_EXERCISES = ("ups", "martial arts", "kung fu", "tai chi")
_WAYS_OF_DRESS = "casually colorfully colourfully formally nicely smartly warmly".split()
_FEATURES = ("face", "nose", "lip", "head", "body", "neck", "cheek", "feature")
"""The parts of a person whose colour may be meant of their skin."""
_SKIN = ("skin", "complexion")
_DARKNESS = ("dark", "light", "pale", "fair", "deep")


def _last(noun: str) -> str:
    return noun.replace("-", " ").rpartition(" ")[2]


def is_role(noun: str) -> bool:
    """Whether a noun for a person says only what dress or action shows."""
    if noun in words.PEOPLE or noun in _ROLES:
        return True
    if noun in words.SENSITIVE or noun in words.RELATIVES:
        return False
    if words.KINDS.get(noun) == "person" or "role" in lexicon.sorts(noun):
        return True
    *before, last = noun.split()
    return bool(before) and is_role(last) and all(map(qualifies_a_role, before))


def qualifies_a_role(word: str) -> bool:
    """As the first word does in "street musician" and "construction worker"."""
    noun = lexicon.singular(word)
    if word in words.SENSITIVE or lexicon.sorts(noun) & {"private", "people", "proper"}:
        return False
    activity = "event" in lexicon.sorts(noun) and "a" not in lexicon.classes(noun)
    return _is_visible_noun(noun) or activity or noun in _TRADES


def _is_visible_noun(noun: str) -> bool:
    kind, sorts = lexicon.kind(noun), lexicon.sorts(noun)
    if kind in ("person", "sensitive"):
        return is_role(noun)
    if noun in words.KINDS or noun in words.SCENES:
        return True
    return "private" not in sorts and bool(kind or sorts & {"shown", "role"})


def is_action(word: str) -> bool:
    if word.endswith(words.SPORTS) or word == "fasting":  # WordNet files fasting under eating.
        return word != "fasting"
    form = lexicon.verb_form(word)
    if form is None and word.endswith("ing"):  # "Cutting" and "setting" are also nouns.
        return any(word == lexicon.present_participle(verb) for verb in _ACTIONS)
    return form is not None and (form[0] in _ACTIONS or "action" in lexicon.sorts(form[0]))


def _word_shows(word: str) -> bool:
    if word in words.SENSITIVE or word in _DARKNESS or word in words.SKIN_COLOURS:
        return False
    closed = (_LOOKS, words.PEOPLE, words.POSITIONS, words.SHADES, words.PATTERNS, verbs.DIRECTIONS)
    if any(word in group for group in closed) or "look" in lexicon.sorts(word):
        return True
    if "proper" in lexicon.sorts(word) or word in ("colored", "coloured"):
        return False
    *first, last = word.split("-")
    if first:  # "red-haired", "long-sleeved", "snow-covered"
        worn = last in ("haired", "sleeved", "eyed", "clad", "shirted", "bearded", "headed")
        if last == "length":  # "shoulder-length"
            return True
        styled = all(_describes_a_part(part) or part in words.SHADES for part in first)
        return (worn and styled) or _phrase_shows([*first, last])
    form = lexicon.verb_form(word)
    if word.endswith("ing") and is_action(word):
        return True
    if form and form[1] == "ed" and is_action(word):
        # As an adjective, a participle is seldom meant to the letter: "driven", "touched".
        figurative = "a" in lexicon.classes(word)
        if not figurative or form[0] in _ACTIONS | verbs.PLACED | {
            "cover",
            "bend",
            "wrap",
            "paint",
        }:
            return True
    if word.endswith(("ed", "less")):  # "helmeted", "hatless"
        stems = (word[:-1], word[:-2], word[:-3], word.removesuffix("less"))
        return any(lexicon.kind(stem) == "clothing" or stem in ("beard", "hair") for stem in stems)
    noun = (lexicon.noun_form(word) or ("",))[0]
    nominal = lexicon.classes(noun)[:1] == "n" or noun in words.KINDS
    visible = lexicon.kind(noun) in ("clothing", "person") or "shown" in lexicon.sorts(noun)
    return nominal and _is_visible_noun(noun) and (visible or noun in words.KINDS)


def _phrase_shows(parts: list[str]) -> bool:
    """Of several words, such as "playing with a ball", each must show or name what does."""

    def fits(at: int, word: str) -> bool:
        if word in words.SENSITIVE or word in ("color", "colour", "colored", "coloured"):
            return False
        if word in FUNCTION_WORDS or word.isdecimal() or word in words.NUMBERS:
            return True
        if word in words.PORTIONS | words.COLLECTIVES or word == "than" or _word_shows(word):
            return True
        if word.endswith("ly") and (_word_shows(word[:-2]) or _word_shows(word[:-3] + "y")):
            return True
        if (
            not at
            and word in ("para", "free", "roller", "sky", "hang", "bungee", "wake")
            and parts[-1].endswith((*words.SPORTS, "jumping"))
        ):
            return True
        if word in (*words.BRANDS, *words.GENERIC, "mid") or word.removesuffix("s") in _TRICKS:
            return True
        if word == "dressed" and "as" in parts:
            return True
        if at and parts[at - 1] == "to" and is_action(word):
            return True
        if parts[-1] in ("by", "in", "with") and is_action(word):
            return True
        noun = lexicon.noun_form(word)
        adjective = lexicon.classes(word)[:1] == "a"
        if noun and at and (noun[0] in _SIGHTS or lexicon.sorts(noun[0]) == {"action", "event"}):
            return True
        return noun is not None and not adjective and _is_visible_noun(noun[0])

    return all(fits(at, word) for at, word in enumerate(parts))


def shows(attribute: str) -> bool:
    """Whether an attribute or a verb, said of a person, is something that a picture shows."""
    if attribute in words.SENSITIVE:
        return False
    if " " not in attribute:
        return _word_shows(attribute)
    if attribute.removesuffix(" dressed") in _WAYS_OF_DRESS:
        return True
    if attribute.startswith("doing ") and attribute.endswith(_EXERCISES):
        return True
    return "look" in lexicon.sorts(attribute) or _phrase_shows(attribute.split())


def _describes_a_part(word: str) -> bool:
    """Hair and hands, and things that may be people, can also have a shape or a material."""
    if word in words.SENSITIVE:
        return False
    made = word in words.MATERIALS or word == "wooden" or word in _DARKNESS
    toned = word.split()[0] in words.TONES and word.split()[-1] in words.SHADES
    covered = word.endswith("y") and lexicon.kind(word[:-1]) in ("thing", "place")  # "grassy"
    return made or toned or covered or "shape" in lexicon.sorts(word) or shows(word)


def _is_tone(word: str) -> bool:
    return word in (*_DARKNESS, "bright") or word in words.SKIN_COLOURS


def _shows_skin(thing: Thing) -> bool:
    """To set such a thing's colour or lightness against another's would be to judge skin."""
    hairy = _last(thing.noun.word) in ("hair", "beard", "fur")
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
            noun if lexicon.knows(noun) else _last(noun)
        )
        if human and (_last(noun) in _SKIN or (private and thing.kind != "person")):
            own = replace(thing, links=(), alternative=None)
            owned = any(
                link.relation.word == "of" and link.thing.kind != "person" for link in thing.links
            )
            if not owned:
                self.withheld += own.terms()
                return None
        if self._names_people(thing):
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
            shown = [_describes_a_part(term.word) and not self._is_name(term) for term in said]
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
        last = _last(noun)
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
        skin = _last(thing.noun.word) in _FEATURES
        lips = thing.noun.word in ("lip", "nose", "cheek")

        def fits(word: str) -> bool:
            shade = word in words.SKIN_COLOURS or word.split()[0] in _DARKNESS
            return not (skin and shade and not (lips and word == "red"))

        said, colours = thing.attributes, thing.colours
        return replace(
            thing,
            attributes=self._keep(said, [_describes_a_part(t.word) and fits(t.word) for t in said]),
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
        concrete = _is_visible_noun(noun) or _is_visible_noun(_last(noun)) or noun in words.BRANDS
        concrete = concrete or noun in _SIGHTS or noun in _TRICKS
        if typed in ("from", "of"):
            return not concrete or lexicon.standing(noun) == "landmark"
        event = not (concrete or other.plural or noun in self._taught) and lexicon.knows(noun)
        bare = typed == "to" and self._is_bare(other)
        if event and (bare or (link.verb and not shows(link.verb.word))):
            return True  # "going to confession", "committing a fraud"
        if link.relation.word == "having" and not concrete:
            return "quality" in lexicon.sorts(_last(noun)) or (
                not other.kind and self._is_bare(other)
            )
        return False

    def _is_bare(self, thing: Thing) -> bool:
        """Whether it stands as the name of an illness does: singular, and with no article."""
        before = self._phrase[: min(term.span for term in thing.terms())[0]].lower().split()
        counted = thing.count or (before and before[-1] in words.DETERMINERS)
        return not counted and not thing.noun.word.endswith("s")
