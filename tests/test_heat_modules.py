from types import SimpleNamespace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from veriground.research.heat.bilinear import count_sketch, draw_hashes, pool
from veriground.research.heat.search import Reading, Word
from veriground.scorers import attribute_heads
from veriground.training.parts.attribute_heads import picture_loss, start_scorer


@given(st.integers(0, 999), st.integers(2, 33))
def test_pooling_is_the_count_sketch_of_the_exact_outer_product(seed, size):
    rng = np.random.default_rng(seed)
    v, t = rng.normal(size=12), rng.normal(size=7)
    h, g = (np.array(draw_hashes(len(each), size, rng)) for each in (v, t))
    exact = np.zeros(size)
    buckets = np.add.outer(np.abs(h) - 1, np.abs(g) - 1) % size
    np.add.at(exact, buckets, np.outer(v * np.sign(h), t * np.sign(g)))
    assert np.allclose(pool(count_sketch(v, h, size), count_sketch(t, g, size)), exact)
    sketches = (count_sketch(torch.tensor(x), y, size, torch) for x, y in ((v, h), (t, g)))
    assert np.allclose(pool(*sketches, torch), exact)


def test_pooling_keeps_the_inner_products_of_outer_products():
    rng = np.random.default_rng(0)
    v, t = rng.random((6, 200)), rng.random((6, 50))
    h, g = (np.array(draw_hashes(width, 1024, rng)) for width in (200, 50))
    pooled = pool(count_sketch(v, h, 1024), count_sketch(t, g, 1024))
    assert np.allclose(pooled @ pooled.T, (v @ v.T) * (t @ t.T), rtol=0.25)


def test_nearness_is_the_papers_modified_sigmoid():
    rng = np.random.default_rng(0)
    x, d = rng.normal(size=(5, 4)), rng.normal(size=(3, 4))
    expected = 2 / (1 + np.exp(((d[None] - x[:, None]) ** 2).sum(-1)))
    assert np.allclose(np.exp(attribute_heads.log_nearness(x, d)), expected)
    assert np.allclose(attribute_heads.log_nearness(d, d).diagonal(), 0)


@pytest.mark.parametrize("scorer", attribute_heads.SCORERS)
def test_each_scorer_learns_where_a_tag_applies(scorer):
    """A third of each tagged picture is marked; only the tag is given."""
    torch.manual_seed(0)
    pixels, tags = torch.randn(120, 20, 8) * 0.3, torch.rand(120, 2) < 0.4
    pixels[:, :7, :2] += 2 * tags[:, None]
    weights = start_scorer(scorer, np.zeros(8, np.float32), np.eye(2, 6, dtype=np.float32))
    optimiser = torch.optim.Adam([each for each in weights.values() if each.requires_grad], 0.003)
    for _ in range(250):
        optimiser.zero_grad()
        picture_loss(scorer, weights, pixels, tags, torch.ones(2)).backward()
        optimiser.step()
    stored = {name: value.detach().numpy() for name, value in weights.items()}
    logits = attribute_heads.logits(scorer, stored, pixels.numpy())
    assert (logits[tags[:, 0].numpy(), :, 0].argmax(axis=1) < 7).mean() > 0.9


def test_words_are_read_where_the_entity_is_unless_the_model_is_an_old_one():
    person = np.zeros((32, 32))
    person[:, :8] = 1

    def raws(red, relative):
        words = [
            Word(None, "entity", person, person),
            Word(None, "attribute", person, person, lead=2 - 4 * person),
            Word(None, "colour", red, red),
        ]
        reading = Reading(SimpleNamespace(width=32, height=32), None, "person", words, relative)
        return reading.raw(np.array([0, 0, 32, 32]))

    worn, behind = (raws(red, relative=True) for red in (person, 1 - person))
    assert worn[1] == pytest.approx(-2) and worn[2] > 0 > behind[2]
    assert raws(person, relative=False) == raws(1 - person, relative=False) == [1, 1, 1]
