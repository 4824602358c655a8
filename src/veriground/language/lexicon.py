"""What English words can be, from a table derived from WordNet."""

import gzip
from bisect import bisect_left
from functools import cache, lru_cache
from typing import NamedTuple

from veriground.core.files import ASSETS
from veriground.language import words

_PLURALS = (
    ("people", "person"),
    ("men", "man"),
    ("s", ""),
    ("ses", "s"),
    ("xes", "x"),
    ("zes", "z"),
    ("ches", "ch"),
    ("shes", "sh"),
    ("ies", "y"),
)
_VERB_ENDINGS = {
    "ing": (("ing", "e"), ("ing", "")),
    "ed": (("ed", "e"), ("ed", "")),
    "s": (("s", ""), ("es", ""), ("ies", "y")),
}
_NO_PLURALS = ("crying", "dive", "lei")
"""WordNet has them as the plurals of cry, diva and leu."""
_SINGULARS = {"axes": "axe", "crosses": "cross", "doggies": "doggy", "grannies": "granny"}
_SINGULARS |= {"lenses": "lens", "soles": "sole", "syringes": "syringe"}
"""WordNet would give a rarer word first: crosse, sol, syrinx."""
_MOSTLY_NOUNS = ("husky", "net", "remote")
"""In print these are more often adjectives."""
_PARTICIPLES = {"lie": "lying", "tie": "tying", "sing": "singing", "swing": "swinging"}
_PARTICIPLES |= {"do": "doing", "ski": "skiing", "text": "texting"}
_PARTICIPLES |= {base: f"{base[:-1]}ing" for base in ("trampoline", "vape", "zipline")}
_PARTICIPLES |= {  # These are also nouns for things, which hides the verb in the lexicon.
    base: f"{base}{base[-1]}ing" for base in "bat cut knit rub set shop stop trim wrap".split()
}
_NEW_SPORTS = ("wakeboards", "kiteboards", "breakdances", "parasails", "surfs", "glides")
"""The lexicon lacks verbs that end so, such as "paraglides"."""
_PAST_PARTICIPLES = dict(
    pair.split(":")
    for pair in (
        "hold:held wear:worn ride:ridden eat:eaten drink:drunk drive:driven throw:thrown cut:cut "
        "catch:caught read:read hit:hit fly:flown take:taken make:made draw:drawn write:written "
        "feed:fed lead:led sell:sold buy:bought bite:bitten swing:swung sit:sat stand:stood "
        "build:built blow:blown tie:tied lie:lain do:done have:had"
    ).split()
)


class Entry(NamedTuple):
    classes: str
    """Parts of speech, commonest first: n(oun), v(erb), a(djective), (adve)r(b)."""
    kind: str
    """person, animal, clothing, body, place, thing or sensitive; empty if it cannot be seen."""
    close: tuple[str, ...]
    """Synonyms and near ancestors, nearest first."""
    sorts: frozenset[str] = frozenset()
    """What sort of thing the word says, in its usual sense for each part of speech.

    Nouns: role (a person known by dress or action), people (any other word for a person), group,
    private (health, faith, character and the like), shown (a sport, gesture or hairdo), event,
    quality. Adjectives: look (shows on a person), shape (shows on a thing), proper (of a
    nation or faith). Verbs: action (a physical one).
    """


@cache
def _rows(table: str) -> list[str]:
    return gzip.decompress((ASSETS / f"{table}.tsv.gz").read_bytes()).decode().split("\n")


def _look_up(table: str, word: str) -> list[str] | None:
    rows, key = _rows(table), word + "\t"
    index = bisect_left(rows, key)
    found = index < len(rows) and rows[index].startswith(key)
    return rows[index].split("\t")[1:] if found else None


def standing(word: str) -> str:
    """What the spelling table says of a word, or nothing. It is read only when first needed.

    An everyday word has its SCOWL level, from "10" for the commonest to "50". The others are
    "rare", or proper names: "person", "landmark" (any place) or just "name".
    """
    return (_look_up("lexicon-spelling", word) or [""])[0]


def is_forename(word: str) -> bool:
    return bool(standing(f"{word}=forename"))


@lru_cache(maxsize=50_000)
def entry(word: str) -> Entry | None:
    found = None
    if row := _look_up("lexicon", word):
        close, sorts = (tuple(filter(None, column.split(","))) for column in row[2:])
        found = Entry(row[0], row[1], close, frozenset(sorts))
    if found and word in _MOSTLY_NOUNS:
        found = found._replace(classes="n" + found.classes.replace("n", ""))
    if kind := words.KINDS.get(word, ""):
        found = (found or Entry("n", "", ()))._replace(kind="" if kind == "abstract" else kind)
        return found if "n" in found.classes else found._replace(classes=found.classes + "n")
    return found


def classes(word: str) -> str:
    found = entry(word)
    return found.classes if found else ""


def describes(word: str) -> bool:
    """Whether it is mostly an adjective, or is a colour, a material or a pattern."""
    lists = words.SHADES, words.TONES, words.MATERIALS, words.PATTERNS
    return any(word in each for each in lists) or classes(word)[:1] == "a"


def is_listed_noun(word: str) -> bool:
    """Whether our own lists name it as a thing, as they do "clothing", though it looks a verb."""
    return word in words.KINDS or word in words.SYNONYMS


def sorts(word: str) -> frozenset[str]:
    found = entry(word)
    return found.sorts if found else frozenset()


def knows(word: str) -> bool:
    """Whether the word is a form of any in the lexicon."""
    return bool(classes(word) or noun_form(word) or verb_form(word))


def kind(noun: str) -> str:
    if noun in words.SENSITIVE:
        return "sensitive"
    found = entry(noun)
    return found.kind if found else ""


@lru_cache(maxsize=50_000)
def singulars(word: str) -> tuple[str, ...]:
    """What the word would be the plural of, whether or not those words exist."""
    if word in words.PAIRS or word.endswith("ss"):
        return ()
    before, space, last = word.rpartition(" ")
    if last in _SINGULARS:
        return (before + space + _SINGULARS[last],)
    irregular = entry(f"{last}=n")
    regular = [last.removesuffix(old) + new for old, new in _PLURALS if last.endswith(old)]
    bases = *(irregular.close if irregular else ()), *regular
    return tuple(before + space + base for base in bases)


@lru_cache(maxsize=50_000)
def noun_form(word: str) -> tuple[str, bool] | None:
    """The singular of a noun and whether it was plural, or None if it is no noun."""
    if word not in words.KINDS and word not in _NO_PLURALS:
        for base in singulars(word):
            if len(base) > 1 and ("n" in classes(base) or base in words.SYNONYMS):
                return base, base != word
    return (word, False) if "n" in classes(word) or word in words.SYNONYMS else None


def singular(word: str) -> str:
    """The word itself if it is no noun."""
    return (noun_form(word) or (word,))[0]


def is_plural(word: str) -> bool:
    """Whether it can name several things, as "dogs" and "sheep" can."""
    form = noun_form(word)
    return form is not None and (form[1] or form[0] in words.SAME_IN_PLURAL)


def verb_form(word: str) -> tuple[str, str] | None:
    """The base of a verb and its ending (ing, ed, s or nothing), or None if it is no verb."""
    if word.endswith("eed") and "v" in classes(word):  # "Feed" is not the past of "fee".
        return word, ""
    irregular = entry(f"{word}=v")
    if irregular and not kind(word):
        return irregular.close[0], "ing" if word.endswith("ing") else "ed"
    if word in _PARTICIPLES.values():  # Not from "singe" or "swinge".
        return next(base for base in _PARTICIPLES if _PARTICIPLES[base] == word), "ing"
    for ending, rules in _VERB_ENDINGS.items():
        for old, new in rules:
            base = word.removesuffix(old) + new
            if (
                word.endswith(old)
                and (len(base) > 2 or base in ("do", "go"))
                and "v" in classes(base)
            ):
                return base, ending
    if word.endswith(words.SPORTS):
        return word.removesuffix("ing"), "ing"
    if word.endswith(_NEW_SPORTS):
        return word[:-1], "s"
    return (word, "") if "v" in classes(word) else None


def participle(word: str) -> str:
    """One name for an action in the present: "runs", "run" and "running" give "running"."""
    base, ending = verb_form(word) or (word, "ing")
    return word if ending in ("ing", "ed") else present_participle(base)


def passive(action: str) -> str:
    """An action as seen from its object: "looking at" gives "looked at by"."""
    verb, *particles = action.split()
    base = (verb_form(verb) or (verb,))[0]
    return " ".join([_past_participle(base), *particles, "by"])


def active(action: str) -> str:
    """The reverse of `passive`: "looked at by" gives "looking at"."""
    verb, *particles, _ = action.split()
    irregular = (base for base, past in _PAST_PARTICIPLES.items() if past == verb)
    base = next(irregular, (verb_form(verb) or (verb,))[0])
    return " ".join([present_participle(base), *particles])


def _past_participle(base: str) -> str:
    if base in _PAST_PARTICIPLES:
        return _PAST_PARTICIPLES[base]
    if base.endswith("y") and base[-2:-1] not in "aeiou":
        return base[:-1] + "ied"
    return present_participle(base).removesuffix("ing") + "ed"


def present_participle(base: str) -> str:
    if base in _PARTICIPLES:
        return _PARTICIPLES[base]
    if entry(f"{base}{base[-1]}ing=v"):
        return f"{base}{base[-1]}ing"
    return (base[:-1] if base.endswith("e") and not base.endswith("ee") else base) + "ing"
