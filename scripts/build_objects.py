"""Derive src/veriground/assets/objects.json, the audit's object vocabulary, from WordNet 3.0.

usage: python scripts/build_objects.py [WORDNET_FOLDER]    (Debian: apt-get install wordnet-base)

Each COCO category gets the other names of its sense. A name counts as common if that is its own
usual sense, and it is a whole word of BERT's vocabulary or was met in WordNet's tagged texts.
"""

import json

from build_lexicon import NOUNS, SENSES, TARGET, USES, usual_sense
from tokenizers import Tokenizer

from veriground.core.coco import COCO_CLASSES
from veriground.language.words import PEOPLE, SYNONYMS
from veriground.runtime import hub, manifest

IN_WORDNET = {"tv": "tv_set", "cell phone": "cellphone", "toilet": "commode", "skis": "ski"}
MISLEADING = {"bike", "glove", "hand blower", "lounge", "mortal", "pot", "ski", "soul", "stool"}
MISLEADING |= {"somebody", "someone", "volume"}
"""Names that would be read in another sense, or that take no article."""


def synonyms(category: str, whole_words: set[str]) -> list[str]:
    lemma = IN_WORDNET.get(category, category.replace(" ", "_"))
    sense = usual_sense(lemma) if lemma in NOUNS else None
    names = [
        name.replace("_", " ")
        for name in map(str.lower, SENSES[sense].words if sense else ())
        if usual_sense(name) == sense and (name in whole_words or USES[name, "n"])
    ]
    names += [name for name, meant in SYNONYMS.items() if meant == category and name in NOUNS]
    if category == "person":  # What captions call people, which WordNet files one level down.
        names += [name for name in PEOPLE if PEOPLE[name] in ("man", "woman", "boy", "girl")]
        names = [name for name in names if name in whole_words] + ["child"]
    return [name for name in dict.fromkeys(names) if name not in {*COCO_CLASSES, *MISLEADING}]


def main() -> None:
    whole_words = set(
        hub.read(manifest.MINILM, ("tokenizer.json",), Tokenizer.from_file).get_vocab()
    )
    table = {category: synonyms(category, whole_words) for category in COCO_CLASSES}
    TARGET.with_name("objects.json").write_text(json.dumps(table) + "\n")
    print(f"{len(table) + sum(map(len, table.values()))} names")


if __name__ == "__main__":
    main()
