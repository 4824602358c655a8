"""The audit as one HTML file that loads nothing else."""

from collections.abc import Sequence
from pathlib import Path

from veriground.audit import figures, findings
from veriground.audit.captions import REASONS, SETS
from veriground.audit.measures import METRICS
from veriground.audit.store import Row
from veriground.core.errors import require
from veriground.core.files import write_atomically


def write_report(summary: Row, records: Sequence[Row], samples: Sequence[Row], path: Path) -> None:
    jinja = require("jinja2", "audit")
    environment = jinja.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    for show in (findings.percent, findings.number, findings.matters):
        environment.filters[show.__name__] = show
    sets, space = summary.get("approximation", {}), summary["anisotropy"]
    template = Path(__file__).with_name("report.html").read_text("utf-8")
    page = environment.from_string(template).render(
        **summary,
        SETS=SETS,
        REASONS=REASONS,
        METRICS=METRICS,
        photo=figures.photo,
        cosines=figures.cosines(space),
        object_bins=figures.bins({name: each for name, each in sets.items() if name != "context"}),
        context_bins=figures.bins({name: each for name, each in sets.items() if name == "context"}),
        examples=figures.examples(records, samples, space["settings"]["seed"]),
    )
    write_atomically(path, page.encode(errors="replace"))
