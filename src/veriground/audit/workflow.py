"""Runs the stages of an audit, each only if its folder lacks it."""

import logging
import platform
import random
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

from veriground.adapters.encoders import HubEncoder
from veriground.adapters.models import Model, description_of, loaded, resolved
from veriground.adapters.protocol import Embed, embeddings_of
from veriground.audit import questions, validity
from veriground.audit.captions import SETS, Settings
from veriground.audit.findings import findings
from veriground.audit.heads import RULES
from veriground.audit.measures import Measures, discards
from veriground.audit.preparation import Preparation, check_same, copy_captions, digest_of
from veriground.audit.records import records_of
from veriground.audit.report import write_report
from veriground.audit.store import Row, Run
from veriground.core.errors import InputError
from veriground.core.files import PathLike, alone, as_path
from veriground.datasets.expressions import Expression, read_expressions
from veriground.jobs.stamps import digest, stamp_of
from veriground.runtime.networks import choose_device

log = logging.getLogger(__name__)

STAGES = ("anisotropy", "captions", "approximation", "validity", "causes")
_LIBRARIES = ("veriground", "numpy", "onnxruntime", "torch", "transformers", "spacy")


def _versions() -> dict[str, str]:
    found = {"python": platform.python_version()}
    for name in _LIBRARIES:
        with suppress(PackageNotFoundError):
            found[name] = version(name)
    return found


@dataclass
class Audit:
    out: Path
    model: Model
    named: bool = True
    """Whether the user named the model. If not, a run that has one keeps its answers."""
    settings: Row = field(default_factory=dict)
    """Those of `Settings` that the user gave. Captions that exist already decide the others."""
    data: Path | None = None
    split: str | None = None
    images: Path | None = None
    limit: int | None = None
    encoder: str | None = None
    pooling: str | None = None
    spacy: str | None = None
    captions: Path | None = None
    review: Path | None = None
    review_sample: int = validity.SAMPLE
    ray: str | None = None
    device: str = "auto"

    def __post_init__(self) -> None:
        self._run, self._description = Run(self.out), description_of(self.model)
        ours = any(map(self._run.has, ("anisotropy.json", "samples.jsonl", "object-word.jsonl")))
        if self.out.exists() and not ours and (self.out.is_file() or any(self.out.glob("[!.]*"))):
            raise InputError(f"{self.out}: exists and is not an audit run; choose another folder")
        if self.review and not self.review.is_file():
            raise InputError(f"{self.review}: no such file")

    @cached_property
    def _expressions(self) -> list[Expression]:
        if self.data is None:
            raise InputError("give the data as --data, or an earlier run as --captions")
        return read_expressions(self.data, self.split, self.images)

    @cached_property
    def _embeddings(self) -> tuple[str, Mapping[str, Embed]]:
        if self.encoder:
            encoder = HubEncoder(self.encoder, self.pooling, choose_device(self.device))
            return f"{self.encoder} ({encoder.pooling})", {encoder.pooling: encoder}
        own, name = embeddings_of(loaded(self.model)), self._description["name"]
        if not own:
            raise InputError(
                f"{name} has no text embedding; give an --encoder as a proxy, such as "
                "sentence-transformers/all-MiniLM-L6-v2, or another run's --captions"
            )
        if (first := self.pooling or next(iter(own))) not in own:
            raise InputError(f"{name} has no {first} pooling; give an --encoder")
        detail = f" ({first})" * (len(own) > 1)
        return self._description["embedding"] + detail, {first: own[first]} | own

    def _preparation(self) -> Preparation:
        expressions, (name, embeddings) = self._expressions, self._embeddings
        earlier = (self._run.read("anisotropy") or {}).get("settings", {})
        settings = Settings(**earlier | self.settings | {"embedding": name})
        return Preparation(self._run, expressions, settings, embeddings)

    def _chosen(self, with_photos: bool) -> list[int]:
        """No captions are written for photos that the model will not be able to see."""
        rows = enumerate(self._expressions)
        chosen = [index for index, each in rows if not with_photos or Path(each.image).is_file()]
        if not chosen:
            raise InputError(
                f"{self._expressions[0].image}: no such photo, nor any other of the data's; "
                "give their folder as --images"
            )
        rng = random.Random(self.settings.get("seed", 0))
        return sorted(rng.sample(chosen, min(self.limit or len(chosen), len(chosen))))

    def _samples(self, with_photos: bool) -> list[Row]:
        run, out = self._run, self.out
        if stored := run.read("captions"):
            named = {"embedding": self._embeddings[0]} if self.encoder or self.pooling else {}
            data = {"data": digest_of(self._expressions)} if self.data else {}
            check_same(run, stored, {"settings": self.settings | named} | data)
        else:
            chosen = self._chosen(with_photos)  # Before any model is loaded.
            self._preparation().captions(chosen, self.spacy)
        samples = questions.read_samples(run)
        if self.data:  # The photos may have moved, or more may have arrived.
            for sample in samples:
                sample["image"] = self._expressions[sample["sample"]].image
            wanted = set(self._chosen(with_photos)) if self.limit is None else set()
            if more := len(wanted - {sample["sample"] for sample in samples}):
                log.warning("%s has no false captions for %d of the data's captions", out, more)
        asked = questions.questions(samples).items()
        run.write_rows("questions", ({"image": a, "phrase": p} for a, each in asked for p in each))
        return samples

    def _answered(self, samples: list[Row]) -> tuple[Row, dict[str, Row]]:
        """Asks whatever has not been asked. Returns the model's record, and its rows by photo."""
        run, stamp = self._run, stamp_of(self.model)
        earlier = run.read("model")
        if earlier and earlier["stamp"] != stamp and not self.named:
            return earlier, questions.Answers(run, samples, earlier["stamp"]).rows()
        if earlier and earlier["name"] != self._description["name"] and run.has("answers.jsonl"):
            raise InputError(
                f"{self.out}: is the audit of {earlier['name']}; "
                f"choose another folder, with --captions {self.out}"
            )
        model = run.write("model", self._description | {"stamp": stamp, "versions": _versions()})
        answers = questions.Answers(run, samples, stamp)
        answers.complete(self.model, self.ray)
        return model, answers.rows()

    def _photos(self, samples: list[Row], answered: Mapping[str, Row]) -> Row:
        paths = {each["image"] for each in samples}
        listed = {each.image for each in self._expressions} if self.data else paths
        missing = sorted(path for path in listed if not Path(path).is_file())
        unreadable = sorted(paths - {*missing, *answered})
        counts = {"used": len(answered), "missing": len(missing), "unreadable": len(unreadable)}
        seen = digest([each["sample"] for each in samples if each["image"] in answered])
        return counts | {"examples": (unreadable + missing)[:5], "digest": seen}

    def _measured(self, samples: list[Row], summary: Row, does: Callable[[str], bool]) -> list[Row]:
        """Adds the model's figures to the summary, and returns its records."""
        settings, (model, answered) = summary["captions"]["settings"], self._answered(samples)
        seed, boxes = settings["seed"], model.get("draws_boxes", True)
        records = [
            record
            for sample in samples
            if sample["image"] in answered
            for record in records_of(sample, answered[sample["image"]], seed, boxes)
        ]
        self._run.write_rows("records", records)
        measures = Measures(records, settings["bins"], seed)
        summary |= {
            "model": model,
            "proxy": not settings["embedding"].startswith(model["embedding"]),
            "images": self._photos(samples, answered),
            "true_captions": measures.true_captions(),
            "false_captions": measures.false_captions(*SETS),
        }
        if does("approximation"):
            summary["approximation"] = {name: measures.approximation(name) for name in SETS}
            summary["context_against_object"] = measures.context_against_object()
        if does("causes") and boxes:
            summary["objectness"] = measures.objectness()
            summary["geometry"] = {name: measures.geometry(name) for name in SETS}
            summary["attention"] = {name: measures.attention(name) for name in SETS}
        return records

    def run(self, stage: str | None = None) -> Row:
        """One stage with those that it rests on, or all. The summary keeps earlier stages too."""
        with alone(self.out):
            if self.captions:
                copy_captions(Run(self.captions), self._run)
            summary, records = self._summary(stage)
            summary = self._run.write("summary", summary | {"findings": findings(summary)})
            samples = questions.read_samples(self._run) if records else []
            write_report(summary, records, samples, self.out / "report.html")
        return summary

    def _summary(self, stage: str | None) -> tuple[Row, list[Row]]:
        run, earlier = self._run, self._run.read("summary") or {}

        def does(name: str) -> bool:
            key = "objectness" if name == "causes" else name
            return stage in (None, name) or key in earlier

        if stage == "anisotropy" and not run.has("captions.json"):
            return {"anisotropy": self._preparation().anisotropy()}, []
        samples = self._samples(with_photos=stage not in ("anisotropy", "captions"))
        summary: Row = {name: run.read(name) for name in ("anisotropy", "captions")}
        settings = summary["captions"]["settings"]
        summary["discards"] = discards(samples, settings["bins"])
        asks = does("approximation") or does("causes")
        records = self._measured(samples, summary, does) if asks else []
        if does("validity") or self.review:
            drawn = self.out / "review.jsonl"
            validity.draw_sample(samples, drawn, self.review_sample, settings["seed"])
            summary["validity"] = validity.validity(samples, self.review or drawn)
        return summary, records


def run_audit(
    model: Model | str,
    data: PathLike | None,
    out: PathLike,
    *,
    split: str | None = None,
    images: PathLike | None = None,
    limit: int | None = None,
    stage: str | None = None,
    captions: PathLike | None = None,
    encoder: str | None = None,
    pooling: str | None = None,
    bins: int | None = None,
    heads: str | None = None,
    budget: int | None = None,
    exhaustive: bool = False,
    spacy: str | None = None,
    seed: int | None = None,
    review: PathLike | None = None,
    review_sample: int = validity.SAMPLE,
    keep_answers: bool = False,
    ray: str | None = None,
    device: str = "auto",
) -> Row:
    """Measures how often a model keeps its answer when the caption has become false.

    It writes report.html into `out`, and called again it continues where it stopped. The keywords
    are the options of `veriground audit`. One that is None takes its value from the captions that
    the run has already, or else its default.

    Args:
        model: A Grounder, any other grounding model, or a name that `open_model` takes.
        data: A RefCOCO folder, or a table of image, phrase and box. It may be None if `out` or
            `captions` is a run that has its captions.
        out: The run's folder.
        split: Which split of a RefCOCO folder; by default all but train.
        images: Where the photos are, if not with the data.
        limit: Use only a seeded sample of this many captions.
        stage: Run only this, and what it rests on.
        captions: Another run, whose false captions are used again.
        encoder: A text encoder that makes the bins, for a model that has no embedding.
        pooling: How that encoder's tokens make one vector.
        bins: How many bins of similarity, from 2 to 20.
        heads: The rule that finds a caption's object.
        budget: How many replacements are tried for each caption.
        exhaustive: Try them all.
        spacy: A spaCy pipeline's folder or package.
        seed: For all that is random.
        review: Verdicts on the false captions, if not in the run's review.jsonl.
        review_sample: How many are drawn for review.
        keep_answers: If the run has another model's answers, report on those and ask nothing.
        ray: The address of a Ray cluster to run on: HOST:PORT, auto or local.
        device: Where the `encoder` runs.

    Returns:
        What summary.json holds. Its `findings` are in plain words.
    """
    choices = {"stage": (stage, STAGES), "heads": (heads, RULES), "bins": (bins, range(2, 21))}
    for name, (value, allowed) in choices.items():
        if value is not None and value not in allowed:
            raise InputError(f"{name} must be one of {', '.join(map(str, allowed))}, not {value!r}")
    given = {"seed": seed, "bins": bins, "heads": heads, "budget": budget}
    settings: Row = {name: value for name, value in given.items() if value is not None}
    return Audit(
        Path(out),
        resolved(model),
        named=not keep_answers,
        settings=settings | ({"budget": None} if exhaustive else {}),
        data=as_path(data),
        split=split,
        images=as_path(images),
        limit=limit,
        encoder=encoder,
        pooling=pooling,
        spacy=spacy,
        captions=as_path(captions),
        review=as_path(review),
        review_sample=review_sample,
        ray=ray,
        device=device,
    ).run(stage)
