"""Trains the heat-map modules from the words of each photo, and nothing about where they apply."""

from collections import Counter
from collections.abc import Container
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import torch
from PIL import Image
from torch import Tensor
from torch.nn import functional

from veriground.core.boxes import Array
from veriground.core.coco import COCO_CLASSES
from veriground.datasets.ebay import Swatch
from veriground.language.words import COLOURS, PERSON_WORDS
from veriground.media.images import read_frame
from veriground.research.heat import modules
from veriground.research.heat.backbones import BackboneEncoder, unpacked
from veriground.research.heat.bilinear import draw_hashes
from veriground.research.heat.modules import HeatAttribute, HeatColour, HeatEntity
from veriground.research.heat.recipes import HeatRecipe
from veriground.research.heat.search import RIVALS
from veriground.runtime.text import TextEncoder
from veriground.scorers.base import perceptron
from veriground.training.data.adjectives import mine_attributes
from veriground.training.data.labels import Example, Labels
from veriground.training.data.nouns import detector_class
from veriground.training.fitting import Loss, Parameters, Schedule, fit, layer, layers, learnable
from veriground.training.parts.attribute_heads import picture_loss, picture_targets, start_scorer
from veriground.training.parts.colour import namer_data, train_namer

ATTRIBUTES = 34
_CELLS = 128
"""Cells drawn from a photo at each step. Neighbours are so alike that the rest add little."""
_ATTENTION_L2 = 2.0
_CLASSIFIER_L2 = 0.01
_TOP_SHARE = 0.15
_LEAST_PHOTOS = 4
_BATCH = 32


@dataclass(frozen=True)
class Photos:
    """Training photos, with what every module needs of them."""

    examples: list[Example]
    recipe: HeatRecipe
    text: TextEncoder
    encoder: BackboneEncoder

    def under(self, **settings: Any) -> "Photos":
        """The same photos, with these settings of the recipe changed."""
        return replace(self, recipe=replace(self.recipe, **settings))

    @property
    def labels(self) -> list[Labels]:
        return [labels for labels, _ in self.examples]

    def pooled(self) -> Tensor:
        """(photos, C)"""
        means = [unpacked(scene, "features").mean(0) for _, scene in self.examples]
        return torch.from_numpy(np.stack(means))

    def cells(self, rows: Tensor) -> Tensor:
        """(rows, cells, C)"""
        scenes = [self.examples[row][1] for row in rows.tolist()]
        count = scenes[0].maps["features_steps"].size
        drawn = [(each, torch.randperm(count)[:_CELLS].numpy()) for each in scenes]
        return torch.from_numpy(np.stack([unpacked(each, "features", at) for each, at in drawn]))

    def fit(
        self, name: str, weights: Parameters, loss: Loss, samples: int, effort: float = 1
    ) -> dict[str, Array]:
        """With the recipe's optimiser, for `effort` times the recipe's epochs."""
        sgd = self.recipe.optimiser == "sgd"
        rate, decay = (0.05, 2e-3) if sgd else (2e-3, 0.1)
        schedule = Schedule(self.recipe.epochs * effort, _BATCH, rate, decay, sgd)
        return fit(name, weights, loss, samples, schedule)


def _nouns(labels: Labels) -> set[str]:
    """Nearly every photo has a person, so only "man" against "girl" shows where people are."""
    return labels.nouns | (labels.attributes & PERSON_WORDS)


def noun_targets(photos: list[Labels], words: list[str]) -> Tensor:
    """(photos, words) whether each is mentioned."""
    return torch.tensor([[word in said for word in words] for said in map(_nouns, photos)])


def _k_way_loss(weights: Parameters, pooled: Tensor, word: Tensor, said: Tensor) -> Tensor:
    """Each photo's other tags are no rivals. The classifier has no bias: with one, attention
    learns to signal a common class by shutting, instead of by finding it."""
    others = said & ~functional.one_hot(word, said.shape[1]).bool()
    logits = (pooled @ weights["classes"]).masked_fill(others, -30)
    return functional.cross_entropy(logits, word, weight=weights["rarity"])


def attention_loss(
    weights: Parameters, settings: dict[str, Any], cells: Tensor, word: Tensor, said: Tensor
) -> Tensor:
    """K-way cross-entropy on the features that attention picks for each word, and L2 on it."""
    prepared = modules.prepare(weights, settings, cells, torch)
    logits = modules.attend(weights, settings, prepared, weights["vectors"][word], torch)
    attention = logits.sigmoid()
    pooled = (attention[:, None] @ cells)[:, 0] / cells.shape[1]
    return _k_way_loss(weights, pooled, word, said) + _ATTENTION_L2 * (attention**2).mean()


def contrast_loss(
    weights: Parameters, settings: dict[str, Any], cells: Tensor, said: Tensor
) -> Tensor:
    """A word's best cells must beat those in photos without it, and those of unsaid words."""
    used = said.any(0)
    said, prepared = said[:, used], modules.prepare(weights, settings, cells, torch)
    vectors = weights["vectors"][used]
    words = perceptron(weights, "attention.word", (vectors + torch.randn_like(vectors) * 0.015) * 8)
    count = max(round(cells.shape[1] * _TOP_SHARE), 1)
    best = (prepared @ words.T).topk(count, dim=1).values.mean(1)
    rivals = best.masked_fill(said, -30)
    losses = [functional.softplus(rivals.logsumexp(axis, keepdim=True) - best) for axis in (0, 1)]
    return (losses[0] + losses[1])[said].mean()


def train_entity(photos: Photos, kinds: dict[str, str]) -> HeatEntity:
    """In stages, as the paper does: a plain classifier first, then the attention under it."""
    recipe, counts = photos.recipe, Counter(noun for each in photos.labels for noun in _nouns(each))
    kinds = kinds | dict.fromkeys(sorted(PERSON_WORDS), "person")
    mined = [word for word in kinds if counts[word] >= _LEAST_PHOTOS]
    words = mined if recipe.nouns == "captions" else list(COCO_CLASSES)
    said, pooled = noun_targets(photos.labels, words), photos.pooled()
    vectors = np.stack([photos.text.word(word) for word in words])
    weights = {"vectors": torch.from_numpy(vectors), "centre": pooled.mean(0)}
    width, size, rng = pooled.shape[1], vectors.shape[1], np.random.default_rng(recipe.seed)
    settings: dict[str, Any] = {"pooling": recipe.pooling, "sketch": recipe.sketch}
    settings["nouns"] = [[word, kinds[word], *detector_class(word, kinds[word])] for word in words]
    if recipe.pooling == "dot":
        weights |= layers("attention.cell", width, 256, 96)
        weights |= layers("attention.word", size, 256, 96)

        def contrast(rows: Tensor) -> Tensor:
            cells = functional.dropout(photos.cells(rows), 0.1)
            return contrast_loss(weights, settings, cells, said[rows])

        return HeatEntity(photos.fit("entity", weights, contrast, len(said)), settings)

    photo, word = said.nonzero().T
    weights["classes"] = torch.zeros(width, len(words), requires_grad=True)
    weights["rarity"] = (said.sum(0) + 1.0) ** -0.5

    def classify(rows: Tensor) -> Tensor:
        loss = _k_way_loss(weights, pooled[photo[rows]], word[rows], said[photo[rows]])
        return loss + _CLASSIFIER_L2 * (weights["classes"] ** 2).sum()

    weights = learnable(photos.fit("entity classifier", weights, classify, len(word)))
    weights |= layers("attention.net", recipe.sketch, 128, 32, 1)
    weights |= layer("attention.gate", size, recipe.sketch) if recipe.pooling == "gating" else {}
    widths = {"features": width, "word": size}
    settings["hashes"] = {name: draw_hashes(n, recipe.sketch, rng) for name, n in widths.items()}

    def attend(rows: Tensor) -> Tensor:
        cells = photos.cells(photo[rows])
        return attention_loss(weights, settings, cells, word[rows], said[photo[rows]])

    return HeatEntity(photos.fit("entity attention", weights, attend, len(word)), settings)


def choose_attributes(photos: list[Labels]) -> dict[str, list[str]]:
    """The commonest ones, which always include man, woman, boy and girl."""
    mined = mine_attributes(photos, least=2)
    counts = Counter(word for each in photos for word in each.attributes)
    ranked = sorted(mined, key=lambda w: (w not in RIVALS, -counts[w], w))
    return {word: mined[word] for word in ranked[:ATTRIBUTES]}


def train_attribute(photos: Photos, left_out: Container[str] = ()) -> HeatAttribute:
    """First on whole pictures, then on their top pixels too."""
    chosen, scorer = choose_attributes(photos.labels), photos.recipe.scorer
    vocabulary = {word: kinds for word, kinds in chosen.items() if word not in left_out}
    pooled, (targets, rarity) = photos.pooled(), picture_targets(photos.labels, list(vocabulary))
    dictionary = np.stack([photos.text.word(word) for word in vocabulary])
    weights = start_scorer(scorer, pooled.mean(0).numpy(), dictionary)

    def whole(rows: Tensor) -> Tensor:
        return picture_loss(scorer, weights, pooled[rows, None], targets[rows], rarity, top=False)

    def both(rows: Tensor) -> Tensor:
        return picture_loss(scorer, weights, photos.cells(rows), targets[rows], rarity)

    photos.fit("attribute classifier", weights, whole, len(targets), 0.5)
    found = photos.fit("attribute pixels", weights, both, len(targets), 0.5)
    return HeatAttribute(found, {"attributes": vocabulary, "scorer": scorer})


def masked_cells(swatch: Swatch, side: int) -> Array:
    """The cells that lie in the swatch's mask, or the one that does most."""
    image = Image.open(swatch.mask).convert("L")
    mask = np.asarray(image.resize((side, side), Image.Resampling.BOX))
    return np.flatnonzero(mask >= mask.max() * 0.8)


def train_colour(photos: Photos, swatches: list[Swatch]) -> HeatColour:
    if not photos.encoder.backbone.is_resnet:
        return HeatColour(train_namer(namer_data(swatches, [])), {})
    rng, bags = np.random.default_rng(photos.recipe.seed), []
    for swatch in swatches:
        low = photos.encoder.low(read_frame(swatch.path).pixels)
        bags.append(np.concatenate(low)[rng.choice(masked_cells(swatch, len(low)), 64)])
    cells = torch.from_numpy(np.stack(bags))
    names = torch.tensor([COLOURS.index(swatch.colour) for swatch in swatches])
    weights = layers("namer", cells.shape[2], 64, len(COLOURS))
    weights |= {"centre": cells.mean((0, 1)), "spread": cells.std((0, 1)) + cells.std() / 10}

    def loss(rows: Tensor) -> Tensor:
        logits = modules.name_low_level(weights, cells[rows]).transpose(1, 2)
        return functional.cross_entropy(logits, names[rows, None].expand(-1, cells.shape[1]))

    return HeatColour(photos.fit("colour", weights, loss, len(cells), 10), {})
