"""The closed classes of words, and corrections to the lexicon for everyday picture talk."""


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
        blue_green="teal turquoise aqua aquamarine",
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
FOOD_SHADES = {"cream": ("white", "yellow"), "olive": ("green",), "lime": ("green",)}
"""Colours only where they describe clothing."""
TONES = frozenset(_listed("light dark bright pale deep neon"))
SKIN_COLOURS = frozenset(_listed("black white brown red yellow tan olive"))

SINGULAR = frozenset(_listed("a an another this each every"))
POSSESSIVES = frozenset(_listed("his her its their my your our whose"))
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
} | {"single": 1, "both": 2, "several": 2, "many": 2, "multiple": 2, "few": 2, "dozen": 12}
NEGATIONS = frozenset(
    _listed(
        "not no zero 0 non never neither nor isn't aren't doesn't don't hasn't "
        "isnt arent doesnt dont"
    )
)
COPULAS = frozenset(_listed("is are was were be being been does do"))
CLAUSE_WORDS = frozenset(_listed("who that which while whilst as when where"))
FILLERS = frozenset(
    _listed(
        "very really quite just also too there here it he she they them him me us you i we itself "
        "himself herself themselves please colored coloured color colour at_least find show_me"
    )
)

RELATIONS = _grouped(
    wearing="wearing wears wear wore dressed_in clad_in sporting has_on",
    holding="holding holds hold held carrying carries carry gripping clutching",
    riding="riding rides ride riding_on rides_on",
    having="with has have having containing",
    on="on on_top_of atop upon onto",
    next_to="next_to beside besides near nearby by alongside close_to adjacent_to closest_to "
    "nearest_to closer_to nearer_to",
    left_of="left_of to_the_left_of on_the_left_of on_the_left_side_of to_left_of on_left_of",
    right_of="right_of to_the_right_of on_the_right_of on_the_right_side_of to_right_of "
    "on_right_of",
    above="above",
    under="under below beneath underneath",
    behind="behind in_back_of",
    in_front_of="in_front_of infront_of",
    within="in inside within inside_of in_the_middle_of",
    around="at to into through across over along around down up off from toward towards against "
    "past for out out_of between among amongst amid during outside after before about like",
)
"""`around` gathers the prepositions for which only the other thing's presence is checked."""
POSSESSION = frozenset(("wearing", "holding", "having"))

POSITIONS = _grouped(
    left="left leftmost left-most left_most far_left left-hand left_hand_side",
    right="right rightmost right-most right_most far_right right-hand right_hand_side",
    middle="middle center centre central",
    top="top topmost upper uppermost highest higher",
    bottom="bottom bottommost lower lowest",
    front="front foreground frontmost closest nearest closer nearer",
    back="back background furthest farthest further farther distant far",
    biggest="biggest largest bigger larger",
    smallest="smallest littlest tiniest smaller",
    tallest="tallest taller",
    shortest="shortest shorter",
)
PLACE_WORDS = frozenset(_listed("side corner most part half"))
PICTURES = frozenset(
    _listed("picture photo photograph image pic frame shot view closeup close-up scene camera")
)
COLLECTIVES = frozenset(_listed("group bunch couple crowd lot lots pack flock herd number team"))
PORTIONS = PICTURES | frozenset(
    _listed(
        "pair piece slice body side edge top end part portion half set pile stack row line type "
        "kind sort patch back front bottom middle corner section stretch bit spread heap bundle "
        "batch cluster array variety assortment selection collection"
    )
) - {"camera"}
GENERIC = frozenset(_listed("one ones thing things object objects item items something anything"))
PAIRS = frozenset(
    _listed(
        "jeans pants shorts trousers trunks glasses sunglasses goggles scissors clothes overalls "
        "pajamas tights leggings slacks headphones earphones binoculars stairs woods skis "
        "spectacles eyeglasses pliers tongs bleachers"
    )
)
"""Plural in form, but one thing."""

PEOPLE = _grouped(
    person="person someone somebody anyone individual human",
    man="man guy gentleman dude fellow gent",
    woman="woman lady gal",
    boy="boy lad",
    girl="girl",
    child="child kid youngster",
    baby="baby infant toddler",
    teenager="teenager teen",
    adult="adult grown-up grownup",
    male="male",
    female="female",
)
"""Nouns that mean a person of some apparent age and gender, to that attribute."""
PERSON_WORDS = frozenset(PEOPLE.values()) - {"person"}
"""Nouns that are checked as a person with an attribute."""
RELATIVES = _grouped(
    woman="mother mom mum wife grandmother grandma aunt girlfriend",
    man="father dad husband grandfather grandpa uncle boyfriend",
    male="son brother",
    female="daughter sister",
    adult="parent",
    person="friend owner member teammate opponent neighbor neighbour tourist visitor student "
    "customer spectator onlooker bystander participant competitor",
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
) | dict.fromkeys(_listed("tshirt tee t_shirt tee_shirt tee-shirt"), "t-shirt")
ATTRIBUTE_SYNONYMS = _grouped(
    blond="blonde blond-haired blonde-haired blond-headed",
    bald="balding bald-headed",
    old="elderly older senior",
    young="younger",
    sitting="seated",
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
) | {
    "redheaded": "red-haired",
    "red-headed": "red-haired",
    "brunette": "dark-haired",
    "black-haired": "dark-haired",
    "brown-haired": "dark-haired",
    "grey-haired": "gray-haired",
    "white-haired": "gray-haired",
}

WORN = ("clothing", "body")
"""The kinds of thing that belong to someone."""
KINDS = _grouped(
    person=" ".join(word.replace(" ", "_") for word in (*PEOPLE, *RELATIVES))
    + " crowd couple team family audience climber runner biker kayaker waterskier baseman batter "
    "pitcher catcher umpire boxer diver swimmer jumper racer hiker skater surfer driver rider "
    "blonde brunette redhead guard coach referee clown pedestrian soccer_player tennis_player "
    "baseball_player football_player basketball_player",
    clothing="helmet collar top skirt bandanna bandana headband glove cape belt mask goggles "
    "sunglasses glasses wetsuit tracksuit bodysuit hoodie hood clothes watch tie cap suit trunks "
    "shorts jersey uniform vest visor headphones sleeve boot sneaker heel muzzle harness pants "
    "life_jacket life_vest hard_hat baseball_cap bathing_suit swim_trunks swimming_trunks jeans "
    "shoe tights leggings overalls pajamas earphones hoody sash spacesuit space_suit t-shirt "
    "wet_suit coat dress gown scarf hijab turban",
    body="hand arm leg eye foot head face hair mouth nose ear beard mustache moustache tail paw "
    "beak wing tattoo finger shoulder knee tongue tooth ponytail mohawk neck chest fur horn elbow "
    "waist lip thumb belly stomach cheek chin wrist ankle toe lap",
    animal="animal tiger chicken pitbull labrador shepherd fish duck turkey lamb calf pet seal "
    "retriever german_shepherd golden_retriever black_bear brown_bear polar_bear bear bird",
    place="classroom diner building wave forest woods grass snow water sand pool park area room "
    "kitchen sky mountaintop skyline sunset playground yard court track city stage ground floor "
    "dirt mud",
    thing="bike bat racket fire smoke food hose stroller poster mug pacifier fan mouse remote "
    "monitor "
    "firetruck trashcan cell_phone tv teddy_bear hair_drier potted_plant dining_table sports_ball "
    "stop_sign wine_glass traffic_light fire_hydrant parking_meter baseball_bat baseball_glove "
    "tennis_racket hot_dog skis orange sun moon cloud sign book newspaper goal net cab train plant "
    "orange_juice red_wine white_wine toy camera screen computer keyboard sink bowl cup bed seat "
    "frisbee kite ring rock stick box case glass board light shadow picture painting trunk toaster "
    "toilet controller speaker column portrait silhouette roller_coaster chili_dog barrel ladder "
    "pipe post ribbon stone chain shell hoop trailer scissors binoculars stairs pliers tongs "
    "bleachers sheet tube",
    abstract="air midair game side way time day night distance trick stunt jump race course turn "
    "event action position direction motion background foreground front back left right middle "
    "view spot place space point end number type part color look move play ride run walk fun "
    "horseback outdoors indoors outside inside edge corner center bottom half pose kick shot "
    "closeup forward dry small young short come see group scene sport",
)
"""Overrides the lexicon's kind, where the commonest sense in print is not the one in photos."""
