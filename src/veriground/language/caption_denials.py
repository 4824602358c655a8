"""States what a caption denies: "no cars are parked here", "a dog without a collar"."""

from veriground.language import words
from veriground.language.caption_discourse import CaptionDiscourse
from veriground.language.roles import Chunk
from veriground.language.statements import mention, own

_OF_THE_SUBJECT = ("no", "neither", "none of")
"""At the start of a clause, these deny all of it: "no cars are parked here"."""
_LONGEST_DENIAL = 12


class Denier(CaptionDiscourse):
    """Finds where a negation ends, and whom it is about."""

    def _deny(self, first: Chunk) -> None:
        """The parser reads a negation whole, up to the end of its clause."""
        parts = [first]
        is_whole = first.word in _OF_THE_SUBJECT and not (self.pending or self.subject)
        while self.rest and len(parts) < _LONGEST_DENIAL:
            ahead = [part.role for part in self.rest[:4]]
            listed = self.rest[0].word == "," and "or" in ahead
            named = any(part.role == "noun phrase" for part in parts[1:])
            ends = ("break", "and", *(("is", "verb") if named and not is_whole else ()))
            if not listed and ahead[0] in ends:
                break
            if named and ahead[0] == "relation" and not self._names_a_thing(self.rest[1:2]):
                break
            parts.append(self.rest.pop(0))
        while parts[-1].role == "is":  # "No cars are in sight."
            parts.pop()
        said = self._between(first.tokens[0], parts[-1].tokens[-1])
        alone = is_whole or first.word == "no" or first.role == "noun phrase"
        link = self._has("relation")
        trails = first.word in words.LACKING or (link and link.word == "with")
        owner = self.last and (self.last.owner or self.last) if trails else self.subject
        vague = {"other", "others", "else"} & set(said.text.lower().split())
        things = [mention(p.tokens, self.caption) for p in parts[1:] if p.role == "noun phrase"]
        bare = not alone and [part.role for part in parts] == ["not"]  # "but the woman doesn't"
        if vague or bare or any(each.noun and not each.kind for each in things):
            pass
        elif alone and not link:
            self._say("denial", said)
        elif owner and owner.kind:
            lead = [own(link.tokens[0])] if link and alone else []
            self._say("denial", owner.name(), *lead, said)
        self.pending, self.listing, self.last = [], None, None
        if self._next_is("relation", "pronoun"):  # "with no plates on it"
            del self.rest[:2]
