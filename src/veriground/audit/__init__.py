"""How often a model keeps its answer when the caption has become false, and why."""
