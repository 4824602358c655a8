from itertools import combinations, combinations_with_replacement

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import ndimage

from veriground.core import boxes
from veriground.core.boxes import as_boxes, assigned
from veriground.grounding.fusion import conjunction, fuse
from veriground.grounding.proposers import best_window, contours

box = st.tuples(*[st.integers(0, 30)] * 2, *[st.integers(1, 30)] * 2).map(
    lambda b: (b[0], b[1], b[0] + b[2], b[1] + b[3])
)
several = st.lists(box, min_size=1, max_size=8).map(boxes.as_boxes)


def cells(b):
    return {(x, y) for x in range(b[0], b[2]) for y in range(b[1], b[3])}


@given(box, box)
def test_overlaps_agree_with_counting_pixels(a, b):
    first, second, shared = boxes.as_boxes(a), boxes.as_boxes(b), len(cells(a) & cells(b))
    assert np.isclose(boxes.iou(first, second), shared / len(cells(a) | cells(b)))
    assert np.isclose(boxes.inside(first, second), shared / len(cells(a)))


@given(several)
def test_the_union_holds_every_box_and_touches_them(given_boxes):
    whole = boxes.union(given_boxes)
    assert np.allclose(boxes.inside(given_boxes, whole[None]), 1)
    assert (given_boxes == whole).any(axis=0).all()


@given(several)
def test_other_forms_convert_back(b):
    assert np.allclose(boxes.cxcywh_to_xyxy(np.hstack([boxes.centres(b), boxes.sizes(b)])), b)


@given(several)
def test_suppression_keeps_no_clash_and_drops_nothing_without_cause(b):
    clashes, scores = boxes.iou(b, b) > 0.3, boxes.areas(b)
    kept = boxes.nms(clashes, scores)
    assert not any(clashes[i, j] for i, j in combinations(kept, 2))
    assert all((clashes[i, kept] & (scores[kept] >= scores[i])).any() for i in range(len(b)))


@given(arrays(float, 4, elements=st.floats(-99, 999)), st.integers(1, 500), st.integers(1, 500))
def test_pixel_boxes_are_inside_and_never_empty(corners, width, height):
    x1, y1, x2, y2 = boxes.to_pixels(corners, width, height)
    assert 0 <= x1 < x2 <= width and 0 <= y1 < y2 <= height


@given(arrays(float, (4, 5), elements=st.integers(-5, 5)).filter(lambda gain: gain.max() > 0))
def test_sub_window_search_finds_the_best_window(gain):
    x1, y1, x2, y2 = best_window(gain)
    assert gain[y1:y2, x1:x2].sum() == max(
        gain[top : bottom + 1, left : right + 1].sum()
        for top, bottom in combinations_with_replacement(range(4), 2)
        for left, right in combinations_with_replacement(range(5), 2)
    )


def test_contours_box_each_connected_area():
    mask = np.zeros((6, 8), bool)
    mask[1:3, 1:4] = mask[4:, 6:] = True
    assert contours(mask).tolist() == [[1, 1, 4, 3], [6, 4, 8, 6]]


@given(arrays(bool, (5, 6), fill=st.nothing()))
def test_contours_are_scipys(mask):
    found = ndimage.find_objects(ndimage.label(mask)[0])
    assert contours(mask).tolist() == [[x.start, y.start, x.stop, y.stop] for y, x in found]


@given(st.lists(st.floats(-30, 30), min_size=1, max_size=6))
def test_no_true_word_covers_for_a_false_one(logits):
    whole = conjunction([np.array(each) for each in logits])
    assert min(logits) - np.log(len(logits)) - 1e-9 <= whole <= min(logits)


def test_the_three_fusions_of_the_paper():
    entity, attributes, colours = np.array(0.8), [np.array(0.5)], [np.array(0.1)]
    assert np.isclose(fuse("paper", entity, attributes, colours), 0.8 * (0.5 + 0.1) / 2)
    assert np.isclose(fuse("product", entity, attributes, colours), 0.8 * 0.5 * 0.1)
    assert np.isclose(fuse("sum", entity, attributes, colours), (0.8 + 0.5 + 0.1) / 3)


def test_a_true_box_is_assigned_only_once():
    left, right = (0, 0, 10, 10), (20, 0, 30, 10)
    found = as_boxes([right, (21, 0, 30, 10), (0, 0, 4, 10), left])
    assert assigned(found, as_boxes([left, right]), 0.5) == [1, None, None, 0]
    assert assigned(found[:1], as_boxes([]), 0.5) == [None]


@given(several, st.data())
def test_a_weighted_median_is_the_plain_one_of_repeated_boxes(found, data):
    votes = data.draw(arrays(int, (2, len(found)), elements=st.integers(0, 3)))
    votes[:, 0] += 1 - votes.sum(axis=1) % 2  # An odd total has one median.
    expected = [np.median(found.repeat(row, axis=0), axis=0) for row in votes]
    assert (boxes.weighted_median(found, votes / votes.sum(axis=1)[:, None]) == expected).all()
