"""Visual grounding that can say no: a box, or the word that is false."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from veriground.adapters.guard import Guard
from veriground.adapters.protocol import GroundingModel, Prediction
from veriground.adapters.registry import open_model
from veriground.core.errors import InputError, Outdated, VerigroundError
from veriground.core.masks import Mask
from veriground.core.result import Evidence, Match, Result
from veriground.grounding.grounder import Grounder
from veriground.vision.scene import Scene

if TYPE_CHECKING:
    from veriground.audit.comparison import compare_audits
    from veriground.audit.encoders import measure_anisotropy
    from veriground.audit.workflow import run_audit
    from veriground.checks.caption_verdicts import CaptionClaim
    from veriground.checks.captions import CaptionCheck, check_caption, check_captions
    from veriground.checks.label_ranking import LabelFlag
    from veriground.checks.labels import LabelCheck, check_labels
    from veriground.collection.exporting import LabelReport
    from veriground.collection.index import Index
    from veriground.collection.indexing import IndexReport, build_index
    from veriground.collection.labelling import label
    from veriground.collection.reviewing import LabelReview
    from veriground.collection.searching import Hit, Hits
    from veriground.datasets.text import stated_encoding
    from veriground.evaluation.counterfactual_files import write_counterfactuals
    from veriground.evaluation.threshold import Fitted
    from veriground.evaluation.workflow import calibrate, evaluate
    from veriground.grounding.vocabulary import list_words
    from veriground.jobs.batch import run_batch
    from veriground.jobs.finding import find_all, find_many
    from veriground.video.workflow import align_captions, draw_timeline, render_clip, search_clip

_LAZY = {
    "CaptionCheck": "checks.captions",
    "CaptionClaim": "checks.caption_verdicts",
    "Fitted": "evaluation.threshold",
    "Hit": "collection.searching",
    "Hits": "collection.searching",
    "Index": "collection.index",
    "IndexReport": "collection.indexing",
    "LabelCheck": "checks.labels",
    "LabelFlag": "checks.label_ranking",
    "LabelReport": "collection.exporting",
    "LabelReview": "collection.reviewing",
    "align_captions": "video.workflow",
    "build_index": "collection.indexing",
    "calibrate": "evaluation.workflow",
    "check_caption": "checks.captions",
    "check_captions": "checks.captions",
    "check_labels": "checks.labels",
    "compare_audits": "audit.comparison",
    "draw_timeline": "video.workflow",
    "evaluate": "evaluation.workflow",
    "find_all": "jobs.finding",
    "find_many": "jobs.finding",
    "label": "collection.labelling",
    "list_words": "grounding.vocabulary",
    "measure_anisotropy": "audit.encoders",
    "render_clip": "video.workflow",
    "run_audit": "audit.workflow",
    "run_batch": "jobs.batch",
    "search_clip": "video.workflow",
    "stated_encoding": "datasets.text",
    "write_counterfactuals": "evaluation.counterfactual_files",
}
"""The workflows' names, to the modules that are imported when they are first used."""

__all__ = [
    "CaptionCheck",
    "CaptionClaim",
    "Evidence",
    "Fitted",
    "Grounder",
    "GroundingModel",
    "Guard",
    "Hit",
    "Hits",
    "Index",
    "IndexReport",
    "InputError",
    "LabelCheck",
    "LabelFlag",
    "LabelReport",
    "LabelReview",
    "Mask",
    "Match",
    "Outdated",
    "Prediction",
    "Result",
    "Scene",
    "VerigroundError",
    "align_captions",
    "build_index",
    "calibrate",
    "check_caption",
    "check_captions",
    "check_labels",
    "compare_audits",
    "draw_timeline",
    "evaluate",
    "find_all",
    "find_many",
    "label",
    "list_words",
    "measure_anisotropy",
    "open_model",
    "render_clip",
    "run_audit",
    "run_batch",
    "search_clip",
    "stated_encoding",
    "write_counterfactuals",
]


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_LAZY[name]}"), name)
