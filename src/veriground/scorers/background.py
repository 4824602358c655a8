"""What regions of ordinary photos look like: the counter-examples that every user has."""

from veriground.scorers.base import Stored


class Background(Stored):
    """Cluster centres: `embeddings`, each with its `shift` and `scale`."""

    name = "background"
