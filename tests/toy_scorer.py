"""Is this gloomy? All that a new scorer takes: this file, and a line in the list of scorers."""

import numpy as np

from veriground.scorers.scorer import Scorer, Scores


class GloomScorer(Scorer):
    name, kinds, cost = "gloom", ("attribute",), "costly"

    def accepts(self, claim, scene):
        return claim.word == "gloomy" and (scene is None or scene.picture is not None)

    def score(self, claim, candidates, context):
        light = [np.mean(candidates.scene.crop(box)) for box in candidates.pixels]
        return Scores((75 - np.array(light)) / 5)

    def seen(self, claim, candidates, box):
        return "bright"
