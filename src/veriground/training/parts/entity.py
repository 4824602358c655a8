"""Trains the entity module: first its heat maps, then its scorer of boxes."""

import random
from collections import Counter, defaultdict

import numpy as np
import torch
from torch import Tensor

from veriground.core.boxes import Array, areas, inside, iou, nms
from veriground.core.coco import COCO_CLASSES
from veriground.core.maths import sigmoid
from veriground.grounding import proposers
from veriground.language.query import GENERIC_NOUN
from veriground.language.roles import ANIMATE
from veriground.scorers import entity
from veriground.scorers.base import perceptron
from veriground.scorers.entity import Entity
from veriground.scorers.instances import RIVALRY, rivalry
from veriground.training.data.labels import Example, Labels
from veriground.training.data.nouns import Nouns
from veriground.training.fitting import Parameters, Schedule, fit, layer, layers, logistic, stacked
from veriground.vision.encoder import PATCH_WIDTH
from veriground.vision.regions import Regions, unpack
from veriground.vision.scene import Scene

Question = tuple[str, Array]
"""A noun and its boxes; none if it is absent."""
Questions = list[list[Question]]
"""Those of each photo."""

_HEAT = Schedule(epochs=8, batch=128, rate=6e-3, decay=0.05)
_SCORER = Schedule(epochs=5, batch=128, rate=5e-3, decay=0.1)
_INSTANCES = Schedule(epochs=12, batch=512, rate=5e-3, decay=0.1)
_BOXES = 16
_COMMON = 400
"""Nouns with more photos than this are sampled less."""
_GARMENTS = {"clothes", "shirt", "t-shirt", "jacket", "coat", "dress", "sweater", "sweatshirt"}
_GARMENTS |= {"top", "uniform", "suit", "jersey", "costume", "wetsuit", "hoodie", "swimsuit"}


def _boxes_by_noun(labels: Labels, nouns: Nouns) -> dict[str, Array]:
    found = defaultdict(list)
    for subject in labels.subjects:
        names = {word for word in subject.nouns if word in nouns.index}
        if subject.plural and len(subject.boxes) == 1 and subject.kind in ANIMATE:
            continue  # One box around a crowd shows no one of them.
        broader = {nouns.nouns[word].detector_class for word in names if subject.kind == "animal"}
        broader |= {"animal"} if subject.kind == "animal" else set()
        broader |= {"clothes"} if names & _GARMENTS else set()
        broader |= {GENERIC_NOUN} if subject.kind in ("thing", *ANIMATE) else set()
        broader |= {"bike"} if names & {"bicycle", "motorcycle"} else set()
        for word in sorted(names | {word for word in broader if word}):
            found[word].append(subject.boxes)
    return {word: np.vstack(boxes) for word, boxes in found.items()}


def sample_questions(examples: list[Example], nouns: Nouns, chance: random.Random) -> Questions:
    """For each photo, nouns that it shows and as many that it does not.

    The absent ones are drawn from similar photos, so that neither a noun's frequency nor the
    company it keeps gives the answer away.
    """
    shown = [_boxes_by_noun(labels, nouns) for labels, _ in examples]
    counts = Counter(word for found in shown for word in found)
    kept = [[w for w in found if chance.random() < (_COMMON / counts[w]) ** 0.4] for found in shown]
    photos_of = defaultdict(list)
    for index, words in enumerate(kept):
        for word in words:
            photos_of[word].append(index)
    questions = []
    for (labels, _), found, words in zip(examples, shown, kept, strict=True):
        possible = nouns.possible(labels.nouns)
        if labels.photo.objects is not None:
            possible = (possible - set(COCO_CLASSES)) | labels.nouns | labels.photo.crowds
        absent: dict[str, Array] = {}
        for _ in range(6 * len(words)):
            donors = photos_of[chance.choice(words)] if chance.random() < 0.7 else range(len(kept))
            word = chance.choice(kept[chance.choice(donors)] or words)
            if word not in possible and word not in found and len(absent) <= len(words):
                absent[word] = np.zeros((0, 4), np.float32)
        questions.append([(word, found[word]) for word in words] + list(absent.items()))
    return questions


def _heat_rows(
    scene: Scene, question: Question, nouns: Nouns, rng: np.random.Generator
) -> dict[str, Array]:
    (word, boxes), seen = question, unpack(scene)
    paint = entity.painted(seen, nouns.nouns[word].vector)
    target = seen.coverage(boxes / seen.extent).max(axis=0, initial=0)
    priority = target / (target.sum() + 1e-6) + np.exp(paint) / np.exp(paint).sum() + 2 / len(paint)
    cells = rng.choice(len(paint), _BOXES, p=priority / priority.sum(dtype=np.float64))
    row = {"paint": paint[cells], "patches": seen.patches[cells], "target": target[cells]}
    table = {name: values[None].astype(np.float32) for name, values in row.items()}
    return table | {"word": np.array([nouns.index[word]])}


def _train_heat(examples: list[Example], questions: Questions, nouns: Nouns) -> dict[str, Array]:
    rng, share = np.random.default_rng(0), min(40_000 / sum(map(len, questions)), 1)
    data = stacked(
        _heat_rows(scene, question, nouns, rng)
        for (_, scene), asked in zip(examples, questions, strict=True)
        for question in asked
        if rng.random() < share * (1.4 if len(question[1]) else 0.6)
    )
    vectors = torch.from_numpy(nouns.vectors)
    weights = layers("heat.patch", PATCH_WIDTH, 96, 32) | layer("heat.word", 512, 32, 0.2)
    weights |= layer("heat.paint", 1, 1, 0.1)

    def loss(rows: Tensor) -> Tensor:
        vector = vectors[data["word"][rows], None]
        logits = entity.heat_forward(weights, data["paint"][rows], data["patches"][rows], vector)
        return logistic(logits, data["target"][rows], torch.ones_like(logits))

    return fit("entity heat", weights, loss, len(data["word"]), _HEAT)


def _targets(
    labels: Labels, question: Question, boxes: Array, clues: Array, is_class: bool
) -> tuple[Array, Array]:
    """Whether each box is the noun, and how far that label can be trusted.

    Captions leave much unsaid, so where a detector is sure of an unmentioned thing, it is mostly
    taken as unknown rather than as absent.
    """
    word, truth = question
    overlap = iou(boxes, truth).max(axis=1, initial=0)
    target = overlap >= 0.5
    photo = labels.photo
    if photo.objects is not None and word in COCO_CLASSES and word not in photo.crowds:
        trust = np.ones(len(boxes))
    else:
        trust = 1 - 0.8 * sigmoid(4 * (clues[:, 0] - 0.9))
        if is_class:
            trust = trust * sigmoid(-3 * clues[:, 10])
        if len(truth):  # A fragment or a blur of the named thing is surely no further instance.
            fragment = (overlap > 0.15) & (inside(boxes, truth).max(axis=1) > 0.8)
            trust = np.where(fragment, 0.6, trust * 0.6)
        trust = trust * (0.1 if word == GENERIC_NOUN else 1)
    # A tighter box has a higher target, so that it also gets the higher score.
    tightness = np.minimum(overlap / 0.8, 1) ** 1.5
    return target * tightness, np.where(target, 1, trust * (overlap < 0.4))


def _box_rows(
    example: Example, asked: list[Question], nouns: Nouns, heat: Entity, rng: np.random.Generator
) -> tuple[dict[str, Array], dict[str, Array]]:
    """The photo's boxes, and for each question the rows of those most worth learning from."""
    labels, scene = example
    boxes = [proposers.detected(scene).regions.pixels]
    for index in rng.permutation(len(asked))[:2]:
        boxes.append(proposers.from_heat(scene, heat.heat(scene, asked[index][0])))
    regions = Regions(scene, np.vstack(boxes))
    groups = []
    for question in asked:
        noun = nouns.nouns[question[0]]
        clues = entity.clues(regions, noun)
        target, trust = _targets(labels, question, regions.pixels, clues, noun.is_class)
        priority = np.maximum(clues[:, 0], clues[:, 10] + 0.7 if noun.detector_class else -9)
        priority = priority + rng.gumbel(size=len(priority)) * 0.25 + 0.7 * (target > 0)
        priority[len(boxes[0]) :] += 0.5
        priority[rng.integers(len(priority))] += 9
        rows = np.resize(np.argsort(-priority)[:_BOXES], _BOXES)
        present = len(question[1]) > 0
        reachable = target[rows].any() or not present
        # Things too small for any camera-sized detector say little about presence.
        visible = not present or areas(question[1]).max() > 4e-4 * scene.width * scene.height
        weight = reachable * visible * (1 if present else trust[rows].min())
        groups.append(
            {
                "rows": rows,
                "clues": clues[rows].astype(np.float16),
                "target": target[rows].astype(np.float32),
                "trust": (trust[rows] * visible).astype(np.float32),
                "word": nouns.index[question[0]],
                "present": present,
                "weight": np.float32(weight),
            }
        )
    table = {name: np.array([group[name] for group in groups]) for name in groups[0]}
    used, table["rows"] = np.unique(table["rows"], return_inverse=True)
    looks = {"embedding": regions.embedding[used], "patches": regions.patches[used]}
    return {name: values.astype(np.float16) for name, values in looks.items()}, table


def box_data(
    examples: list[Example], questions: Questions, nouns: Nouns, heat: Entity
) -> Parameters:
    rng, looks, tables, offset = np.random.default_rng(0), [], [], 0
    for example, asked in zip(examples, questions, strict=True):
        if asked:
            look, table = _box_rows(example, asked, nouns, heat, rng)
            tables.append(table | {"rows": table["rows"].reshape(-1, _BOXES) + offset})
            looks.append(look)
            offset += len(look["patches"])
    return stacked(looks) | stacked(tables)


def train_scorer(data: Parameters, vectors: Tensor) -> dict[str, Array]:
    weights = layer("region", 512, 32) | layer("patch", PATCH_WIDTH, 16)
    weights |= layer("word", 512, 48, 0.1) | layer("mix", entity.CLUES + 48, 64)
    weights |= layer("lean", 512, 64, 0.1) | layers("out", 64, 48, 1)

    def loss(groups: Tensor) -> Tensor:
        rows, vector = data["rows"][groups], vectors[data["word"][groups], None]
        # A blurred vector cannot be learnt by heart, so what is learnt carries over to rare nouns.
        vector = vector + torch.randn_like(vector) * 0.02
        embedding, patches = data["embedding"][rows].float(), data["patches"][rows].float()
        looks = torch.nn.functional.dropout(entity.look(weights, embedding, patches, torch), 0.2)
        logits = entity.forward(weights, data["clues"][groups].float(), looks, vector, torch)
        target, present = data["target"][groups], data["present"][groups]
        best = logits.masked_fill(present[:, None] & (target == 0), -20).amax(dim=1)
        picture = logistic(best, present, data["weight"][groups])
        return picture + 2 * logistic(logits, target, data["trust"][groups])

    return fit("entity", weights, loss, len(data["word"]), _SCORER)


def _instance_rows(example: Example, question: Question, model: Entity) -> dict[str, Array]:
    """Each annotated instance belongs to the best box that overlaps it; later ones are copies."""
    (labels, scene), (word, truth) = example, question
    regions = proposers.detected(scene).regions
    assessed = model.assess(regions, word)
    rows, features = rivalry(regions.pixels, assessed[:, 0])
    boxes, clues = regions.pixels[rows], assessed[rows, 1:]
    _, trust = _targets(labels, question, boxes, clues, model.nouns[word].is_class)
    truth = truth[nms(iou(truth, truth) > 0.7, areas(truth))]
    overlap, first = iou(boxes, truth), np.zeros(len(rows), bool)
    for row in np.flatnonzero(overlap.max(axis=1, initial=0) >= 0.5):
        if overlap[row].max() >= 0.5:
            first[row], overlap[:, overlap[row].argmax()] = True, 0
    plausible = assessed[rows, 0] > -4
    inputs = np.hstack([features, clues])
    table = {"inputs": inputs, "first": first, "trust": trust.astype(np.float32)}
    return {name: values[plausible] for name, values in table.items()}


def train_instances(
    examples: list[Example], questions: Questions, model: Entity
) -> dict[str, Array]:
    """Mostly on photos with every object boxed: only they can say that a box is one too many."""
    data = stacked(
        _instance_rows(example, question, model)
        for index, (example, asked) in enumerate(zip(examples, questions, strict=True))
        if example[0].photo.objects is not None or index % 3 == 0
        for question in asked
        if len(question[1]) and question[0] != GENERIC_NOUN
    )
    weights = layers("distinct", RIVALRY + entity.CLUES, 64, 32, 1)

    def loss(rows: Tensor) -> Tensor:
        logits = perceptron(weights, "distinct", data["inputs"][rows])[:, 0]
        return logistic(logits, data["first"][rows], data["trust"][rows])

    return fit("entity instances", weights, loss, len(data["first"]), _INSTANCES)


def train_entity(examples: list[Example], nouns: Nouns, seed: int) -> Entity:
    questions = sample_questions(examples, nouns, random.Random(seed))
    weights = _train_heat(examples, questions, nouns) | {"vectors": nouns.vectors}
    settings = {"nouns": nouns.rows()}
    data = box_data(examples, questions, nouns, Entity(weights, settings))
    weights |= train_scorer(data, torch.from_numpy(nouns.vectors))
    weights |= train_instances(examples, questions, Entity(weights, settings))
    return Entity(weights, settings)
