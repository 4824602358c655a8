"""The figures of docs/speed.md for a GPU, in one run. Run nothing else meanwhile.

usage: python benchmarks/gpu.py FOLDER_OF_JPEGS    (needs the dev extra, and CUDA)
"""

import sys
import tempfile
from pathlib import Path

import torch
from rivals import Ask, rivals
from speed import PHOTOS, SMALL_BATCH, batch, further_phrases, new_photos, photos_in, row

from veriground import Grounder


def main(folder: Path, work: Path) -> None:
    everything = photos_in(folder, work, 10 * SMALL_BATCH)
    print(f"{torch.cuda.get_device_name()}, {PHOTOS} photos\n")
    ours = Grounder.load(device="cuda")
    models: dict[str, Ask] = {"veriground": ours.find} | rivals("cuda")
    new_photos(models, everything[-PHOTOS:])  # A GPU is slow the first time that it meets a shape.
    row("Measure", "Result")
    row("---", "---")
    for name, elapsed in new_photos(models, everything[: PHOTOS + 1]).items():
        row(f"A new photo and one phrase: {name}", f"{elapsed * 1000:.0f} ms")
    row("A further, new phrase", further_phrases(ours, everything))
    for photos in (everything[:SMALL_BATCH], everything):
        row(f"`batch` on {len(photos)} photos", f"{batch(photos, work, device='cuda')[0]:.1f} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]), Path(scratch))
