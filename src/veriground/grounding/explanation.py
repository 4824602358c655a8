"""A picture of the reasoning: each word's heat map and score beside the answer."""

import io

import numpy as np
from PIL import Image, ImageDraw

from veriground.core.boxes import Array
from veriground.core.drawing import BACKGROUND, FALSE, PALETTE, font, shorten
from veriground.core.maths import sigmoid
from veriground.core.result import Evidence, Result
from veriground.grounding.fusion import fuse
from veriground.grounding.judgement import Judgement
from veriground.grounding.search import Search, Searcher
from veriground.grounding.vocabulary import PERSON_WORDS
from veriground.modules.regions import unpack

_PANEL_PIXELS = 330 * 270
_COLUMNS = 5
_GAP, _CAPTION = 8, 48
_QUIET = "#a1a1aa"
_RAMP = np.array([[20, 20, 60], [120, 30, 140], [235, 80, 50], [255, 200, 40], [255, 255, 200]])


def _painted(search: Search, judged: Judgement, logits: Array) -> Array:
    """For words that are judged on whole boxes: each instance, filled with its score."""
    seen, noun = unpack(search.scene), judged.distinct
    rows = search.judge.instances(judged.distinct, 12)
    value = sigmoid(logits[rows]) * sigmoid(noun[rows])
    return (seen.coverage(search.judge.boxes[rows]) * value[:, None]).max(axis=0).reshape(seen.grid)


def heat_maps(
    searcher: Searcher, search: Search, judged: Judgement
) -> dict[tuple[int, int], Array]:
    """The span of each checked word, to its (rows, columns) map."""
    model, scene, thing = searcher.model, search.scene, judged.thing
    maps = heat_maps(searcher, search, judged.alternative) if judged.alternative else {}
    noun = model.entity.heat(scene, searcher.noun(thing.noun.word))
    for check in judged.checks:
        if check.module == "entity":
            maps[check.term.span] = noun
        elif check.module == "colour":
            maps[check.term.span] = model.colour.heat(scene, check.term.word)
        elif check.module == "attribute":
            # An attribute means something only where a thing of its kind is.
            where = noun if check.term.word in PERSON_WORDS else np.sqrt(noun)
            maps[check.term.span] = model.attribute.heat(scene, check.term.word) * where
        else:
            maps[check.term.span] = _painted(search, judged, check.logits)
    for pairing in judged.pairings:
        maps |= heat_maps(searcher, search, pairing.other)
        maps[pairing.link.relation.span] = _painted(search, judged, pairing.strict.max(axis=1))
    return maps


def _resized(heat: Array, size: tuple[int, int]) -> Array:
    image = Image.fromarray(heat.astype(np.float32)).resize(size, Image.Resampling.BICUBIC)
    return np.asarray(image).clip(0, 1)


def _overlay(photo: Image.Image, heat: Array) -> Image.Image:
    steps = np.linspace(0, 1, len(_RAMP))
    tint = np.stack([np.interp(heat, steps, channel) for channel in _RAMP.T], axis=-1)
    grey = np.asarray(photo.convert("L"), float)[..., None]
    return Image.fromarray((0.4 * grey + 0.6 * tint).astype(np.uint8))


def _details(item: Evidence) -> str:
    seen = f", looks {'like a ' * (item.module == 'attribute')}{item.seen}" if item.seen else ""
    return f"{item.module}: {'holds' if item.holds else 'false'} {item.score:.2f}{seen}"


def explanation(searcher: Searcher, search: Search, result: Result, fusion: str) -> Image.Image:
    scene = search.scene
    photo = Image.open(io.BytesIO(scene.preview)) if scene.preview else scene.thumbnail()
    aspect = min(max(scene.width / scene.height, 0.6), 2.5)
    size = round((_PANEL_PIXELS * aspect) ** 0.5), round((_PANEL_PIXELS / aspect) ** 0.5)
    photo = photo.convert("RGB").resize(size, Image.Resampling.LANCZOS)
    found = heat_maps(searcher, search, search.judged)
    maps = {span: _resized(heat, size) for span, heat in found.items()}
    marked = photo.copy()
    for box in [match.box for match in result.matches] or [result.closest or (0, 0, 0, 0)]:
        corners = np.multiply(box, [size[0] / scene.width, size[1] / scene.height] * 2)
        ImageDraw.Draw(marked).rectangle(
            corners.tolist(), None, PALETTE[0] if result.box else _QUIET, 3
        )
    ink = {"found": PALETTE[0], "absent": FALSE, "unsure": _QUIET}[result.verdict]
    title = f"{result.verdict} {result.score:.2f}"
    panels = [(marked, title, "" if result.box else "the closest candidate is in grey", ink)]
    for item in (item for item in result.evidence if item.span in maps):
        ink = "white" if item.holds else FALSE
        panels.append((_overlay(photo, maps[item.span]), item.words, _details(item), ink))
    shown = {
        name: [maps[e.span] for e in result.evidence if e.module == name and e.span in maps]
        for name in ("attribute", "colour")
    }
    if any(shown.values()):
        rule = "paper" if fusion == "conjunction" else fusion
        noun = _resized(
            searcher.model.entity.heat(scene, searcher.noun(search.plan.head.noun.word)), size
        )
        formula = "entity x (attribute + colour)" if rule == "paper" else f"the {rule} of the maps"
        panels.append(
            (_overlay(photo, fuse(rule, noun, *shown.values())), "together", formula, "white")
        )
    return _sheet(panels, result)


def _sheet(panels: list[tuple[Image.Image, str, str, str]], result: Result) -> Image.Image:
    width, height = panels[0][0].size
    columns, rows = min(max(len(panels), 3), _COLUMNS), -(-len(panels) // _COLUMNS)
    across, down, top = width + _GAP, height + _CAPTION + _GAP, 66
    sheet = Image.new("RGB", (columns * across + _GAP, top + rows * down), BACKGROUND)
    pen, large, small = ImageDraw.Draw(sheet), font(20), font(14)
    pen.text((_GAP, 10), shorten(result.phrase, large, sheet.width - 2 * _GAP), "white", large)
    pen.text((_GAP, 38), shorten(result.reason, small, sheet.width - 2 * _GAP), _QUIET, small)
    for index, (picture, title, details, ink) in enumerate(panels):
        x, y = _GAP + index % columns * across, top + index // columns * down
        sheet.paste(picture, (x, y))
        pen.text((x, y + height + 3), shorten(title, large, width), ink, large)
        pen.text((x, y + height + 28), shorten(details, small, width), _QUIET, small)
    return sheet
