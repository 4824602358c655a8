"""Who does an action, among several: on real photos with the shipped weights."""

import pytest

PHOTOS = "flickr30k/flickr30k-images"


@pytest.mark.parametrize("photo", ["2511762757", "2831656774"])
def test_whoever_is_beside_a_jumping_dog_is_not_jumping(grounder, data, photo):
    scene = grounder.encode(data / PHOTOS / f"{photo}.jpg")
    assert grounder.find(scene, "a dog jumping").found
    assert grounder.find(scene, "a woman jumping").failed == ("jumping",)


def test_both_of_a_joint_subject_must_do_it(grounder, data):
    scene = grounder.encode(data / PHOTOS / "2511762757.jpg")
    assert grounder.find(scene, "a woman and a dog").found
    assert grounder.find(scene, "a woman and a dog are jumping").failed == ("jumping",)
