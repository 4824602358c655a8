import json
import sys
from pathlib import Path

from veriground.core.boxes import as_boxes, iou

ROOT = Path(__file__).parent.parent
COMMAND = (sys.executable, "-m", "veriground")


def overlap(a, b):
    return float(iou(as_boxes(a), as_boxes(b)).max())


def write_jsonl(path, rows):
    path.write_text("".join(json.dumps(row, default=str) + "\n" for row in rows))
    return path


def read_jsonl(path):
    return [json.loads(line) for line in path.read_text().splitlines()]
