"""The sentence that goes with each verdict."""

from veriground.core.maths import sigmoid
from veriground.grounding.blame import Word
from veriground.grounding.plan import Plan
from veriground.language import words
from veriground.language.query import Term, Thing

_PLACES = {"left": "on the left", "right": "on the right", "middle": "in the middle"}
_PLACES |= {"top": "at the top", "bottom": "at the bottom", "front": "in front", "back": "behind"}
_UNCOUNTED = {*words.PAIRS, *"grass water snow sand hair clothes food sky dirt".split()}


def _a(noun: str) -> str:
    return noun if noun in _UNCOUNTED else f"{'an' if noun[0] in 'aeiou' else 'a'} {noun}"


def _is(thing: Thing) -> str:
    return "are" if thing.noun.word in words.PAIRS else "is"


def _quoted(terms: tuple[Term, ...]) -> str:
    return ", ".join(dict.fromkeys(f'"{term.text}"' for term in terms))


def found(plan: Plan, count: int) -> str:
    if plan.head.noun.negated:
        return "There is none."
    return "Every checked word holds." if count == 1 else f"Every checked word holds for {count}."


def in_band(score: float) -> str:
    return f"The score, {score:.2f}, lies in the band that was set as unsure."


def unknown(plan: Plan, monochrome: bool) -> str:
    noun = plan.head.noun
    if noun not in plan.unknown:
        return "The phrase names nothing that can be checked." + caveats(plan, monochrome)
    return (
        f'"{noun.text}" is not a word that this model knows. To teach it, put some photos of it in '
        f'a folder "photos/{noun.word}" and run: veriground train photos --out my-model'
    )


def caveats(plan: Plan, monochrome: bool) -> str:
    text = "".join(
        f' "{plan.phrase[start:end]}" was read as "{word}".'
        for (start, end), word in plan.stand_ins.items()
    )
    if plan.unchecked:
        text += f" Not checked: {_quoted(plan.unchecked)}."
    if monochrome and any(term.word in words.SHADES for term in plan.unchecked):
        text += " The picture has no colour."
    return text


def absent(plan: Plan, word: Word) -> str:
    """Why the phrase is false, given the word that is blamed."""
    term, claim, head, seen = word.term, word.claim, plan.head, word.seen_instead()
    thing, link = word.weakest.owner.thing, claim.link or word.weakest.via
    noun, there = thing.noun.word, f"There {_is(head)} {_a(head.noun.word)}"
    if head.noun.negated:
        return f"{there}."
    if claim.kind == "noun" and claim.role == "entity":
        return f"There {_is(head)} no {noun}."
    if claim.from_noun:
        looks = f"look more like {_a(seen)} than" if seen else "do not look like"
        return f"There is a person, but they {looks} {_a(term.word)}."
    many = _is(thing) == "are" or (thing is head and head.kind == "person")
    subject = f"the {noun}" if thing is not head else "they" if many else "it"
    be, look = ("are", "look") if many else ("is", "looks")
    if claim.link and claim.link.relation.negated:
        denied = _a(term.word) if term is claim.link.thing.noun else term.text
        return f"{there}, but {subject} {be} {_having(claim.link.relation)} {denied}."
    if claim.denied:
        return f"{there}, but {subject} {look} {term.text}."
    if link and (claim.kind == "noun" or (claim.link and term is not link.relation)):
        wanted = link.thing.noun.word
        if claim.kind == "noun" and link.relation.word not in words.POSSESSION:
            return f"{there}, but no {wanted}."
        return f"{there}, but not {_having(link.relation)} {_a(wanted)}."
    if claim.link:
        return f"{there}, but {subject} {be} not {term.word} the {claim.link.thing.noun.word}."
    if claim.kind == "number":
        return _too_few(word, thing is head)
    if claim.kind == "position":
        return f"{there}, but {subject} {be} not {_PLACES.get(term.word, f'the {term.word}')}."
    if seen:
        return f"{there}, but {subject} {look} {seen}, not {term.text}."
    return f"{there}, but {subject} {'do' if many else 'does'} not look {term.text}."


def _too_few(word: Word, of_head: bool) -> str:
    counted, candidates = word.weakest.owner.counted, word.weakest.owner.candidates
    count = int((sigmoid(counted[candidates.instances(counted)]) >= 0.5).sum()) * of_head
    fewer = f"only {count}, not" if 0 < count < int(word.term.word) else "fewer than"
    return (
        f"There {'is' if fewer.startswith('only 1,') else 'are'} {fewer} {word.term.text.lower()}."
    )


def _having(relation: Term) -> str:
    return "with" if relation.word in ("having", "and", "around", "of") else relation.word
