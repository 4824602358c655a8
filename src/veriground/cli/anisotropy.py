"""Measure how alike a text encoder finds random captions, and the edges of the audit's bins."""

import json
from argparse import ArgumentParser, Namespace

import numpy as np

from veriground import measure_anisotropy
from veriground.audit.geometry import PAIRS
from veriground.cli import options

_BARS, _LONGEST_BAR = 20, 50


def configure(parser: ArgumentParser) -> None:
    options.add_path(parser, "captions", "a text file with one on each line, a table or a data set")
    options.add_encoder(parser, "by hub name or folder", required=True)
    splits = "which split of a data set (default: val; of RefCOCO, all but train)"
    parser.add_argument("--split", help=splits)
    options.add_count(parser, "--pairs", "how many pairs of captions", PAIRS)
    options.add_bins(parser)
    options.add_json(parser, "print the figures")
    options.add_seed(parser)
    options.add_device(parser)
    options.add_encoding(parser)


def run(arguments: Namespace) -> int:
    given = options.picked(arguments, "pooling split pairs bins seed device")
    found = measure_anisotropy(arguments.encoder, arguments.captions, **given)
    if arguments.json:
        print(json.dumps(found))
        return 0
    print(f"{arguments.encoder} ({found['pooling']}), {found['captions']:,} captions")
    print(f"mean cosine {found['mean']:.3f}")
    print("edges      ", *(f"{edge:.3f}" for edge in found["edges"]))
    print(f"IsoScore    {found['isoscore']:.3f}")
    counts = np.reshape(found["histogram"]["counts"], (_BARS, -1)).sum(axis=1)
    for bar in range(np.flatnonzero(counts)[0], _BARS):
        low, length = 2 * bar / _BARS - 1, round(counts[bar] / counts.max() * _LONGEST_BAR)
        print(f"{low:5.1f} to {low + 2 / _BARS:4.1f} {counts[bar]:7,} {'#' * length}".rstrip())
    return 0
