"""Show what the cache holds, or clear it.

All of it is made again when it is needed. Your outputs and the downloads are never deleted.
"""

import logging
from argparse import ArgumentParser, Namespace

from veriground.cli import options
from veriground.core.files import cache_folder
from veriground.runtime import storage

log = logging.getLogger(__name__)


def configure(parser: ArgumentParser) -> None:
    text = f"delete these parts, or all if none is named: {', '.join(storage.SECTIONS)}"
    parser.add_argument("--clear", nargs="*", choices=storage.SECTIONS, metavar="PART", help=text)
    options.add_json(parser, "print the sizes in bytes")


def _megabytes(size: int) -> str:
    return f"{size / 1e6:,.1f} MB"


def run(arguments: Namespace) -> int:
    if arguments.clear is not None:
        freed = 0
        for name in arguments.clear or storage.SECTIONS:
            freed += storage.size_of(name)
            storage.clear(name)
        log.info("Cleared %s", _megabytes(freed))
    sizes = {name: storage.size_of(name) for name in storage.SECTIONS}
    downloads = {str(folder): size for folder, size in storage.downloads()}
    lines = [f"{cache_folder()}: {_megabytes(sum(sizes.values()))}"]
    for name, size in sizes.items():
        lines.append(f"{_megabytes(size):>13}  {name:9} {storage.SECTIONS[name].holds}")
    total = _megabytes(sum(downloads.values()))
    lines.append(f"Downloads, which other programs may share, and --clear leaves: {total}")
    lines += [f"{_megabytes(size):>13}  {folder}" for folder, size in downloads.items()]
    report = {"folder": str(cache_folder()), "parts": sizes, "downloads": downloads}
    options.show(arguments, report, *lines)
    return 0
