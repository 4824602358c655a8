"""When a picture is looked at again, more closely. That needs its pixels to be at hand."""

from threading import Lock

from cachetools import LRUCache, cached

from veriground.core.boxes import Array, areas, as_boxes
from veriground.core.result import Result
from veriground.grounding.engine import Engine
from veriground.grounding.plan import Plan
from veriground.grounding.policy import Policy
from veriground.vision.encoder import Encoder, Encoding
from veriground.vision.scene import Scene
from veriground.vision.tiles import close_up_window, is_tiled, tiles_of, windows

_ZOOM_MARGIN = 0.25
"""A doubtful box may hold only a part of its thing, so it first grows by this share each way."""
_LARGEST_ZOOM = 0.4
"""A window with more than this share of a tile's area would show little that is new."""


@cached(LRUCache(2), lambda encoder, scene: (encoder.stamp, encoder.device, scene), Lock())
def _tiled(encoder: Encoder, scene: Scene) -> Scene:
    picture = None if is_tiled(scene) else scene.crop()
    shown = windows(scene.width, scene.height, encoder.thorough)
    return scene if picture is None else encoder.tiled(scene, picture, shown)


@cached(LRUCache(4), lambda encoder, scene, box: (encoder.stamp, scene, box.tobytes()), Lock())
def _zoomed(encoder: Encoder, scene: Scene, box: Array) -> Scene:
    """A tiled Scene with one more tile, round a (4,) box that is small even in its tile."""
    margin = (box[2:] - box[:2]) * _ZOOM_MARGIN
    grown = as_boxes([*box[:2] - margin, *box[2:] + margin])[0]
    window = close_up_window(grown, scene.width, scene.height)
    limit = areas(as_boxes([tile.window for tile in tiles_of(scene)])).min() * _LARGEST_ZOOM
    if window is None or areas(window[None])[0] > limit or (picture := scene.crop()) is None:
        return scene
    return encoder.tiled(scene, picture, window[None])


def _is_settled(plan: Plan, result: Result) -> bool:
    """Whether the verdict would stand if one more small thing came to light."""
    things = list(plan.head.things())
    terms = [*plan.head.terms(), *(link.relation for each in things for link in each.links)]
    bounded = any(each.every or (each.count and each.count.most is not None) for each in things)
    return not plan.known or (result.found and not (bounded or any(t.negated for t in terms)))


def answer(
    engine: Engine, encoder: Encoding, scene: Scene, phrase: str, policy: Policy
) -> tuple[Scene, Result]:
    """The Scene that gave the final answer, and that answer.

    Until its verdict is settled, a large photo or a panorama is looked at in tiles, and then at the
    likeliest place for the head noun.
    """
    if not isinstance(encoder, Encoder):
        return scene, engine.answer(scene, phrase, policy)
    scene = _tiled(encoder, scene) if encoder.thorough else scene
    result = engine.answer(scene, phrase, policy)
    large = scene.picture and len(windows(scene.width, scene.height, thorough=False))
    if encoder.fast or not large or _is_settled(plan := engine.plan(phrase), result):
        return scene, result
    if (closer := _tiled(encoder, scene)) is not scene:
        scene, result = closer, engine.answer(closer, phrase, policy)
    if not is_tiled(scene) or _is_settled(plan, result):
        return scene, result
    box = engine.doubtful_box(scene, phrase)
    if box is not None and (closer := _zoomed(encoder, scene, box)) is not scene:
        return closer, engine.answer(closer, phrase, policy)
    return scene, result


@cached(LRUCache(2), lambda encoder, scene, box: (encoder.stamp, scene, box.tobytes()), Lock())
def close_up(encoder: Encoding, scene: Scene, box: Array) -> Scene:
    """For verifying a (1, 4) box. It is kept for the next phrase about the same box."""
    if not isinstance(encoder, Encoder) or (picture := scene.crop()) is None:
        return scene
    return encoder.close_up(scene, picture, box[0])
