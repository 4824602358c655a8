"""Which words say something of a person that a picture shows. `people.py` withholds the rest."""

import re

from veriground.language import lexicon, verbs, words
from veriground.language.tokens import FUNCTION_WORDS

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
        "change chase chat check cheer choose clap clean clear clink coach collect collide color "
        "comb compete conduct continue control converse count crack crouch crowd cry curl cut "
        "cycle dance dangle decorate defend deliver demonstrate descend dial direct display "
        "distribute dive do dodge dribble drum dry dump edit embrace emerge empty encourage engage "
        "enjoy entertain examine execute exercise exhibit exit explore extend face feed feel fence "
        "field fill film find finish fish fit fix flash flex flip frown fry garden garnish gaze "
        "gesture get give glance glare go golf grab greet grill groan groom guard guide hammer "
        "hand handle harvest have head heat help hide hike hold honor honour hug inspect instruct "
        "interact interview iron jog join juggle kayak keep kick knead knit laugh launch lay lead "
        "lean learn lecture let lie light line listen look loom lose lounge lower make march "
        "measure milk miss mix mow nap nurse observe offer operate order overlook pack paddle "
        "paint parade parasail park participate pass pat pause pay pedal peddle peek peer perform "
        "pet phone photograph pick pitch plant play point pose pour pout practice prepare present "
        "press pretend pull punch purchase pursue queue race raise rake rap react read receive "
        "record reflect rehearse relax remove repair rescue rest return review ring roast rock "
        "roller-skate rollerblade row sample saw scale scan scoop score scream scrub search seat "
        "see select sell serve set sew share shave shelter shoot shop shout shovel show shower "
        "sign signal silhouette sing sip skate skateboard sketch ski skip skydive sled slice slip "
        "smell smoke sniff snowboard sort spar speak speed spell splash sport spot spray squint "
        "stare start stay steer stick stir stop straddle stretch strum study supervise surf survey "
        "swap sweat sweep switch tackle tag take talk taste teach tend text toast top tour tow "
        "train trampoline trim try tune type unload unwrap use vacuum vape videotape view visit "
        "wade wait warm wash watch water wave weigh weld whisper whistle wield windsurf wink wipe "
        "work yawn yell zipline"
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
_TRADES = frozenset(
    "security fire motocross bmx inline league line hockey karate business body".split()
)
"""Further words that may stand before a role."""
SIGHTS = frozenset(
    (
        "air amazement astonishment award awe call circle concentration contact conversation "
        "delight disbelief disgust electronics excitement expression flight focus fun homework joy "
        "judo karate laughter liquid magic maneuver manoeuvre mark motion note object parkour peak "
        "pitch pose profile queue reflection repair rest sale shade shadow silhouette speech "
        "stance surprise thought time topic trick view wilderness yoga"
    ).split()
)
"""Abstract nouns for what shows all the same: "staring in amazement", "making eye contact"."""
TRICKS = (
    "ollie",
    "kickflip",
    "wheelie",
    "backflip",
    "backbend",
    "wallride",
    "backstroke",
    "forehand",
)
EXERCISES = "(?:push|sit|pull|chin) ?ups|yoga|karate|judo|parkour|martial arts|kung fu|tai chi"
"""A pattern for what someone may be seen "doing"."""
_WAYS_OF_DRESS = "casually colorfully colourfully formally nicely smartly warmly".split()
DARKNESS = ("dark", "light", "pale", "fair", "deep")


def last_word(noun: str) -> str:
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
    return is_visible_noun(noun) or activity or noun in _TRADES


def is_visible_noun(noun: str) -> bool:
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
    if word in words.SENSITIVE or word in DARKNESS or word in words.SKIN_COLOURS:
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
        styled = all(describes_a_part(part) or part in words.SHADES for part in first)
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
    return nominal and is_visible_noun(noun) and (visible or noun in words.KINDS)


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
        if word in (*words.BRANDS, *words.GENERIC, "mid") or word.removesuffix("s") in TRICKS:
            return True
        if word == "dressed" and "as" in parts:
            return True
        if at and parts[at - 1] == "to" and is_action(word):
            return True
        if parts[-1] in ("by", "in", "with") and is_action(word):
            return True
        noun = lexicon.noun_form(word)
        adjective = lexicon.classes(word)[:1] == "a"
        if noun and at and (noun[0] in SIGHTS or lexicon.sorts(noun[0]) == {"action", "event"}):
            return True
        return noun is not None and not adjective and is_visible_noun(noun[0])

    return all(fits(at, word) for at, word in enumerate(parts))


def shows(attribute: str) -> bool:
    """Whether an attribute or a verb, said of a person, is something that a picture shows."""
    if attribute in words.SENSITIVE:
        return False
    if " " not in attribute:
        return _word_shows(attribute)
    if attribute.removesuffix(" dressed") in _WAYS_OF_DRESS:
        return True
    if re.fullmatch(f"doing (?:{EXERCISES})", attribute):
        return True
    return "look" in lexicon.sorts(attribute) or _phrase_shows(attribute.split())


def describes_a_part(word: str) -> bool:
    """Hair and hands, and things that may be people, can also have a shape or a material."""
    if word in words.SENSITIVE:
        return False
    made = word in words.MATERIALS or word == "wooden" or word in DARKNESS
    toned = word.split()[0] in words.TONES and word.split()[-1] in words.SHADES
    covered = word.endswith("y") and lexicon.kind(word[:-1]) in ("thing", "place")  # "grassy"
    return made or toned or covered or "shape" in lexicon.sorts(word) or shows(word)
