"""Which attributes the captions support, and how they bear on one another."""

from collections import Counter, defaultdict

from veriground.language import lexicon, words
from veriground.language.words import PERSON_WORDS
from veriground.training.data.labels import Labels

IMPLIES = {
    "man": {"male", "adult"},
    "woman": {"female", "adult"},
    "boy": {"male"},
    "girl": {"female"},
    "baby": {"child"},
}
EXCLUDES = {
    "man": {"woman", "boy", "girl", "child", "baby", "female"},
    "woman": {"man", "boy", "girl", "child", "baby", "male"},
    "boy": {"man", "woman", "girl", "adult", "female"},
    "girl": {"man", "woman", "boy", "adult", "male"},
    "child": {"man", "woman", "adult"},
    "baby": {"man", "woman", "adult", "teenager"},
    "adult": {"boy", "girl", "child", "baby"},
    "male": {"woman", "girl", "female"},
    "female": {"man", "boy", "male"},
}
RIVALS = (
    {"sitting", "standing", "lying", "running", "jumping", "swimming", "climbing", "kneeling"},
    {"sitting", "lying", "walking", "jumping", "swimming", "sleeping"},
    {"blond", "dark-haired", "red-haired", "gray-haired", "bald"},
    {"long-haired", "short-haired", "bald"},
    {"young", "old"},
    {"little", "old"},
    {"large", "small"},
    {"striped", "plaid", "floral", "camouflage"},
    {"wooden", "metal", "plastic", "stone", "brick", "concrete"},
)
_NOT_VISUAL = frozenset(
    "beautiful pretty cute attractive ugly happy sad nice funny fancy professional same different "
    "dressed going getting doing making taking trying attempting using having being preparing "
    "appearing wearing holding carrying riding looking watching enjoying showing putting "
    "about more first second third ready full next lone".split()
)


def implied(said: set[str]) -> set[str]:
    return said.union(*(IMPLIES.get(word, ()) for word in said))


def mine_attributes(photos: list[Labels], least: int = 20) -> dict[str, list[str]]:
    """Adjectives, actions and materials that captions use often, to the kinds they describe."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for labels in photos:
        for subject in labels.subjects:
            for word in subject.attributes:
                counts[word][subject.kind] += bool(subject.kind)
    found = {word: ["person"] for word in sorted(PERSON_WORDS)}
    listed = set().union(*RIVALS)
    for word, kinds in sorted(counts.items()):
        acts = word.endswith("ing") and lexicon.verb_form(word)
        describes = word in listed or "-" in word or "a" in lexicon.classes(word)[:2] or acts
        barred = word in _NOT_VISUAL or word in words.SENSITIVE or word in found
        if describes and not barred and kinds.total() >= least // (1 + (word in listed)):
            usual = max(kinds.total() / 20, 5)
            found[word] = sorted(kind for kind, count in kinds.items() if kind and count >= usual)
    return {word: kinds for word, kinds in found.items() if kinds}
