"""Small files that turn a published checkpoint into a slimmer network.

For a weight NAME, an adapter may hold:

| `NAME.rows`, `NAME.columns` | the only ones that are kept |
| `NAME.up`, `NAME.down`      | two thin matrices, whose product is then added |
| `NAME.change`               | what is then added |
| `NAME`                      | a weight that the checkpoint lacks |
"""

from collections.abc import Mapping

from veriground.runtime.ops import Checkpoint, Tensor


def adapted(checkpoint: Checkpoint, adapter: Mapping[str, Tensor]) -> Checkpoint:
    """It works on NumPy arrays, and on torch tensors for training."""

    def weight(name: str) -> Tensor:
        value: Tensor = adapter[name] if name in adapter else checkpoint(name)
        if (rows := adapter.get(f"{name}.rows")) is not None:
            value = value[rows]
        if (columns := adapter.get(f"{name}.columns")) is not None:
            value = value[:, columns]
        if (up := adapter.get(f"{name}.up")) is not None:
            value = value + (up @ adapter[f"{name}.down"]).reshape(value.shape)
        if (change := adapter.get(f"{name}.change")) is not None:
            value = value + change
        return value

    return weight
