"""Derive src/veriground/assets/lexicon.tsv.gz from WordNet 3.0.

usage: python scripts/build_lexicon.py [WORDNET_FOLDER]    (Debian: apt-get install wordnet-base)

A row is: word, parts of speech (commonest first), kind of thing, close words (nearest first).
An irregular form is listed as `form=n` or `form=v`, with its base in the last column.
Rows are sorted, so that a word is found by bisection without parsing the rest.
"""

import gzip
import re
import sys
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cache
from pathlib import Path

FOLDER = Path(sys.argv[1] if len(sys.argv) > 1 else "/usr/share/wordnet")
TARGET = Path(__file__).parent.parent / "src/veriground/assets/lexicon.tsv.gz"
PLAIN = re.compile(r"[a-z]+([ -][a-z]+)?")
KIND_OF_FILE = {5: "animal", 6: "thing", 8: "body", 13: "thing", 17: "place", 18: "person"}
KIND_OF_FILE |= {20: "thing", 27: "thing"}
AGENT = ("er", "or", "ist", "man")
KIND_OF_ANCESTOR = {
    "sensitive": "inhabitant religious_person person_of_color sick_person unfortunate "
    "spiritual_leader White Black homosexual native national adherent criminal",
    "clothing": "clothing footwear jewelry spectacles",
    "place": "way building tract room area facility geographical_area",
}


@dataclass
class Sense:
    file: int
    words: list[str]
    parents: list[str]
    proper: bool


def rows(name: str) -> list[list[str]]:
    lines = (FOLDER / name).read_text().splitlines()
    return [line.split("|")[0].split() for line in lines if not line.startswith(" ")]


def read_senses() -> dict[str, Sense]:
    senses = {}
    for row in rows("data.noun"):
        words = row[4 : 4 + 2 * int(row[3], 16) : 2]
        parents = [row[index + 1] for index, mark in enumerate(row) if mark == "@"]
        senses[row[0]] = Sense(int(row[1]), words, parents, "@i" in row)
    return senses


SENSES = read_senses()
NOUNS = {row[0]: row[-int(row[2]) :] for row in rows("index.noun")}
USES: Counter[tuple[str, str]] = Counter()
for key, _, count in rows("cntlist.rev"):
    lemma, _, code = key.partition("%")
    USES[lemma, " nvara"[int(code[0])]] += int(count)


@cache
def usual_sense(noun: str) -> str | None:
    """The likeliest sense of a noun in a description of a picture."""

    def likelihood(entry: tuple[int, str]) -> float:
        number, sense = entry[0], SENSES[entry[1]]
        nickname = sense.file == 18 and not noun.endswith(AGENT)
        weight = 0.45 if nickname or sense.file == 8 else 1 if sense.file in KIND_OF_FILE else 0.22
        return weight / number

    common = [entry for entry in enumerate(NOUNS[noun], 1) if not SENSES[entry[1]].proper]
    return max(common, key=likelihood)[1] if common else None


def lineage(sense: str) -> list[list[str]]:
    """The sense, its parents, their parents and so on."""
    levels = [[sense]]
    while parents := [parent for child in levels[-1] for parent in SENSES[child].parents]:
        levels.append(parents)
    return levels


def kind_of(noun: str, sense: str) -> str:
    own = SENSES[sense]
    if own.file == 18 and noun not in own.words:  # Capitalised: a nation, people or faith.
        return "sensitive"
    if own.file == 18 and NOUNS[noun][0] != sense and not noun.endswith(AGENT):
        return ""  # A figure of speech: a "type", a "brain".
    ancestors = {SENSES[each].words[0] for level in lineage(sense) for each in level}
    for kind, names in KIND_OF_ANCESTOR.items():
        if ancestors & set(names.split()) and (kind == "sensitive") == (own.file == 18):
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


def main() -> None:
    parts = defaultdict(list)
    for letter, name in zip("navr", ("noun", "adj", "verb", "adv"), strict=True):
        for row in rows(f"index.{name}"):
            if letter != "n" or usual_sense(row[0]):
                parts[row[0]].append(letter)
    table = []
    for word, letters in sorted(parts.items()):
        sense = usual_sense(word) if "n" in letters else None
        kind = kind_of(word, sense) if sense else ""
        text = word.replace("_", " ")
        latin = sense is not None and " " in text and word not in SENSES[sense].words
        if PLAIN.fullmatch(text) and (kind or text.isalpha()) and not latin:
            letters.sort(key=lambda letter: -USES[word, letter])
            close = close_words(word, sense) if sense and kind not in ("", "sensitive") else []
            table.append([text, "".join(letters), kind, ",".join(close)])
    for letter, name in (("n", "noun"), ("v", "verb")):
        table += [[f"{r[0]}={letter}", "", "", r[1]] for r in rows(f"{name}.exc") if r[0].isalpha()]
    text = "\n".join(sorted("\t".join(row) for row in table))
    TARGET.write_bytes(gzip.compress(text.encode(), mtime=0))
    print(f"{TARGET}: {len(table)} rows")


if __name__ == "__main__":
    main()
