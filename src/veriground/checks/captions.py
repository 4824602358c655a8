"""Checks a long caption claim by claim, for one photo or a file of pairs."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from veriground.adapters.models import workers_of
from veriground.checks import weights
from veriground.checks.caption_verdicts import Answered, CaptionClaim, claims_of
from veriground.checks.word_evidence import own_words
from veriground.core.errors import InputError
from veriground.core.files import PathLike, checksum
from veriground.core.result import Verdict
from veriground.datasets.annotations import locate
from veriground.datasets.rows import Row, read_rows
from veriground.grounding.grounder import Grounder, engine_of, find_all
from veriground.jobs.journal import FileJournal, identity, resume
from veriground.jobs.stamps import digest, stamp_of
from veriground.language.captions import check_caption_text, split_caption
from veriground.language.statements import Statement
from veriground.media.images import ImageLike
from veriground.vision.scene import Scene

_IMAGE = ("image", "file_name", "filename", "file", "path", "photo")
_CAPTION = ("caption", "text", "description", "phrase")


@dataclass(frozen=True)
class CaptionCheck:
    """What `check_caption` found."""

    image: str | None
    width: int
    height: int
    caption: str
    claims: tuple[CaptionClaim, ...]
    """In the caption's order."""
    unchecked: tuple[str, ...]
    """The stretches of the caption that are in no claim, such as mood and opinion."""

    @property
    def verdict(self) -> Verdict:
        """`absent` if a claim is false, else `found` if any holds, else `unsure`."""
        verdicts = {claim.verdict for claim in self.claims}
        return "absent" if "absent" in verdicts else "found" if "found" in verdicts else "unsure"

    @property
    def failed(self) -> tuple[str, ...]:
        """The false words."""
        return tuple(word for claim in self.claims for word in claim.failed)

    def to_dict(self) -> dict[str, Any]:
        """As JSON values, as `check --json` prints it."""
        row = {
            key: getattr(self, key) for key in ("image", "width", "height", "caption", "verdict")
        }
        claims = [claim.to_dict() for claim in self.claims]
        return row | {"failed": [*self.failed], "unchecked": [*self.unchecked], "claims": claims}

    def __str__(self) -> str:
        lines = []
        for claim in self.claims:
            box = f" {list(claim.box)}" if claim.box else ""
            lines.append(
                f"{claim.verdict:6} {claim.score:.2f}  {' '.join(claim.phrase.split())}{box}"
            )
            lines += [f"             {claim.reason}"] * (claim.verdict == "absent")
        if unchecked := (*(w for claim in self.claims for w in claim.unchecked), *self.unchecked):
            lines.append(f"Not checked: {_quoted(unchecked)}.")
        held = sum(claim.found for claim in self.claims)
        summary = f"False: {_quoted(self.failed)}." if self.failed else "Nothing is false."
        summary += f" {held} of {len(self.claims)} claims are confirmed."
        return "\n".join([*lines, summary if self.claims else "There is nothing to check."])


def _quoted(texts: tuple[str, ...]) -> str:
    return ", ".join(f'"{" ".join(text.split())}"' for text in texts)


def answered(
    grounder: Grounder, scene: Scene, caption: str, statements: list[Statement]
) -> list[Answered]:
    results, engine = find_all(grounder, scene, [s.phrase for s in statements]), engine_of(grounder)
    return [
        Answered(statement, result, list(own_words(engine, scene, caption, statement, result)))
        for statement, result in zip(statements, results, strict=True)
    ]


def check_caption(grounder: Grounder, image: Scene | ImageLike, caption: str) -> CaptionCheck:
    """Splits a caption of any number of sentences into claims, and judges each.

    A claim is `absent` only if it is very likely false. One that `find` would merely doubt is
    `unsure`. `image` is a Scene, or anything that `Grounder.encode` takes.
    """
    statements, unchecked = split_caption(caption)
    scene = image if isinstance(image, Scene) else grounder.encode(image)
    answers = answered(grounder, scene, caption, statements)
    unchecked += [each.statement.span for each in answers if not each.words]
    texts = tuple(caption[start:end] for start, end in sorted(unchecked))
    claims = tuple(claims_of(answers))
    return CaptionCheck(scene.image, scene.width, scene.height, caption, claims, texts)


def _check_photo(grounder: Grounder, job: tuple[str, list[str]]) -> dict[str, Any]:
    try:
        scene = grounder.encode(job[0])
    except InputError as error:
        return {"error": str(error)}
    return {"rows": {each: check_caption(grounder, scene, each).to_dict() for each in job[1]}}


def _pair(row: Row, file: Path, folder: Path) -> tuple[Any, Any, Path | str]:
    """A row's image and caption, with the photo's path or else what is wrong with the row."""
    image, caption = row.first(_IMAGE), row.first(_CAPTION)
    try:
        if row.error or not (image and isinstance(image, str)) or caption is None:
            raise InputError(row.error or 'needs "image" and "caption"')
        check_caption_text(caption)
    except InputError as error:
        return image, caption, f"{file}: line {row.line}: {error}"
    return image, caption, locate(image, folder).absolute()


def check_captions(
    grounder: Grounder, pairs: PathLike, images: PathLike | None = None, *, ray: str | None = None
) -> Iterator[dict[str, Any]]:
    """`check_caption(...).to_dict()` for each row of a file, in order, once all are done.

    A row that cannot be checked gives `image`, `caption` and `error`. A second call checks only
    the photos that have changed, or whose captions have.

    Args:
        pairs: A JSONL or CSV file with the columns image and caption.
        images: The folder that the image paths start from, if not the file's own.
        ray: The address of a Ray cluster to run on: HOST:PORT, auto or local.
    """
    file = Path(pairs)
    folder = file.parent if images is None else Path(images)
    rows = [_pair(row, file, folder) for row in read_rows(file, (_IMAGE, _CAPTION))]
    if not rows:
        raise InputError(f"{file}: has no rows")
    captions, keys = defaultdict[Path, list[str]](list), {}
    for _, caption, path in rows:
        if isinstance(path, Path):
            captions[path].append(caption)
    for path, texts in captions.items():
        keys[path] = digest((str(path), texts), 32)
        with suppress(OSError, ValueError):  # The job will say what is wrong with it.
            keys[path] = digest((identity(path), texts), 32)
    journal = FileJournal.cached(
        "check", file.resolve(), stamp_of(grounder), checksum(weights.PATH)
    )
    jobs = {keys[path]: (str(path), texts) for path, texts in captions.items()}
    errors = dict(resume(journal, jobs, partial(_check_photo, grounder), workers_of(grounder), ray))

    def written(image: Any, caption: Any, path: Path | str) -> dict[str, Any]:
        if isinstance(path, str) or keys[path] in errors:
            error = path if isinstance(path, str) else errors[keys[path]]
            return {"image": image, "caption": caption, "error": error}
        row: dict[str, Any] = journal[keys[path]]["rows"][caption]
        return row | {"image": image, "claims": [each | {"image": image} for each in row["claims"]]}

    return (written(*row) for row in rows)
