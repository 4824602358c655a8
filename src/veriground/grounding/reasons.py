"""The sentence that goes with each verdict."""

from collections.abc import Sequence
from dataclasses import replace
from math import isclose

from veriground.core.result import Evidence
from veriground.grounding import wording
from veriground.grounding.blame import Word
from veriground.grounding.linking import is_another
from veriground.grounding.plan import Plan
from veriground.grounding.wording import joined, quoted, there_is
from veriground.language import lexicon, words
from veriground.language.claims import SHARED_LINKS, is_one_each
from veriground.language.inflection import article, plural
from veriground.language.query import GENERIC_NOUN, WRITING_NOUN, Link, Thing
from veriground.scorers.number import instance_logits
from veriground.scorers.writing import BESIDE_LEGIBLE, ILLEGIBLE

_COMPARED_COUNTS = {
    "outnumbering": "more {} than {}",
    "as numerous as": "just as many {} as {}",
    "outnumbered by": "fewer {} than {}",
}


def found(plan: Plan, count: int, evidence: Sequence[Evidence] = ()) -> str:
    head = plan.head
    if head.noun.negated and not head.every:
        return f"{there_is(head.noun.word)} no {wording.description(head)}."
    holds = "Every checked word holds."
    read = [f'"{item.seen}"' for item in evidence if item.holds and item.seen]
    if false := [f'"{item.words}"' for item in evidence if not item.holds]:
        holds = f"The phrase holds, though not for {joined(false, 'or')}."
    if read:
        holds += f" The writing reads {joined(read, 'and')}."
    named = (item.read_as for item in evidence if item.span == head.noun.span)
    if head.noun.word == GENERIC_NOUN and (name := next(named, None)):
        holds += f" {'It' if count == 1 else 'The first'} looks most like {article(name)}."
    if count == 1 or (head.is_several and not head.plural):  # A crowd's matches are its parts.
        return holds
    noun = "match" if head.alternative else head.noun.word
    return f"Found {wording.counted(count, noun)}. {holds}"


def which_side(thing: Thing, count: int) -> str:
    """To follow `found`, for "a dog or a cat"."""
    return f" {'It' if count == 1 else 'The first'} is the {thing.noun.word}."


def found_each(plan: Plan, counts: Sequence[int]) -> str:
    """For a bare list, whose matches stand in this order."""
    nouns = (thing.noun.word for thing in (plan.head, *plan.listed))
    return f"Found {joined(map(wording.counted, counts, nouns), 'and')}."


def in_band(score: float) -> str:
    return f"The score, {score:.2f}, lies in the band that was set as unsure."


def undecided(fault: str) -> str:
    """`fault` is what is false of the checked words."""
    return f"{fault} The answer depends on words that could not be checked."


def is_illegible(faults: Sequence[tuple[Plan, list[Word]]]) -> bool:
    """Whether nothing speaks against the phrase but writing that could not be made out."""
    blamed = [word for _, words in faults for word in words]
    return bool(blamed) and all(map(_is_illegible, blamed))


def _is_illegible(word: Word) -> bool:
    unread = word.claim.kind == "writing" and not word.of_denied
    return unread and isclose(abs(word.weakest.raw), -ILLEGIBLE, rel_tol=1e-6)


def unknown(plan: Plan, monochrome: bool) -> str:
    noun = plan.head.noun
    if plan.foreign:
        advice = f" {plan.advice}" if plan.advice else ""
        return f"The phrase does not seem to be English, and could not be judged.{advice}"
    if noun not in plan.unknown:
        return "The phrase names nothing that can be checked." + caveats(plan, monochrome)
    if plan.advice:
        return f'"{noun.text}" could not be checked. {plan.advice}'
    return (
        f'"{noun.text}" is not a word that this model knows. To teach it, put some photos of it in '
        f'a folder "photos/{noun.word}" and run: veriground train photos --out my-model'
    )


def caveats(plan: Plan, monochrome: bool) -> str:
    text = "".join(
        f' "{plan.phrase[start:end]}" was read as "{word}".'
        for (start, end), word in sorted({**plan.corrections, **plan.stand_ins}.items())
    )
    if plan.foreign:
        text += " The phrase does not seem to be English, so it was judged whole."
    if unchecked := [term for term in plan.unchecked if term not in plan.withheld]:
        text += f" Not checked: {quoted(unchecked)}."
    if monochrome and any(term.word in words.SHADES for term in unchecked):
        text += " The picture has no colour."
    if plan.advice:
        text += f" {plan.advice}"
    if plan.withheld:
        text += f" Not checked: {quoted(plan.withheld)}. Such things are never judged of a person."
    return text


def absent(faults: Sequence[tuple[Plan, list[Word]]], statements: int) -> str:
    """Why the phrase is false, given the blamed words of each of its false statements."""
    plan, blamed = faults[0]
    if not plan.listed:
        return " ".join(dict.fromkeys(_fault(plan, alike) for alike in _grouped(blamed)))
    if all(_is_missing(blamed[0]) for _, blamed in faults):
        text = _fault(plan, [blamed[0] for _, blamed in faults])
    else:
        text = " ".join(_fault(plan, blamed[:1]) for plan, blamed in faults)
    return text + " Ask for the rest separately to get their boxes." * (len(faults) < statements)


def _is_missing(word: Word) -> bool:
    claim = word.claim
    return claim.kind == "noun" and claim.role == "entity" and not claim.is_identity


def _noun(word: Word) -> str:
    """What is missing. In "a blonde", the word that is blamed for it only describes a person."""
    return word.term.word if word.claim.term.text else word.claim.word


def _nouns(blamed: list[Word]) -> str:
    return joined(dict.fromkeys(map(_noun, blamed)), "or")


def _grouped(blamed: list[Word]) -> list[list[Word]]:
    """The first false word of each side of an "or", with those that fail alike together."""
    groups: dict[object, list[Word]] = {}
    for word in (blamed[0], *(word for word in blamed[1:] if word.is_alternative)):
        claim = word.claim
        noun = None if claim.kind == "noun" or claim.from_noun else claim.thing.noun
        groups.setdefault((claim.kind, claim.role, claim.denied, noun), []).append(word)
    return [sorted(group, key=lambda word: word.term.span) for group in groups.values()]


def _fault(plan: Plan, blamed: list[Word]) -> str:
    """One sentence for words that fail in the same way."""
    word = blamed[0]
    claim, seen = word.claim, word.seen_instead()
    if word.of_denied and claim.thing.every:
        return f"That is true of every {claim.thing.noun.word}."
    if word.of_denied:
        return f"{there_is(claim.thing.noun.word)} {wording.one(claim.thing)}."
    if claim.kind == "phrase":
        return "Nothing in the picture fits the phrase."
    if claim.kind == "setting":
        if claim.denied or seen:
            instead = f"{seen}, not " * bool(seen)
            return f"The picture seems to be taken {instead}{claim.word}."
        return f"The picture does not seem to be taken {claim.word}."
    if _is_missing(word) and claim.is_something and claim.thing.links:
        return f"Nothing is {wording.description(claim.thing).removeprefix('object ')}."
    if _is_missing(word):
        nouns = _nouns(blamed)
        likeness = (
            f"; the closest thing looks like {article(seen)}" if seen and not blamed[1:] else ""
        )
        return f"{there_is(_noun(word))} no {nouns}{likeness}."
    if claim.is_universal:
        return f"That is not true of every {claim.thing.noun.word}."
    if claim.link and claim.link.relation.word in words.BY_NUMBER:
        return _miscompared(claim.thing, claim.link)
    if claim.kind == "number":
        return _miscounted(plan, word)
    if claim.from_noun and not claim.is_identity:
        wanted = joined((article(each.term.word) for each in blamed), "or")
        looks = f"look more like {article(seen)} than" if seen else "do not look like"
        is_second = claim.role != "entity" and _head_of(word).kind == "person"
        return f"There is {'another' if is_second else 'a'} person, but they {looks} {wanted}."
    head = _head_of(word).noun.word
    if head == WRITING_NOUN and claim.kind == "writing" and seen and not claim.denied:
        return f'"{claim.term.written}" was not read anywhere; some writing reads "{seen}".'
    if head == GENERIC_NOUN and (nothing := _nothing_fits(plan, blamed)):
        return nothing
    return f"{there_is(head)} {article(head)}, but {_shortcoming(plan, blamed, seen)}."


def _nothing_fits(plan: Plan, blamed: list[Word]) -> str | None:
    """For "something red" and "what is on the table", which name no thing that might be there."""
    claim, via = blamed[0].claim, blamed[0].weakest.via
    if claim.kind == "noun" and via:
        return f"{there_is(claim.word)} no {_nouns(blamed)}."
    if claim.link and not (via or claim.link.relation.negated):
        return f"Nothing is {wording.preposition(claim.link)} {_the(claim.link, claim.thing)}."
    if claim.kind not in ("attribute", "colour") or via or claim.denied:
        return None
    typed = joined((_as_attribute(plan, each) for each in blamed), "or")
    return f"Nothing {_seems(claim.word, False)} {typed}."


def _head_of(word: Word) -> Thing:
    return (word.weakest.needs or (word.claim.thing,))[0]


def _shortcoming(plan: Plan, blamed: list[Word], seen: str | None) -> str:
    """What follows "There is a dog, but"."""
    word = blamed[0]
    claim, thing, via = word.claim, word.claim.thing, word.weakest.via
    is_head = claim.role == "entity" and via is None
    many = thing.noun.word in words.PAIRS or (is_head and thing.kind == "person")
    subject = f"the {thing.noun.word}" if not is_head else "they" if many else "it"
    be, look, do = ("are", "look", "do") if many else ("is", "looks", "does")
    typed = joined((_as_attribute(plan, each) for each in blamed), "or")
    if claim.kind == "writing":
        return _miswritten(blamed, subject.replace("they", "them"), seen)
    if claim.is_identity:
        wanted = article(word.term.word)
        if claim.denied:
            return f"{subject} {look} like {wanted}"
        looks = f"{look} more like {article(seen)} than" if seen else f"{do} not look like"
        return f"{subject} {looks} {wanted}"
    if claim.kind == "noun":
        assert via
        if is_another(word.weakest.needs[-1], via):
            least = thing.count.least if thing.count else 1
            noun = _noun(word)
            return f"fewer than {least} other {plural(noun)}" if least > 1 else f"no other {noun}"
        if via.relation.word in words.POSSESSION:
            return _not_having(word, via, [each.claim.thing for each in blamed])
        return f"no {_nouns(blamed)}"
    if link := claim.link:
        denies_company = link.relation.negated and link.relation.word in ("and", "having")
        if denies_company and is_another(thing, link):
            return f"also another {link.thing.noun.word}"
        if link.relation.word == words.BEARING:
            place = subject.replace("they", "them")
            if link.relation.negated:
                return f"{wording.one(link.thing)} is on {place}"
            return f"no {link.thing.noun.word} is on {place}"
        if link.relation.negated and link.relation.word == "and":
            return f"also {wording.one(link.thing)}"
        if link.relation.negated and link.relation.word == "having":
            return f"{subject} {'have' if many else 'has'} {wording.one(link.thing)}"
        if link.relation.negated:
            return f"{subject} {be} {wording.preposition(link)} {wording.one(link.thing)}"
        links = [each.claim.link for each in blamed if each.claim.link]
        if word.term.span != link.name.span:
            return _not_having(word, link, [each.thing for each in links])
        ways = joined(map(wording.preposition, links), "or")
        return f"{subject} {be} not {ways} {_the(link, thing)}"
    if claim.kind == "position":
        places = joined((wording.place(each.term.word) for each in blamed), "or")
        places = f"the {typed}" if claim.ordinal or claim.term.degree else places
        return f"{subject} {be} {'not ' * (not claim.denied)}{places}"
    if (shown := claim.word if claim.denied else seen or "").startswith("with "):
        return f"{subject} seem{'' if many else 's'} to have {_posed(shown, many)}"
    if claim.denied:
        return f"{subject} {_seems(claim.word, many)} {typed}"
    if seen and claim.is_age_or_gender:
        return f"{subject} {look} more like {article(seen)} than {article(claim.word)}"
    if seen and seen not in (term.word for term in thing.colours):  # As "red and blue" has red.
        return f"{subject} {_seems(seen, many)} {seen}, not {typed}"
    if claim.word in ("front of", "back of"):
        return f"{subject} {do} not seem to be seen from the {claim.word.split()[0]}"
    if claim.word.endswith(" of"):
        return f"it does not look like {article(claim.word)} one"
    if claim.word.startswith("with "):
        return f"not {typed if typed.startswith('with') else claim.word}"
    verb = "seem to be" if _is_doing(claim.word) else "look"
    return f"{subject} {do} not {verb} {typed}"


def _posed(attribute: str, many: bool) -> str:
    """ "With arms crossed" becomes "their arms crossed"."""
    had = attribute.removeprefix("with ")
    return (
        had
        if had.split()[0] in (*words.DETERMINERS, *words.GENERIC)
        else f"{'their' if many else 'its'} {had}"
    )


def _as_attribute(plan: Plan, word: Word) -> str:
    """As typed, unless that cannot follow "not": "walks" becomes "walking"."""
    typed, read = plan.spelt(word.term).lower(), word.term.word
    inflected = read.split()[0].endswith("ing") and not typed.split()[0].endswith(("ing", "ed"))
    reworded = inflected or typed.startswith(("that ", "which ")) or typed.endswith(" hair")
    # The "looking at" of a phone, and the "shirt" that stands for "shirtless".
    is_noun = lexicon.kind(lexicon.singular(typed)) in words.WORN or read.endswith("less")
    reworded = reworded or read.startswith(f"{typed} ") or is_noun
    return read if reworded and word.claim.kind == "attribute" else typed


def _miswritten(blamed: list[Word], bearer: str, seen: str | None) -> str:
    word = blamed[0]
    wanted = joined((f'"{each.term.written}"' for each in blamed), "or")
    if _is_illegible(word):
        return f"any writing on {bearer} is too small or unclear to read"
    if word.claim.denied:
        return f"the writing on {bearer} reads {wanted}"
    if seen and word.weakest.raw == BESIDE_LEGIBLE:
        return f'no writing was found on {bearer}; another reads "{seen}"'
    if seen:
        return f'the writing on {bearer} reads "{seen}", not {wanted}'
    return f"no writing was found on {bearer}"


def _is_doing(attribute: str) -> bool:
    """Whether it cannot follow "looks": a dog looks wet, but seems to be running."""
    return attribute.split()[0].endswith("ing") or words.follows_noun(attribute)


def _seems(attribute: str, many: bool) -> str:
    ending = "" if many else "s"
    return f"seem{ending} to be" if _is_doing(attribute) else f"look{ending}"


def _not_having(word: Word, link: Link, things: list[Thing]) -> str:
    """It names whose link it is, unless it is the head's."""
    nouns = (article(each.noun.word) if each.noun.text else wording.one(each) for each in things)
    nouns = ("anything" if noun == article(GENERIC_NOUN) else noun for noun in nouns)
    lacks, head = f"not {wording.preposition(link)} {joined(nouns, 'or')}", _head_of(word)
    owner = word.claim.thing if word.claim.link else word.weakest.needs[-1]
    if owner.noun.span == head.noun.span:
        return lacks
    noun = f"{'other ' * (owner.noun.word == head.noun.word)}{owner.noun.word}"
    return f"the {noun} {'are' if owner.noun.word in words.PAIRS else 'is'} {lacks}"


def _the(link: Link, owner: Thing) -> str:
    """The other end of a link, or both ends of a "between"."""
    ends = [link.thing]
    if link.relation.word == "between":
        ends += [each.thing for each in link.thing.links if each.relation.word == "and"]
    nouns = (plural(t.noun.word) if t.plural else t.noun.word for t in ends)
    other = "other " * (link.thing.noun.word == owner.noun.word and not ends[1:])
    return " and ".join(f"the {other}{noun}" for noun in nouns)


def _miscounted(plan: Plan, word: Word) -> str:
    claim, owner, via = word.claim, word.weakest.owner, word.weakest.via
    thing, asked, typed = claim.thing, int(claim.word), plan.spelt(word.term).lower()
    if via and owner.thing != thing:  # Only the subject's own were counted.
        head, things = _head_of(word).noun.word, wording.description(thing, asked)
        seen = (
            f"at least {asked} {things}, not {typed}"
            if claim.denied
            else f"fewer than {asked} {things}"
        )
        return f"{there_is(head)} {article(head)}, but {wording.preposition(via)} {seen}."
    count = int((instance_logits(owner.candidates, owner.tally) > 0).sum())
    count = max(count, asked) if claim.denied else min(max(count, 1), asked - 1)
    if count == 0:
        return f"{there_is(thing.noun.word)} no {wording.description(thing)}."
    linked = not thing.plural or (thing.count and thing.count.most)
    shared = [
        x for x in thing.links if x.relation.word in SHARED_LINKS and not is_one_each(thing, x)
    ]
    row = replace(thing, links=tuple(link for link in thing.links if linked or link not in shared))
    if owner.planned.predicate is not None:
        row = Thing(thing.noun, thing.kind)
    things = wording.description(row, count)
    wrong = f"so none is the {typed}" if claim.ordinal else f"not {typed}"
    if typed.endswith(" of"):  # "a pair of", "flock of"
        group = f"a {typed.removeprefix('a ').removesuffix(' of').removesuffix('s')}"
        wrong = f"not {'many' if asked == words.NUMBERS['many'] else group}"
    if claim.denied and thing.count and not typed.startswith(("exactly", "only", "just")):
        wrong = f'which is too many for "{typed}"'
    number = str(count) if claim.denied else f"only {count}"
    return f"There {'is' if count == 1 else 'are'} {number} {things}, {wrong}."


def _miscompared(thing: Thing, link: Link) -> str:
    ours, theirs = (wording.description(replace(t, links=()), 2) for t in (thing, link.thing))
    said = _COMPARED_COUNTS[link.relation.word].format(ours, theirs)
    return f"There {'seem' if link.relation.negated else 'do not seem'} to be {said}."
