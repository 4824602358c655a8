"""Train a TransVG or a SwimVG, to be used as --model.

By default it is a small one on frozen backbones, for a CPU. --full is the paper's, for a GPU.
Run the same command again to continue after a stop.
"""

import json
from argparse import ArgumentParser, Namespace

from veriground.cli import options
from veriground.core.errors import InputError
from veriground.runtime.networks import choose_device
from veriground.runtime.pretrained import torch_device, transformers
from veriground.training.settings import changed

_PHOTOS = 4800


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("kind", choices=("transvg", "swimvg"), help="which model")
    options.add_training(parser, "where the weights go")
    parser.add_argument("--full", action="store_true", help="the paper's size and schedule")
    images = "the photos, if data is a published split file such as unc+_train.pth"
    options.add_path(parser, "--images", images, "FOLDER")


def run(arguments: Namespace) -> int:
    transformers()
    from veriground.research.regressors import files, training
    from veriground.research.regressors.examples import read_examples

    kind, out = arguments.kind, arguments.out
    if out.is_file() or (out / files.DESCRIPTION).exists():
        raise InputError(f"{out}: exists; choose a new folder")
    start = (files.FULL, training.FULL) if arguments.full else (files.SMALL, training.SMALL)
    settings = [f"seed={arguments.seed}", *arguments.set]
    config, schedule = changed(settings, *(each[kind] for each in start))
    photos = arguments.photos or (None if arguments.full else _PHOTOS)
    examples = read_examples(arguments.data, arguments.images, photos, arguments.seed)
    device = torch_device(choose_device(arguments.device))
    print(json.dumps(training.train(kind, config, schedule, examples, out, device)))
    return 0
