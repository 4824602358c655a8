"""What an audit's figures say, in plain words. A claim is made only where its interval allows."""

from collections.abc import Iterator

from veriground.audit.captions import SETS
from veriground.audit.statistics import Estimate, clear_of_zero
from veriground.audit.store import Row

WEAK = 0.1
"""A correlation below this is too weak to matter, however sure."""
_FEW = 30


def percent(found: Estimate) -> str:
    return "-" if found is None else "{value:.0%} ({low:.0%} to {high:.0%})".format(**found)


def number(found: Estimate) -> str:
    return "-" if found is None else "{value:.3f} ({low:.2f} to {high:.2f})".format(**found)


def matters(found: Estimate) -> bool:
    return found is not None and clear_of_zero(found) and abs(found["value"]) >= WEAK


def _headline(summary: Row) -> Iterator[str]:
    true, false = summary["true_captions"], summary["false_captions"]
    if true["accuracy"] is None:
        yield "The model gave no readable answer to any true caption."
        return
    if not summary["model"].get("draws_boxes", True):
        yield "The model only says yes or no. Below, each yes counts as the right box."
    text = f"The model is right on {percent(true['accuracy'])} of {true['n']} true captions"
    if false["rejected"] is None:
        yield f"{text}. It answered no false caption, so nothing can be said of those."
    elif false["rejected"]["value"] == true["rejected"]["value"] == 0:
        yield f"{text}, and never refuses: it drew a box for every false one."
    else:
        yield (
            f"{text} and refuses {true['rejected']['value']:.0%} of them. "
            f"It refuses {percent(false['rejected'])} of {false['n']} false ones."
        )
    if false["auc"]:
        yield f"Its confidence tells true from false with an AUC of {number(false['auc'])}."


def _kept(summary: Row) -> Iterator[str]:
    paper, same = (summary["context_against_object"][each] for each in ("iou", "iou_original"))
    if paper["object"]:
        yield (
            "Where it was right, and the object was then swapped for one that is not there, it "
            f"kept its box {percent(paper['object'])} of the time."
        )
    if paper["context"]:
        yield (
            "When the context was swapped, it still boxed something of the same category "
            f"{percent(paper['context'])} of the time."
        )

    def how(difference: Row) -> str:
        if not clear_of_zero(difference):
            return "no more or less often than can be told"
        more = "more" if difference["value"] > 0 else "less"
        return f"{more} often, by {abs(difference['value']) * 100:.0f} points"

    if paper["difference"]:
        yield (
            "Compared with object swaps, context swaps keep the box "
            f"{how(paper['difference'])}, by the paper's two metrics; and "
            f"{how(same['difference'])}, when both are measured against the original box."
        )


def _similarity(summary: Row) -> Iterator[str]:
    measured = {name: each for name, each in summary["approximation"].items() if each["spearman"]}
    tied = {name: each for name, each in measured.items() if matters(each["spearman"])}
    for name, each in tied.items():
        more = "more" if each["spearman"]["value"] > 0 else "less"
        yield (
            f'In the set "{SETS[name]}", the box is kept {more} where the false caption is more '
            f"like the original (Spearman {number(each['spearman'])})."
        )
    if measured and not tied:
        yield "In no set does similarity to the original clearly predict that the box is kept."
    for name, each in summary["approximation"].items():
        if each["captions"] < _FEW:
            yield f'The set "{SETS[name]}" has few usable captions: {each["captions"]}.'


def _causes(summary: Row) -> Iterator[str]:
    false, empty = (summary["objectness"][each] for each in ("false", "empty"))
    if false["on_object"]:
        blank = f", and {empty['on_object']['value']:.0%} with no caption" if empty["n"] else ""
        yield (
            f"Of its boxes for false captions, {percent(false['on_object'])} lie on some annotated "
            f"object, against {false['random']['value']:.0%} of random boxes{blank}."
        )
    finer = [
        (abs(each["spearman"]["value"]), measure, name, each["spearman"])
        for name, measures in summary["geometry"].items()
        for measure, each in measures.items()
        if measure != "similarity" and each["spearman"]
    ]
    if clear := [each for each in finer if matters(each[3])]:
        _, measure, name, found = max(clear, key=lambda each: each[0])
        yield (
            f"Of {len(finer)} tests of finer geometry, {len(clear)} found a link. The strongest is "
            f'{measure} in the set "{SETS[name]}" (Spearman {number(found)}).'
        )
    elif finer:
        yield f"None of {len(finer)} tests of finer geometry predicts that the box is kept."
    for name, each in summary["attention"].items():
        if each and name != "object-word":
            yield (
                f"The {name.partition('-')[0]} has {each['before']['value']:.0%} of the caption's "
                f"attention, and {each['after']['value']:.0%} once it has been swapped."
            )


def _caveats(summary: Row) -> Iterator[str]:
    if summary.get("proxy"):
        yield "That embedding is a proxy: the bins say nothing of the model's own geometry."
    if validity := summary.get("validity"):
        if validity["reviewed"]:
            share = percent(validity["truly_false"])
            yield f"Of {validity['reviewed']} reviewed captions, {share} are truly false."
        else:
            yield "No caption has been reviewed. Some context swaps will still be true."
    if "images" in summary:
        images = summary["images"]
        if images["missing"] or images["unreadable"]:
            yield (
                f"{images['used']:,} photos were used; {images['missing']:,} were missing and "
                f"{images['unreadable']:,} could not be read."
            )
        if count := sum(summary[f"{each}_captions"]["unreadable"] for each in ("true", "false")):
            yield f"{count:,} answers were unreadable, and count neither as boxes nor as refusals."


def findings(summary: Row) -> list[str]:
    found = list(_headline(summary)) if "model" in summary else []
    if "approximation" in summary:
        found += [*_kept(summary), *_similarity(summary)]
    if "objectness" in summary:
        found += _causes(summary)
    if "discards" in summary and "model" not in summary:
        found += [
            f'The set "{SETS[name]}" keeps {each["captions"]:,} of {each["initial"]:,} captions.'
            for name, each in summary["discards"].items()
        ]
    space = summary["anisotropy"]
    found.append(
        f"Two random captions have a mean cosine of {space['mean']:.2f} in the embedding that "
        f"makes the bins, {space['settings']['embedding']}."
    )
    return [*found, *_caveats(summary)]
