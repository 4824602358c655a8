"""The words with which long captions hedge, comment and talk about the picture itself."""

from veriground.language import words


def _set(text: str) -> frozenset[str]:
    return frozenset(word.replace("_", " ") for word in text.split())


HEDGES = (
    "possibly|probably|perhaps|maybe|likely|presumably|apparently|seemingly|might|may|could"
    "|(?:appear|seem)(?:s|ing)?(?! in| on| at)|look(?:s|ing)? like|resembl(?:e|es|ing)"
    "|if|whether|either"
)
"""A pattern. What follows one of these in its clause is a guess."""
FAINT = (
    "background|distance|distant|barely|faintly|partly|partially|blurred|blurry|out of focus"
    "|far|horizon"
)
"""A pattern. A clause with one of these speaks of things that are hard to make out."""
COMMENTS = _set(
    "suggest indicate imply hint evoke convey lend contribute enhance emphasize emphasise "
    "highlight accentuate symbolize exude signify complement contrast"
)
"""Verbs after which the rest of a sentence is interpretation."""
COMMENTS_OF_THINGS = _set("add create give make provide offer draw bring invite ensure allow")
"""The same, unless a person or an animal does it."""
COMMENT_OPENERS = (
    "as (?:if|though|in)|because|due to|in order to|typical of|reminiscent of|characteristic of"
    "|so that|which (?:is|are) (?:common|typical|often|used)"
)

SHOWING = _set(
    "show depict feature capture display portray present contain include reveal showcase "
    "illustrate occupy fill form dominate complete consist comprise"
)
"""Verbs that say no more than that their subject and their object are there."""
BEING_THERE = _set(
    "stand sit lie lay rest hang rise run stretch line surround grow extend loom tower stick "
    "set place mount position arrange scatter spread frame cross lead reach fall appear"
)
"""Verbs that, said of a lifeless thing, mean only "is"."""
FINITE = (
    SHOWING
    | BEING_THERE
    | _set(
        "watch wait look walk cover glow shine float lean pose play face wear hold cast pass "
        "dance smile"
    )
)
"""Words that are verbs, and not the ends of compounds, after a noun that they agree with."""

FRAMES = words.PICTURES - {"camera"} | _set(
    "background foreground backdrop setting surroundings environment landscape scenery area "
    "space spot composition subject viewer element detail feature focus lighting light surface "
    "atmosphere mood shadow shade reflection silhouette outline base edge portrait illustration "
    "rendering close-up point section part tone hue accent palette depth perspective angle "
    "touch look break place location pattern design layer structure piece arrangement setup "
    "lower upper rear interior exterior moment rest"
)
"""Nouns for the picture, its parts and its qualities, which name nothing to look for."""
QUANTITIES = (words.COLLECTIVES | words.PORTIONS) - {"crowd"} | _set(
    "dozen hundred plenty strip band series mix range expanse field wall layer bouquet handful "
    "silhouette outline portrait illustration rest base rear interior inside tip game"
)
"""Before "of", these leave the thing meant to what follows."""
PARTITIVES = _set("one another other others some both each all several many most few rest")
"""With no noun, these are some of a group that was named before."""
VAGUE = _set("several many multiple few numerous various both other second third same lone")
LIMBS = _set("hand arm leg foot head shoulder knee neck waist wrist chest lap finger body paw")
"""What these are said to be, such as "wide apart", is a pose and does not describe them."""
ANATOMY = LIMBS | _set("face eye ear nose mouth hair fur tail")
"""Whoever is there has these, so they are looked for only if something is said of them."""
OPINIONS = _set(
    "adorable appealing appetizing attractive beautiful breathtaking bustling busy calm casual "
    "charming cheerful classic comfortable cozy cosy cute delicate delicious delightful dramatic "
    "dynamic elegant enormous exciting expansive fancy festive fine formal fresh friendly gentle "
    "gorgeous graceful grand great handsome hearty idyllic impressive interesting intricate "
    "inviting lively lovely lush luxurious magnificent main majestic matching minimalist modest "
    "natural neat nice ordinary ornate overall peaceful perfect picturesque playful pleasant "
    "pretty pristine prominent quaint quiet quirky relaxed remote rich rugged rustic scenic "
    "serene simple sleek soft spacious striking stunning stylish subtle tasty traditional "
    "tranquil typical unique unusual vast vibrant vivid warm wonderful visible distant nearby "
    "blurred blurry surrounding"
)
"""Adjectives of taste, mood or emphasis, which no picture proves false."""
