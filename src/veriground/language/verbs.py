"""Which particles and prepositions belong to which verbs."""


def _table(**verbs: str) -> frozenset[tuple[str, str]]:
    """Pairs of a verb's base and the word after it; an underscore stands for a space."""
    return frozenset(
        (verb, preposition.strip("_").replace("_", " "))
        for preposition, listed in verbs.items()
        for verb in listed.split()
    )


GAZING = frozenset("look stare gaze glance peer peek smile grin point wave pose face turn".split())
GOVERNED = _table(
    at=" ".join(GAZING - {"pose", "face", "turn"}) + " laugh bark yell shout aim swing sniff",
    with_="play fight wrestle dance talk chat fill cover top garnish decorate",
    over="jump leap hop climb step fight wrestle knock go drive walk run travel",
    to="talk speak listen point wave sing read",
    on="get talk chew type work put try turn knock nibble munch feed graze blow suck bite gnaw "
    "tug pull",
    for_="wait reach look search pose dive",
    from_="eat drink read",
    out_of="eat drink look",
    inside="look peer",
    inside_of="look peer",
    into="look stare peer bite speak sing talk",
    through="look peer",
    out="look stare take stick pull blow roll hand give check",
    up="kick pick lift put set blow clean cut",
    off="get give take show jump fall shake",
    after="run go chase",
    away_from="jump leap race run walk look move swim fly pull back drive ride sail step turn",
    toward="look",
    towards="look",
)
"""A verb and the word that leads to its object: what "looking at a cat" says is no place."""
MERELY_WITH = frozenset(
    f"{participle} with"
    for participle in (
        "adorned dotted drizzled dusted equipped fitted garnished laden littered sprinkled stocked "
        "streaked strewn studded topped filled"
    ).split()
)
"""Boxes and SigLIP 2 tell none of these from a plain "with"."""
PARTICLES = frozenset("up down off out over around about by past along through behind".split())
"""With no object after them, these belong to the verb before."""
DIRECTIONS = frozenset(
    "away back forward forwards backward backwards sideways ahead left right upward upwards "
    "downward downhill uphill upright straight apart together".split()
)
TRANSITIVE = frozenset(
    "hold carry ride wear eat drink use read touch pull push cut pet feed throw catch kick hit "
    "drive fly hug kiss chase watch grab lift swing".split()
)
"""At the end of "the book that she is reading", these lack their object."""
SWITCHED = _table(on="turn switch look power hang hold", in_="plug tuck lean")
POSTURES = frozenset("sit stand lie lay rest".split())
"""Said of a thing before a preposition, these add nothing: "a vase sitting on a table"."""
OF_THINGS = POSTURES | frozenset(
    "approach catch chase climb cover cross display drive fall float flow fly go hang land lead "
    "paddle pass point pull rise run sail stop throw turn watch wear".split()
)
"""A thing often does these, so "plane flies over city" is no compound, as "traffic signs" is."""
MOVEMENTS = frozenset("drop roll sink slide spin swing shake pop".split())
"""After "the", so are these: "the ball rolls away", but "bread rolls in a basket"."""
BEFALLING = frozenset(
    "bloom burn dock drip float fly glow hang leak melt moor move overflow park peel sink spin "
    "steam".split()
)
"""In "a man on a boat that is sinking", it is the thing that does this."""
INTRANSITIVE = frozenset("sit stand lie smile laugh sleep kneel crouch squat grin".split())
PLACED = frozenset(
    "park seat dock moor stop perch gather stack pile line arrange display set lay hang mount "
    "curl huddle sit stand crouch sprawl station anchor plant reflect submerge stick".split()
)
"""After these participles "by" and "in" say where: "a car parked by a tree" is no passive."""
INTENDING = frozenset("try prepare attempt start begin learn wait want".split())
"""After these, "to" leads to a verb: "trying to catch"."""
DISTANT = GAZING | frozenset(
    "fly watch throw toss photograph film wait follow serve catch chase hit kick pitch swing bat "
    "shoot overlook bark".split()
)
"""These may be done to a thing that is far off."""
PERFORMING = frozenset("do perform execute".split())
"""Whatever follows these is an act, and no thing: "doing a flip"."""
LIGHT = frozenset("make take give get have pop strike attempt enjoy".split())
"""So is what follows these, if it is nothing that can be seen: "giving a speech"."""
SET_PHRASES = _table(
    face="make pull",
    break_="take",
    bath="take have",
    shower="take",
    way="make",
    cricket="play",
    tag="play",
    catch="play make",
)
"""Verbs with such an object, though the lexicon has it for a thing."""
BALL_GAMES = frozenset("baseball basketball football frisbee softball volleyball".split())
"""Each is played even where the thing of that name does not show."""
LINKING = frozenset("look feel get become turn".split())
"""Before an adjective, these mean "is"."""
SIMPLE_PASTS = frozenset(
    "sat stood ran lay swam flew slept knelt walked jumped smiled fell".split()
)
SAME_IN_PAST = frozenset("cut hit set split".split())
