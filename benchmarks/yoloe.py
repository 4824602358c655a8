"""YOLOE-11's network, for benchmarks/speed.py, which runs this in Ultralytics' own environment.

It prints the models' names as a JSON list. Then it runs the model named on each line of its input,
and answers with a line. The weights are random, which takes the same time. Only the detector runs,
at 640x480 and for one class: no decoding, text network, masks or non-maximum suppression.
"""

import io
import json
import sys
from contextlib import redirect_stdout
from functools import partial

import onnxruntime
import torch

PIXELS = torch.rand(1, 3, 480, 640)


def network(size: str) -> torch.nn.Module:
    from ultralytics.nn.tasks import YOLOEModel

    model = YOLOEModel(f"yoloe-11{size}.yaml", verbose=False).eval()
    model.set_classes(["thing"], torch.rand(1, 1, 512))
    model.fuse(verbose=False)
    head = model.model[-1]
    head.fuse(model.pe)  # As Ultralytics does for an export: the class becomes a convolution.
    head.export, head.format = True, "onnx"
    return model


def exported(model: torch.nn.Module, threads: int) -> onnxruntime.InferenceSession:
    graph, options = io.BytesIO(), onnxruntime.SessionOptions()
    torch.onnx.export(model, (PIXELS,), graph, input_names=["pixels"], dynamo=False)
    options.intra_op_num_threads = threads
    return onnxruntime.InferenceSession(graph.getvalue(), options)


@torch.no_grad()
def main(threads: int) -> None:
    torch.set_num_threads(threads)
    runs = {}
    with redirect_stdout(sys.stderr):
        for size in "sl":
            model, name = network(size), f"YOLOE-11-{size.upper()}"
            runs[f"{name} in PyTorch"] = partial(model, PIXELS)
            session, inputs = exported(model, threads), {"pixels": PIXELS.numpy()}
            runs[f"{name} in ONNX Runtime"] = partial(session.run, None, inputs)
    print(json.dumps(list(runs)), flush=True)
    for line in sys.stdin:
        runs[line.strip()]()
        print(flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]))
