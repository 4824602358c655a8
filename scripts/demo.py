"""Ground true and false phrases in a real photo, and save the pictures.

usage: python scripts/demo.py FOLDER    (needs the demo extra)
"""

import shlex
import sys
from pathlib import Path

from PIL import Image
from skimage import data

from veriground.cli.main import main

CREDIT = "Photo: the astronaut Eileen Collins, by NASA (public domain), from scikit-image."
PHRASES = (
    "a space shuttle",
    "a striped flag",
    "a woman in an orange suit",
    "a woman in a green suit",
    "a crying woman",
    "a forklift",
)


def demo(folder: Path) -> int:
    folder.mkdir(parents=True, exist_ok=True)
    photo, found, why = (folder / name for name in ("astronaut.png", "found.png", "why.png"))
    Image.fromarray(data.astronaut()).save(photo)
    pictures = "--masks", "--draw", str(found), "--explain", str(why)
    command = ["find", str(photo), *PHRASES, *pictures]
    print(f"$ veriground {shlex.join(command)}\n", flush=True)
    if status := main(command):
        return status
    print(f"\nSaved {found} and {why}.\n{CREDIT}")
    return 0


if __name__ == "__main__":
    sys.exit(demo(Path(sys.argv[1])))
