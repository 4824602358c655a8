"""The closed classes of words, and corrections to the lexicon for everyday picture talk."""

from veriground.core.files import ASSETS


def _listed(text: str) -> tuple[str, ...]:
    """Words parted by spaces; an underscore stands for a space inside one entry."""
    return tuple(word.replace("_", " ") for word in text.split())


def _grouped(**groups: str) -> dict[str, str]:
    """Each listed word to the name of its group."""
    return {word: name.replace("_", " ") for name, text in groups.items() for word in _listed(text)}


COLOURS = _listed("black blue brown gray green orange pink purple red white yellow")
SHADES = {colour: (colour,) for colour in COLOURS} | {
    word: tuple(names.split())
    for word, names in _grouped(
        black="ebony jet_black blackish",
        blue="navy navy_blue royal_blue sky_blue baby_blue azure cobalt cyan bluish",
        blue_green="teal turquoise aqua aquamarine blue-green",
        blue_purple="indigo",
        brown="brownish chocolate_brown",
        brown_white_yellow="beige cream-colored cream-coloured",
        brown_yellow="tan",
        brown_green="khaki",
        gray="grey greyish grayish charcoal",
        gray_white="silver silvery",
        green="lime_green olive_green neon_green emerald greenish",
        orange="orangish",
        pink="hot_pink pinkish",
        pink_purple="magenta fuchsia mauve",
        purple="violet lavender lilac purplish",
        red="crimson scarlet reddish",
        red_purple_brown="maroon burgundy",
        white="ivory off-white whitish",
        yellow="yellowish",
        yellow_brown_orange="gold golden",
    ).items()
}
"""Each colour word to the basic colours that it may be seen as."""
FOOD_SHADES = {
    word: tuple(names.split())
    for word, names in _grouped(
        white_yellow="cream",
        green="olive lime mint",
        orange_pink="peach salmon coral",
        yellow="mustard",
        purple="plum",
    ).items()
}
"""Colours only where they describe clothing."""
TONES = frozenset(_listed("light dark bright pale deep neon"))
SKIN_COLOURS = frozenset(
    _listed(
        "black white brown red yellow tan olive ebony ivory beige "
        "blackish whitish brownish yellowish"
    )
)

SINGULAR = frozenset(_listed("a an another this each every"))
POSSESSIVES = frozenset(_listed("his her its their my your our whose"))
ARTICLES = frozenset(_listed("a an the"))
DETERMINERS = SINGULAR | POSSESSIVES | frozenset(_listed("the these those some any all other"))
NUMBERS = {
    word: value
    for value, word in enumerate(
        _listed(
            "one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
            "fifteen sixteen seventeen eighteen nineteen twenty"
        ),
        1,
    )
} | {"single": 1, "both": 2, "several": 3, "many": 4, "multiple": 2, "few": 2, "dozen": 12}
NUMBERS |= dict(
    zip(_listed("thirty forty fifty sixty seventy eighty ninety"), range(30, 100, 10), strict=True)
)
VAGUE_NUMBERS = frozenset(_listed("several many multiple few"))
ORDINALS = {
    word: rank
    for rank, word in enumerate(
        _listed("first second third fourth fifth sixth seventh eighth ninth tenth"), 1
    )
}
NEGATIONS = frozenset(
    _listed(
        "not no zero 0 non never neither nor isn't aren't doesn't don't hasn't haven't wasn't "
        "weren't didn't can't cannot isnt arent doesnt dont wasnt werent hasnt havent didnt "
        "none_of no_longer"
    )
)
NOBODY = _grouped(person="nobody no_one noone", object="nothing")
"""Nouns that deny themselves."""
LACKING = frozenset(_listed("without lacking lacks minus sans missing with_missing w/o"))
INSTEAD = frozenset(_listed("instead_of rather_than as_opposed_to"))
EXCEPT = frozenset(_listed("except except_for other_than apart_from excluding aside_from"))
COPULAS = frozenset(_listed("is are was were be being been does do am seems seem appears appear"))
CLAUSE_WORDS = frozenset(_listed("who that which while whilst as when where then so because"))
PRONOUNS = frozenset(
    _listed("it him her them me us you itself himself herself themselves he she they i we")
)
FILLERS = frozenset(
    _listed(
        "very really quite just also too there here please color colour at_least either only "
        "directly immediately slightly somewhat mostly almost nearly completely entirely fully "
        "totally clearly currently probably possibly maybe perhaps actually apparently extremely "
        "fairly mainly rather even already still can could may might will would must should "
        "anywhere somewhere else located situated positioned placed seen shown pictured depicted "
        "photographed various different thanks yet kind_of sort_of type_of kinds_of sorts_of "
        "types_of"
    )
)
"""Words that add nothing that a picture could contradict."""

RELATIONS = _grouped(
    wearing="wearing wears wear wore dressed_in clad_in attired_in donning sporting has_on",
    holding="holding holds hold held carrying carries carry gripping clutching grasping grasps",
    riding="riding rides ride riding_on rides_on",
    having="with has have having had containing contains contain featuring features including "
    "includes possesses possessing consists_of consisting_of along_with together_with",
    of="is_part_of belongs_to belonging_to",
    on="on on_top_of atop upon onto astride aboard on_board",
    next_to="next_to beside besides near nearby by alongside close_to adjacent_to near_to "
    "close_by at_the_side_of by_the_side_of to_the_side_of",
    closest_to="closest_to nearest_to closer_to nearer_to",
    at="at",
    far_from="far_from far_away_from away_from distant_from",
    furthest_from="furthest_from farthest_from further_from farther_from furthest_away_from "
    "farthest_away_from",
    left_of="left_of to_the_left_of on_the_left_of on_the_left_side_of to_left_of on_left_of "
    "at_the_left_of at_the_left_side_of to_the_left_side_of",
    right_of="right_of to_the_right_of on_the_right_of on_the_right_side_of to_right_of "
    "on_right_of at_the_right_of at_the_right_side_of to_the_right_side_of",
    above="above over",
    under="under below beneath underneath",
    behind="behind in_back_of",
    in_front_of="in_front_of infront_of ahead_of",
    within="in inside within inside_of in_the_middle_of",
    outside="outside outside_of",
    against="against up_against touching touches attached_to connected_to leaning_on leans_on "
    "leaning_against leans_against lean_on lean_against",
    between="between in_between inbetween",
    facing="facing",
    facing_away_from="facing_away_from faces_away_from turned_away_from",
    bigger_than="bigger_than larger_than",
    smaller_than="smaller_than tinier_than",
    taller_than="taller_than",
    shorter_than="shorter_than",
    wider_than="wider_than broader_than",
    narrower_than="narrower_than",
    longer_than="longer_than",
    the_same_size_as="the_same_size_as",
    the_same_height_as="the_same_height_as",
    the_same_colour_as="the_same_colour_as",
    a_different_size_from="a_different_size_from",
    a_different_height_from="a_different_height_from",
    a_different_colour_from="a_different_colour_from",
    outnumbering="outnumbering outnumber outnumbers",
    outnumbered_by="outnumbered_by",
    as_numerous_as="as_numerous_as",
    higher_than="higher_than higher_up_than",
    lower_than="lower_than lower_down_than",
    around="to into through thru across along around down up off off_of from toward towards past "
    "for out out_of among amongst amid amidst during after before about like beyond opposite "
    "opposite_to opposite_of across_from parallel_to perpendicular_to throughout",
)
"""Each typed relation to its link. `around` gathers those that no geometry of two boxes tells."""
BEARING = "bearing"
"""The link of "a bench with a cat on it", which is the converse of "on"."""
LINKS = frozenset((*RELATIONS.values(), "and", "doing", BEARING))
"""What `Link.relation.word` may be."""
CONVERSES = (
    _grouped(
        under="on above",
        above="under",
        having="within",
        behind="in_front_of",
        in_front_of="behind",
        left_of="right_of",
        right_of="left_of",
        bigger_than="smaller_than",
        smaller_than="bigger_than",
        taller_than="shorter_than",
        shorter_than="taller_than",
        wider_than="narrower_than",
        narrower_than="wider_than",
        higher_than="lower_than",
        lower_than="higher_than",
        outnumbering="outnumbered_by",
        outnumbered_by="outnumbering",
    )
    | {link: link for link in _listed("next_to far_from against around as_numerous_as")}
    | {link: link for link in RELATIONS.values() if link.startswith(("the same", "a different"))}
    | {"at": "next to", "closest to": "next to", "furthest from": "far from"}
)
"""Each link to the same one as seen from its other end."""
BY_NUMBER = ("outnumbering", "as numerous as", "outnumbered by")
"""The links that compare how many there are of two things."""
BY_COLOUR = ("the same colour as", "a different colour from")
ACTS = ("holding", "riding", "wearing")
"""The links that are typed as verbs, though they have no `Link.verb`."""
POSSESSION = frozenset(("wearing", "holding", "having"))

POSITIONS = _grouped(
    left="left leftmost left-most left_most far_left left-hand left_hand_side",
    right="right rightmost right-most right_most far_right right-hand right_hand_side",
    middle="middle center centre central centermost centremost middlemost",
    top="top topmost top-most upper uppermost highest higher",
    bottom="bottom bottommost bottom-most lower lowest",
    front="front foreground forefront frontmost closest nearest closer nearer",
    back="back background furthest farthest further farther distant far backmost rearmost faraway",
    biggest="biggest largest bigger larger",
    smallest="smallest littlest tiniest smaller",
    tallest="tallest taller",
    shortest="shortest shorter",
    longest="longest longer",
    widest="widest wider broadest",
    narrowest="narrowest narrower thinnest",
)
PLACES = ("left", "right", "top", "bottom", "middle", "front", "back")
"""The positions that say where in the picture, and not how big."""
PLACE_WORDS = frozenset(_listed("side corner most part half quadrant"))
PICTURES = frozenset(
    _listed("picture photo photograph image pic frame shot view closeup close-up scene camera")
)
GATHERINGS = frozenset(_listed("group crowd flock herd pack team bunch gathering throng"))
"""One person or animal is none of these."""
COLLECTIVES = GATHERINGS | frozenset(_listed("amount couple lot lots number"))
"""Before "of", these say only that there are several."""
GROUPS = frozenset(_listed("audience couple crowd family group herd team"))
"""With no "of" after them, these singular nouns still name several people or animals."""
PORTIONS = PICTURES | frozenset(
    _listed(
        "pair piece slice body side edge top end part portion half set pile stack row line type "
        "kind sort patch back front bottom middle corner section stretch bit spread heap bundle "
        "queue circle procession batch cluster array variety assortment selection collection "
        "area rest rear spoonful forkful handful mouthful scoop pat sprig dollop"
    )
) - {"camera"}
GENERIC = frozenset(
    _listed("one ones thing things object objects item items something anything everything")
)
PAIRS = frozenset(
    _listed(
        "jeans pants shorts trousers trunks glasses sunglasses goggles scissors clothes overalls "
        "pajamas tights leggings slacks headphones earphones binoculars stairs woods skis "
        "spectacles eyeglasses pliers tongs bleachers blinds fries capris fatigues "
        "monkey_bars"
    )
)
"""Plural in form, but one thing."""
SAME_IN_PLURAL = frozenset(_listed("sheep deer fish cattle aircraft"))

MATERIALS = frozenset(
    _listed(
        "wood metal steel stainless_steel iron cast_iron wrought_iron aluminium aluminum brass "
        "bronze copper chrome tin plastic rubber glass crystal ceramic porcelain clay terracotta "
        "stone marble granite concrete cement brick cobblestone asphalt gravel tile paper "
        "cardboard styrofoam foam leather suede fabric cloth cotton wool silk satin velvet denim "
        "linen canvas lace nylon fleece corduroy flannel fur mesh knit crochet wicker rattan "
        "bamboo straw plywood oak mahogany vinyl wire china timber"
    )
)
PATTERNS = frozenset(
    _listed(
        "plaid tartan camouflage camo polka_dot polka-dot paisley gingham argyle tie-dye stripe "
        "leopard_print zebra_print rainbow square oval rectangle triangle giant miniature mini "
        "vintage antique adult youth senior junior sleeveless upside_down inside_out brand_new "
        "overcast glossy matte monochrome acrylic hardwood zigzag tidy woolen woollen houndstooth "
        "formal textile cartoon origami fancy hollow retro"
    )
)
"""Nouns that, before another, say how it looks rather than what sort it is."""
SCENES = frozenset(
    _listed(
        "party meeting conference village game race event match concert wedding parade festival "
        "picnic birthday market class tournament competition ceremony show fair traffic downtown "
        "business"
    )
)
"""Abstract nouns for what fills a picture."""
STUFF = frozenset(
    _listed(
        "wall floor ceiling ground sky cloud grass lawn water sand snow dirt mud gravel pavement "
        "sidewalk road street path field carpet tree bush foliage vegetation greenery hay rock "
        "fence door window hill mountain ocean sea wave horizon shadow surface concrete asphalt"
    )
)
"""Backgrounds, as COCO-Stuff has them. They are in many pictures, and the subject of few."""
_MAMMALS = "dog cat horse cow sheep goat pig elephant bear zebra giraffe lion monkey deer rabbit"
_VEHICLES = "car bus truck van train motorcycle bicycle airplane boat tractor"
_FRUIT = "apple banana orange pear grape strawberry lemon peach melon pineapple"
_VEGETABLES = "broccoli carrot lettuce tomato potato onion cucumber pepper cabbage"
_DESSERTS = "cake donut cookie ice_cream pie muffin cupcake"
_DISHES = "pizza sandwich hot_dog hamburger salad soup pasta rice steak"
_DEVICES = "laptop computer tv cell_phone keyboard remote camera tablet monitor"
_GEAR = "tennis_racket skateboard surfboard skis snowboard baseball_bat baseball_glove ball"
BROAD = {
    category: _listed(members)
    for categories, members in {
        "animal creature": f"{_MAMMALS} bird fish snake turtle",
        "mammal": _MAMMALS,
        "pet": "dog cat rabbit hamster parrot",
        "wildlife": "elephant bear zebra giraffe lion monkey deer bird",
        "livestock": "cow sheep goat pig horse",
        "vehicle transport transportation": _VEHICLES,
        "food": f"{_DISHES} {_DESSERTS} {_FRUIT} {_VEGETABLES} bread",
        "meal": _DISHES,
        "dessert": _DESSERTS,
        "fruit": _FRUIT,
        "vegetable": _VEGETABLES,
        "produce": f"{_FRUIT} {_VEGETABLES}",
        "drink beverage": "coffee tea beer wine juice soda",
        "furniture": "chair couch bed table desk cabinet bookshelf",
        "seat seating": "chair couch bench stool",
        "appliance": "refrigerator oven microwave stove toaster dishwasher washing_machine",
        "device electronic_device electronics gadget": _DEVICES,
        "board": "skateboard surfboard snowboard",
        "screen": "tv monitor laptop",
        "sports_equipment": _GEAR,
        "utensil cutlery": "fork knife spoon",
        "drinkware": "cup mug glass wine_glass bottle",
        "blade": "knife scissors",
        "tableware": "plate bowl cup",
        "container": "bottle bowl cup vase jar box basket",
        "bag luggage": "backpack handbag suitcase",
        "ppe": "hard_hat helmet safety_vest goggles face_mask",
        "footwear": "shoe boot sandal sneaker",
        "headwear": "hat cap helmet",
        "toy": "teddy_bear doll",
        "accessory clothes decoration equipment gear instrument jewelry machine plant snack "
        "structure tool": "",
    }.items()
    for category in _listed(categories)
}
"""Categories, with some of their members. A more exact noun always fits a member better."""
PARTS = frozenset(_listed("wheel tire windshield headlight handle stripe spot feather"))
"""Of things; a body's parts have a kind of their own."""
FEATURES = frozenset(
    _listed(
        "afro antler beard dreadlock freckle goatee horn mohawk moustache mustache pigtail "
        "ponytail scar sideburn stubble tattoo tusk"
    )
)
"""The parts of a body that many lack."""
MATTERS_OF_TASTE = frozenset(
    _listed(
        "adorable amazing appetizing attractive awesome beautiful charming cool cozy cute "
        "delicious elegant fancy funny good gorgeous great interesting lovely majestic main nice "
        "normal odd ordinary perfect pretty random regular scenic simple strange stunning stylish "
        "tasty typical ugly unusual weird wonderful yummy"
    )
)
"""Few pictures refute these."""
SPORTS = _listed("boarding dancing skiing sailing surfing gliding skating diving climbing")
"""A word with such an ending is a sport, whether or not the lexicon has it."""
BRANDS = frozenset(
    _listed(
        "adidas speedo nike puma reebok converse crocs lego legos ikea iphone ipad imac ipod "
        "macbook airpods xbox wii playstation nintendo samsung sony dell lenovo nikon gopro kindle "
        "roomba "
        "pepsi coke fanta sprite heineken nutella oreo starbucks mcdonalds toyota honda nissan "
        "mazda subaru audi bmw mercedes volkswagen volvo porsche ferrari tesla vespa harley "
        "bentley bugatti cadillac chevrolet chevy ducati harley_davidson hyundai kawasaki "
        "lamborghini lexus maserati mini_cooper suzuki yamaha john_deere chanel gucci prada "
        "segway fedex dhl barbie pikachu pokemon batman superman spiderman santa santa_claus"
    )
)
"""Proper names that are no real person's, and no misspelling."""

PEOPLE = _grouped(
    person="person some_one someone somebody anyone anybody everyone everybody individual human",
    man="man guy gentleman dude fellow gent",
    woman="woman lady gal",
    boy="boy lad",
    girl="girl",
    child="child kid youngster",
    baby="baby infant toddler newborn",
    teenager="teenager teen",
    adult="adult grown-up grownup",
    male="male",
    female="female",
)
"""Nouns that mean a person of some apparent age and gender, to that attribute."""
PERSON_WORDS = frozenset(PEOPLE.values()) - {"person"}
"""Nouns that are checked as a person with an attribute."""
RELATIVES = _grouped(
    woman="mother mom mum mommy momma mama wife grandmother grandma aunt girlfriend",
    man="father dad daddy papa husband grandfather grandpa uncle boyfriend",
    male="son brother",
    female="daughter sister",
    adult="parent",
    person="friend owner member teammate opponent neighbor neighbour tourist visitor student "
    "customer spectator onlooker bystander participant competitor gamer influencer vlogger",
)
"""Nouns for what no picture shows, to the part of them that it does."""
SENSITIVE = frozenset(
    _listed(
        "african african-american african_american american arab arabic asian caucasian chinese "
        "eastern ethnic european foreign hispanic indian indigenous japanese korean latina latino "
        "mexican middle-eastern middle_eastern native oriental tribal dark-skinned light-skinned "
        "fair-skinned skin skinned complexion race amish atheist buddhist catholic christian hindu "
        "islamic jew jewish monk mormon muslim nun orthodox priest rabbi religious sikh autistic "
        "blind deaf disabled drunk fat handicapped healthy ill injured obese overweight pregnant "
        "sick skinny chubby homeless poor rich bisexual gay lesbian queer trans transgender "
        "criminal immigrant refugee terrorist"
    )
    # A race is far more often run than inherited.
) - {"race"}

SYNONYMS = _grouped(
    motorcycle="motorbike moto motor_bike",
    airplane="plane aeroplane",
    couch="sofa",
    tv="television",
    cell_phone="cellphone phone smartphone mobile_phone",
    refrigerator="fridge",
    donut="doughnut",
    teddy_bear="teddy teddybear",
    hot_dog="hotdog",
    hair_drier="hair_dryer hairdryer",
    tennis_racket="tennis_racquet",
    racket="racquet",
    remote="remote_control",
    handbag="purse",
    backpack="back_pack",
    backyard="back_yard",
    tie="necktie",
    skis="ski",
    pants="trousers slacks",
    glasses="eyeglasses spectacles",
    clothes="clothing attire garb apparel outfit",
    fire_hydrant="hydrant",
    wine_glass="wineglass",
    potted_plant="houseplant pot_plant",
    traffic_light="stoplight traffic_signal",
    truck="lorry",
    umpire="ump",
    microphone="mic",
) | dict.fromkeys(_listed("tshirt tee t_shirt tee_shirt tee-shirt"), "t-shirt")
ATTRIBUTE_SYNONYMS = _grouped(
    blond="blonde blond-haired blonde-haired blond-headed",
    blurry="blurred",
    bald="balding bald-headed",
    old="elderly senior",
    sitting="seated sitting_down",
    lying="laying",
    shirtless="topless bare-chested",
    wooden="wood",
    plaid="tartan",
    checkered="checked chequered",
    floral="flowered flowery",
    colorful="colourful multicolored multi-colored multicoloured",
    large="big huge giant",
    small="tiny",
    camouflage="camo",
    smiling="grinning",
    standing="standing_up",
    new="brand_new",
    barefoot="barefooted shoeless",
    upside_down="upside-down",
    hugging="embracing",
    whole="entire",
) | {
    "laying down": "lying down",
    "redheaded": "red-haired",
    "red-headed": "red-haired",
    "brunette": "dark-haired",
    "black-haired": "dark-haired",
    "brown-haired": "dark-haired",
    "grey-haired": "gray-haired",
    "white-haired": "gray-haired",
}
_FOLLOWING = frozenset((*(typed.split()[0] for typed in RELATIONS), "of", "without"))


def follows_noun(attribute: str) -> bool:
    """Whether an attribute reads after its noun ("in the air"), and not before ("wooden")."""
    first, *rest = attribute.split()
    if rest[-1:] == ["of"]:
        return False  # "slice of"
    if len(rest) > 1 and rest[0] in ("like", "for", "with"):
        return True  # "shaped like a train"
    return bool(rest) and (first in _FOLLOWING or first.endswith("ing") or first == "number")


BEARERS = frozenset(
    _listed(
        "sign signpost banner billboard board whiteboard blackboard chalkboard poster placard "
        "plaque label sticker tag plate note notice card text writing graffiti logo headline "
        "screen display shirt t-shirt tshirt jersey sweatshirt hoodie bib cap hat mug"
    )
)
"""Things that are made to be written on."""
SEATS = frozenset(_listed("armchair bench chair couch hammock seat stool swing wheelchair"))
MOUNTS = frozenset(
    _listed(
        "bed bicycle bike camel car counter desk donkey elephant horse motorcycle pony scooter "
        "skateboard sled surfboard table"
    )
)
"""Besides seats, what a person or an animal may be on top of."""
OUTFITS = ("gear", "equipment", "armor", "armour", "makeup")
"""No garments, but someone who is "in" them wears them."""
WORN = ("clothing", "body")
"""The kinds of thing that belong to someone."""


def _corrected_kinds() -> dict[str, str]:
    _, *paragraphs = (ASSETS / "noun-kinds.txt").read_text().split("\n\n")
    parted = (paragraph.partition(":") for paragraph in paragraphs)
    return {noun.strip(): kind for kind, _, nouns in parted for noun in nouns.split(",")}


KINDS = dict.fromkeys((*PEOPLE, *RELATIVES), "person") | _corrected_kinds()
"""Overrides the lexicon's kinds."""
