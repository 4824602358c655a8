"""Pairs each of a student's boxes with one of its teacher's. Boxes are xyxy."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import torch
from scipy.optimize import linear_sum_assignment
from torch import Tensor

_pool = ThreadPoolExecutor(8)


def corners(boxes: Tensor) -> Tensor:
    """From centres and sizes."""
    centres, sizes = boxes[..., :2], boxes[..., 2:]
    return torch.cat([centres - sizes / 2, centres + sizes / 2], dim=-1)


def box_distance(a: Tensor, b: Tensor) -> Tensor:
    """1 - generalised IoU, plus how far the edges are apart."""

    def area(low: Tensor, high: Tensor) -> Tensor:
        sides = (high - low).clamp(min=0)
        return sides[..., 0] * sides[..., 1]

    (a1, a2), (b1, b2) = a.split(2, -1), b.split(2, -1)
    shared = area(a1.maximum(b1), a2.minimum(b2))
    union = area(a1, a2) + area(b1, b2) - shared + 1e-7
    hull = area(a1.minimum(b1), a2.maximum(b2)) + 1e-7
    return 2 - shared / union - union / hull + (a - b).abs().sum(-1)


def partners(cost: Tensor) -> Tensor:
    """(B, students) the teacher's row for each, given (B, students, teachers) costs."""
    solved = _pool.map(linear_sum_assignment, cost.nan_to_num().cpu().numpy())
    return torch.tensor(np.stack([columns for _, columns in solved]), device=cost.device)


def picked(values: Tensor, rows: Tensor) -> Tensor:
    return values[torch.arange(len(rows), device=rows.device)[:, None], rows]


def average(values: Tensor, weights: Tensor) -> Tensor:
    return (values * weights).sum() / weights.sum()
