"""The open vocabulary's five parts in turn, and the run that makes all the shipped weights."""

from dataclasses import replace
from functools import cached_property
from pathlib import Path

from veriground.core.errors import InputError
from veriground.datasets.annotations import Photo
from veriground.datasets.cases import read_cases
from veriground.grounding.calibration import OpenCalibration
from veriground.grounding.duplicates import Duplicates
from veriground.grounding.looks import CloserLooks
from veriground.grounding.model import DEFAULT_WEIGHTS, Model
from veriground.grounding.ranker import OpenRanker
from veriground.grounding.search import Searcher
from veriground.runtime.siglip_text import SiglipTextEncoder
from veriground.runtime.text import TextEncoder
from veriground.scorers.open.base import TextVectors
from veriground.training.data.labels import labelled
from veriground.training.data.scenes import encode_all
from veriground.training.open.calibration import Example, calibrate
from veriground.training.open.company import company_cases
from veriground.training.open.counted import counted_cases
from veriground.training.open.duplicates import train_duplicates
from veriground.training.open.implied import implied_cases
from veriground.training.open.looks import Boxed, boxed, train_looks
from veriground.training.open.mined import mined_cases
from veriground.training.open.photos import (
    COMPANY_WEIGHTS,
    COUNTED_WEIGHTS,
    FOR_POOLING,
    FOR_RANKING,
    MINED_WEIGHT,
    WEIGHTS,
    Phrase,
    read_phrases,
    spare_photos,
)
from veriground.training.open.supports import support_cases
from veriground.training.open.swapped import swapped_cases
from veriground.training.open.vectors import common_vectors
from veriground.training.parts.ranker import ranker_data, train_open_ranker
from veriground.training.pipeline import RegionRun, Run
from veriground.vision.encoder import Encoder, PublishedEncoder

_PHRASES_A_PHOTO = 10


class OpenRun(Run):
    """Trains the parts that weigh SigLIP 2's evidence, on top of the shipped ones."""

    kind = "open"

    def train(self) -> Model:
        return self.open_parts(Model.load())

    @cached_property
    def _for_ranking(self) -> set[Path]:
        return spare_photos(self.data, self.whole.train, self.recipe.seed, FOR_RANKING)

    def _cases(self) -> list[Phrase]:
        found = read_phrases(self.data)
        photos = {path for path, *_ in found}
        implied = implied_cases([each for each in self.whole.train if each.path in photos])
        found += [Phrase(*case, WEIGHTS[int(not case[2])]) for case in implied]
        spare = spare_photos(self.data, self.whole.train, self.recipe.seed, FOR_POOLING)
        swapped = swapped_cases([each for each in self.whole.train if each.path in spare])
        found += [Phrase(*case, weight=1) for case in swapped]
        captioned = [each for each in self.whole.train if each.path in self._for_ranking]
        mined = [*mined_cases(captioned), *support_cases(captioned)]
        found += [Phrase(*case, MINED_WEIGHT) for case in mined]
        counted = counted_cases(captioned)
        found += [Phrase(*case, COUNTED_WEIGHTS[int(not case[2])]) for case in counted]
        company = company_cases([each for each in captioned if each.captions])
        found += [Phrase(*case, COMPANY_WEIGHTS[int(not case[2])]) for case in company]
        if not (found := [each for each in found if each[0].is_file()]):
            raise InputError(f"{self.data}: has none of the photos that the phrases are about")
        return sorted(found, key=lambda each: each[0])

    def open_parts(self, base: Model) -> Model:
        text, siglip, cases = (
            TextEncoder(self.device),
            SiglipTextEncoder(self.device),
            self._cases(),
        )
        asked = {path for path, *_ in cases}
        ranked = asked | self._for_ranking
        photos = [photo for photo in self.whole.train if photo.path in ranked]
        scenes = encode_all(asked | {photo.path for photo in photos}, Encoder(self.device))
        train = labelled(photos, scenes, base.entity.kinds)
        typical = [scene for labels, scene in train if labels.photo.path in asked] or [
            *scenes.values()
        ]
        vectors = self.stage(
            TextVectors, lambda: common_vectors(base.entity.nouns, typical, siglip)
        )
        model = replace(base, text_vectors=vectors, open_ranker=None)

        def suppress() -> Duplicates:
            known = self._boxed([*self.whole.val, *(each for each in photos if each.path in asked)])
            return train_duplicates(known, scenes, Searcher(model, text, siglip=siglip))

        model = replace(model, duplicates=self.stage(Duplicates, suppress))

        def using(calibration: OpenCalibration) -> Searcher:
            return Searcher(replace(model, open_calibration=calibration), text, siglip=siglip)

        examples = [Example(scenes[case[0]], *case[1:]) for case in cases if case[0] in scenes]
        searcher = using(
            self.stage(OpenCalibration, lambda: calibrate(examples, base.calibration, using))
        )

        def rank() -> OpenRanker:
            return train_open_ranker(
                ranker_data(train, searcher, self.recipe.seed, _PHRASES_A_PHOTO)
            )

        return replace(
            searcher.model,
            open_ranker=self.stage(OpenRanker, rank),
            looks=self.stage(CloserLooks, lambda: self._looks(searcher)),
        )

    def _boxed(self, photos: list[Photo]) -> dict[Path, Boxed]:
        """Those with COCO's objects, and LVIS's val cases."""
        nouns = self.data / "open-nouns-val.jsonl"
        return boxed(photos, read_cases(nouns) if nouns.exists() else ())

    def _looks(self, searcher: Searcher) -> CloserLooks:
        """COCO's training photos are stored too small for tiles to show more, so val's serve."""
        photos, encoder = self._boxed(self.whole.val), Encoder(self.device, thorough=True)
        if not photos:
            return CloserLooks.load(DEFAULT_WEIGHTS)
        return train_looks(photos, encode_all(photos, encoder), searcher, encoder)


class ShippedRun(OpenRun, RegionRun):
    """Trains every part as the shipped ones were: the first seven on the published networks."""

    kind = "shipped"

    def encoder(self) -> Encoder:
        return PublishedEncoder(self.device)

    def train(self) -> Model:
        return self.open_parts(RegionRun.train(self))
