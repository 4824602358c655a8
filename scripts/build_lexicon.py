"""Derive the parser's two tables in src/veriground/assets from WordNet 3.0 and SCOWL.

usage: python scripts/build_lexicon.py [WORDNET_FOLDER [SCOWL_FOLDER]]
       (Debian: apt-get install wordnet-base scowl)

A row of lexicon.tsv.gz is: word, parts of speech (commonest first), kind of thing, close words
(nearest first), sorts (see `lexicon.Entry`). An irregular form is listed as `form=n` or `form=v`,
with its base among the close words.
A row of lexicon-spelling.tsv.gz is a word and its standing (see `lexicon.standing`).
Rows are sorted, so that a word is found by bisection without parsing the rest.
"""

import gzip
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from veriground.core.files import ASSETS
from veriground.language import lexicon

FOLDER = Path(sys.argv[1] if len(sys.argv) > 1 else "/usr/share/wordnet")
SCOWL = Path(sys.argv[2] if len(sys.argv) > 2 else "/usr/share/dict/scowl")
PLAIN = re.compile(r"[a-z]+([ -][a-z]+)?")
HEADWORD = re.compile(r"[a-z]+([ -][a-z]+){0,2}")
KIND_OF_FILE = {5: "animal", 6: "thing", 8: "body", 13: "thing", 17: "place", 18: "person"}
KIND_OF_FILE |= {20: "thing", 27: "thing"}
AGENT = ("er", "or", "ist", "man")
KIND_OF_ANCESTOR = {
    "sensitive": "inhabitant religious_person person_of_color sick_person unfortunate "
    "spiritual_leader White Black homosexual native national adherent criminal",
    "clothing": "clothing footwear jewelry spectacles",
    "place": "way building tract room area facility geographical_area",
}

# WordNet's lexicographer files, by number.
ARTIFACT_FILE, FOOD_FILE, GROUP_FILE, PERSON_FILE = 6, 13, 14, 18
EVENT_FILES = (4, 11, 19, 22, 28)  # act, event, phenomenon, process, time
QUALITY_FILES = (7, 9, 12, 16, 21, 23, 24, 26)  # attribute, cognition, feeling, state and the like
PHYSICAL_FILES = (29, 33, 34, 35, 36, 38)  # body, competition, consumption, contact, making, motion

# Senses are named by their first word, and adjectives by the head of their cluster.
ROLES = (
    "athlete player contestant performer musician serviceman lawman fireman cook craftsman laborer "
    "workman skilled_worker health_professional rider pedestrian swimmer operator photographer "
    "painter sculptor seller waiter dining-room_attendant cleaner farmer gardener official_referee "
    "referee umpire coach watchman lifeguard cheerleader hunter diver skater child juvenile oldster"
)
NO_ROLES = (
    KIND_OF_ANCESTOR["sensitive"] + " bad_person wrongdoer unwelcome_person unpleasant_person "
    "migrant foreigner slave politician advocate simpleton relative religious mercenary "
    "stripper irregular official agent killer loser orphan waif programmer veteran"
)
PEOPLES = "people social_group race"
PLAIN_GROUPS = "musical_organization team military_unit crowd audience procession police"
PRIVATE = (
    "ill_health disorder disability pathological_state mental_illness psychological_state "
    "physiological_state religion belief political_orientation sexual_activity sexuality "
    "sexual_orientation financial_condition trait morality nationality ethnicity crime "
    "religious_ceremony worship intelligence stupidity"
)
SHOWN = (
    "sport game athletic_game outdoor_game contest dancing exercise facial_expression gesture "
    "hairdo posture music stunt locomotion"
)
PERSON_LOOKS = (
    "wet dry dirty:1 clothed unclothed shod unshod hairy hairless tall short:3 large small young "
    "old:1 erect unerect asleep awake happy unhappy joyful cheerful angry surprised afraid tired "
    "gloved hatted hatless shaven unshaven curly patterned groomed sleeved sleeveless seated "
    "standing moving:1 visible indistinct masked belted"
)
OBJECT_LOOKS = (
    "long:2 short:2 wide narrow thick thin round square angular straight:2 crooked curved coiled "
    "open shut closed full empty broken unbroken damaged rough smooth clean bright dull light:2 "
    "dark colorful colorless clear:4 opaque new worn ripe cooked raw frozen rusty soft hard:3 "
    "sharp tidy untidy painted adorned horizontal vertical inclined"
)
NO_LOOKS = (
    "cheery doddering midget chunky stocky gangling lanky careworn miserable plastered girlish "
    "boyish epic heroic venerable nappy"
)
"""Satellites of those heads that speak of health, build or character."""
HIDDEN_ACTIONS = (
    "kill suffer sicken copulate sleep_together steal rape abuse mistreat infect injure worship "
    "excrete conceive give_birth hurt torture disable mutilate treat immigrate migrate flee "
    "drug booze masturbate stimulate limp attack menstruate kidnap seduce amputate circumcise "
    "recuperate commandeer vandalize medicate overeat destroy mislead caress grope"
)
COMMON_LEVEL, VISIBLE_LEVEL, RARE_LEVEL = 35, 50, 70
"""SCOWL's sizes: of words that a typo may be read as, the same for things, and of real words."""


@dataclass
class Sense:
    file: int
    words: list[str]
    parents: list[str]
    """Hypernyms or, for a satellite adjective, the head of its cluster."""
    proper: bool
    marked: bool
    """It belongs to a domain of usage, such as slang or slurs."""


def rows(name: str) -> list[list[str]]:
    lines = (FOLDER / name).read_text().splitlines()
    return [line.split("|")[0].split() for line in lines if not line.startswith(" ")]


def read_senses(part: str) -> dict[str, Sense]:
    senses = {}
    for row in rows(f"data.{part}"):
        words = [word.split("(")[0] for word in row[4 : 4 + 2 * int(row[3], 16) : 2]]
        upward = "&" if row[2] == "s" else "@"
        parents = [row[index + 1] for index, mark in enumerate(row) if mark == upward]
        senses[row[0]] = Sense(int(row[1]), words, parents, "@i" in row, ";u" in row)
    return senses


def read_index(part: str) -> dict[str, list[str]]:
    """Each word to its senses, commonest first."""
    return {row[0]: row[-int(row[2]) :] for row in rows(f"index.{part}")}


SENSES, VERB_SENSES, ADJECTIVE_SENSES = map(read_senses, ("noun", "verb", "adj"))
NOUNS, VERBS, ADJECTIVES = map(read_index, ("noun", "verb", "adj"))
USES: Counter[tuple[str, str]] = Counter()
for key, _, count in rows("cntlist.rev"):
    lemma, _, code = key.partition("%")
    USES[lemma, " nvara"[int(code[0])]] += int(count)


@cache
def usual_sense(noun: str) -> str | None:
    """The likeliest sense of a noun in a description of a picture."""

    def likelihood(entry: tuple[int, str]) -> float:
        number, sense = entry[0], SENSES[entry[1]]
        nickname = sense.file == PERSON_FILE and not noun.endswith(AGENT)
        weight = 0.45 if nickname or sense.file == 8 else 1 if sense.file in KIND_OF_FILE else 0.22
        return weight / number

    common = [entry for entry in enumerate(NOUNS[noun], 1) if not SENSES[entry[1]].proper]
    return max(common, key=likelihood)[1] if common else None


def tool_sense(noun: str, sense: str) -> str | None:
    """Of "calculator" and "printer", the thing is likelier to be meant than the person."""
    if SENSES[sense].file != PERSON_FILE or kind_of(noun, sense) == "sensitive":
        return None
    role = "role" in noun_sorts(noun, sense, kind_of(noun, sense))
    if role and not noun.endswith("er"):
        return None
    senses = NOUNS[noun][: 2 if role else 4]
    things = (each for each in senses if SENSES[each].file in (ARTIFACT_FILE, FOOD_FILE))
    return next((each for each in things if noun in SENSES[each].words), None)


def lineage(sense: str, senses: dict[str, Sense] = SENSES) -> list[list[str]]:
    """The sense, its parents, their parents and so on."""
    levels = [[sense]]
    while parents := [parent for child in levels[-1] for parent in senses[child].parents]:
        if set(parents) <= {each for level in levels for each in level}:
            break  # WordNet's verbs have a cycle.
        levels.append(parents)
    return levels


def kind_of(noun: str, sense: str) -> str:
    own = SENSES[sense]
    if own.file == PERSON_FILE and noun not in own.words:  # Capitalised: a nation, people or faith.
        return "sensitive"
    if own.file == PERSON_FILE and NOUNS[noun][0] != sense and not noun.endswith(AGENT):
        return ""  # A figure of speech: a "type", a "brain".
    ancestors = {SENSES[each].words[0] for level in lineage(sense) for each in level}
    for kind, names in KIND_OF_ANCESTOR.items():
        if ancestors & set(names.split()) and (kind == "sensitive") == (own.file == PERSON_FILE):
            return kind if own.file in (6, 15, 18) else KIND_OF_FILE.get(own.file, "")
    return KIND_OF_FILE.get(own.file, "")


def close_words(noun: str, sense: str) -> list[str]:
    """Synonyms and near ancestors, each taken only in its own usual sense."""
    last = noun.split("_")[-1]
    close = []
    for depth, level in enumerate(lineage(sense)[:5]):
        for each in level:
            for word in map(str.lower, SENSES[each].words):
                near = depth <= (4 if SENSES[sense].file == 5 else 2)
                if word == last or (
                    near and word in SENSES[each].words and usual_sense(word) == each
                ):
                    close.append(word.replace("_", " "))
    own = noun.replace("_", " ")
    return [word for word in dict.fromkeys(close) if word != own and PLAIN.fullmatch(word)][:8]


def descends(sense: str, names: str, senses: dict[str, Sense] = SENSES) -> bool:
    ancestors = {senses[each].words[0] for level in lineage(sense, senses) for each in level}
    return not ancestors.isdisjoint(names.split())


def noun_sorts(noun: str, sense: str, kind: str) -> list[str]:
    own, first = SENSES[sense], SENSES[NOUNS[noun][0]]
    if kind in ("person", "sensitive") or (not kind and first.file == PERSON_FILE):
        personal = [each for each in NOUNS[noun][:2] if SENSES[each].file == PERSON_FILE]
        barred = own.marked or any(descends(each, NO_ROLES) for each in personal[:1])
        shows = kind == "person" and descends(sense, ROLES) and not barred
        return ["role" if shows else "people"]
    if kind:
        return ["private"] * descends(sense, "microorganism")
    sorts = ["event"] * (own.file in EVENT_FILES) + ["quality"] * (own.file in QUALITY_FILES)
    if descends(sense, PRIVATE):
        return [*sorts, "private"]
    if own is first and own.file == GROUP_FILE and descends(sense, PEOPLES):
        return ["role" if descends(sense, PLAIN_GROUPS) else "group"]
    return sorts + ["shown"] * any(descends(each, SHOWN) for each in NOUNS[noun][:2])


@cache
def clusters(seeds: str) -> set[str]:
    """The head senses of these adjectives; "short:3" is the third sense of "short"."""
    named = [seed.partition(":") for seed in seeds.split()]
    senses = [ADJECTIVES[word][int(number or 1) - 1] for word, _, number in named]
    return {sense for sense in senses if not ADJECTIVE_SENSES[sense].parents} | set(senses)


def adjective_sorts(word: str) -> list[str]:
    sense = ADJECTIVES[word][0]
    own = ADJECTIVE_SENSES[sense]
    if word not in own.words:  # Capitalised: of a nation, a people or a faith.
        return ["proper"]
    if own.words[0] in NO_LOOKS.split() or word in NO_LOOKS.split():
        return []
    if own.marked:
        return []
    # A word of many senses, such as "sleazy", may be thin in one and disreputable in the next.
    literal = {sense, *own.parents} if len(ADJECTIVES[word]) <= 2 else {sense}
    look = bool(clusters(PERSON_LOOKS) & {sense, *own.parents})
    return ["look"] * look + ["shape"] * bool(clusters(OBJECT_LOOKS) & literal)


def verb_sorts(word: str) -> list[str]:
    sense = VERBS[word][0]
    own = VERB_SENSES[sense]
    hidden = own.marked or descends(sense, HIDDEN_ACTIONS, VERB_SENSES)
    return ["action"] * (own.file in PHYSICAL_FILES and not hidden)


def scowl(category: str) -> dict[str, int]:
    """Each word of a category of SCOWL, in lower case, to the smallest list that has it."""
    levels: dict[str, int] = {}
    for dialect in ("english", "american", "british"):
        for path in SCOWL.glob(f"{dialect}-{category}.*"):
            level = int(path.suffix[1:])
            for word in path.read_text().lower().split() if level <= RARE_LEVEL else ():
                if word.isascii() and word.isalpha():
                    levels[word] = min(level, levels.get(word, level))
    return levels


def lexicon_rows(english: set[str]) -> Iterable[list[str]]:
    parts = defaultdict(list)
    for letter, name in zip("navr", ("noun", "adj", "verb", "adv"), strict=True):
        for row in rows(f"index.{name}"):
            if letter != "n" or usual_sense(row[0]):
                parts[row[0]].append(letter)
    for word, letters in sorted(parts.items()):
        sense = usual_sense(word) if "n" in letters else None
        sense = sense and (tool_sense(word, sense) or sense)
        kind = kind_of(word, sense) if sense else ""
        text = word.replace("_", " ")
        # Of capitalised compounds, "Great Dane" is kept and "Canis familiaris" is not.
        latin = sense is not None and " " in text and word not in SENSES[sense].words
        latin = latin and not english.issuperset(text.split())
        sorts = noun_sorts(word, sense, kind) if sense else []
        sorts += adjective_sorts(word) if "a" in letters else []
        sorts += verb_sorts(word) if "v" in letters and text.isalpha() else []
        wanted = kind or text.isalpha() or {"shown", "look"} & set(sorts)
        if HEADWORD.fullmatch(text) and wanted and not latin:
            letters.sort(key=lambda letter: -USES[word, letter])
            close = close_words(word, sense) if sense and kind not in ("", "sensitive") else []
            yield [text, "".join(letters), kind, ",".join(close), ",".join(sorts)]
    for letter, name in (("n", "noun"), ("v", "verb")):
        irregular = [row for row in rows(f"{name}.exc") if row[0].isalpha()]
        yield from ([f"{row[0]}={letter}", "", "", row[1], ""] for row in irregular)


def forenames() -> set[str]:
    """Words that open the names of several people: "Bill", but not the "Red" of "Red Cloud"."""
    people = [sense for sense in SENSES.values() if sense.proper and sense.file == PERSON_FILE]
    openers = Counter(
        opener
        for sense in people
        for opener in {name.split("_")[0].lower() for name in sense.words if "_" in name}
    )
    return {word for word, count in openers.items() if count > 1 and word not in ADJECTIVES}


def spelling_rows(ordinary: dict[str, int], names: set[str]) -> Iterable[list[str]]:
    """Call this once the lexicon is written: a word that it explains needs no row."""
    standings = dict.fromkeys(names, "name")
    for sense in SENSES.values():
        for name in sense.words if sense.proper and sense.file == PERSON_FILE else ():
            standings |= dict.fromkeys(name.lower().split("_"), "person")
    standings |= {f"{name}=forename": "person" for name in forenames() & names}
    for noun, senses in NOUNS.items():
        if SENSES[senses[0]].proper and SENSES[senses[0]].file != PERSON_FILE:
            standings[noun.replace("_", " ")] = "landmark"
    for word, level in ordinary.items():
        form = lexicon.noun_form(word)
        visible = form is not None and lexicon.kind(form[0]) not in ("", "sensitive")
        if level <= (VISIBLE_LEVEL if visible else COMMON_LEVEL):
            standings[word] = str(level)
        elif not (form or lexicon.classes(word) or lexicon.verb_form(word)):
            standings.setdefault(word, "rare")
    return (list(row) for row in standings.items() if HEADWORD.fullmatch(row[0].split("=")[0]))


def write(name: str, table: Iterable[list[str]]) -> None:
    lines = sorted("\t".join(row) for row in table)
    (ASSETS / name).write_bytes(gzip.compress("\n".join(lines).encode(), mtime=0))
    print(f"{ASSETS / name}: {len(lines)} rows")


def main() -> None:
    ordinary, names = scowl("words"), {*scowl("upper"), *scowl("proper-names")}
    write("lexicon.tsv.gz", lexicon_rows(names | set(ordinary)))
    write("lexicon-spelling.tsv.gz", spelling_rows(ordinary, names))


if __name__ == "__main__":
    main()
