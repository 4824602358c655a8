"""A Query on one line, for tables of phrases and their readings."""


def word(term):
    return "!" * term.negated + f"{term.degree}:" * bool(term.degree) + term.word.replace(" ", "_")


def outline(thing):
    """`noun(modifiers; relation other)`, with `!` before what is negated and `*` for a plural.

    A count is `3` for at least three or `1-3`, an ordinal `#3:left`, an identity `=poodle`, a
    verb `>chasing`, and a degree `most:old`.
    """
    count, ordinal = thing.count, thing.ordinal
    said = [f"{count.least}" + f"-{count.most}" * bool(count.most)] if count else []
    said += [f"#{ordinal.rank}:{ordinal.direction}"] if ordinal else []
    said += map(word, [*thing.attributes, *thing.colours, *thing.positions])
    said += ["=" + word(term) for term in thing.identities]
    parts = [" ".join(said)] * bool(said)
    for link in thing.links:
        name = "!" * link.relation.negated + ">" * bool(link.verb) + link.name.word
        parts.append(f"{name} {outline(link.thing)}")
    noun = "!" * thing.noun.negated + thing.noun.word + "*" * thing.plural
    text = noun + (f"({'; '.join(parts)})" if parts else "")
    return f"{text} | {outline(thing.alternative)}" if thing.alternative else text


def reading(query):
    """The outlines of all its things, then `@setting`, `?unchecked` and `~withheld` words."""
    parts = [" + ".join(map(outline, [query.head, *query.listed]))]
    parts += ["@" + word(term) for term in query.setting]
    parts += [("~" if term in query.withheld else "?") + term.text for term in query.unchecked]
    return " ".join(parts)
