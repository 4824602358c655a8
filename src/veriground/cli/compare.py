"""Set audits side by side, and say whether their models saw the same captions."""

from argparse import ArgumentParser, Namespace

from veriground import compare_audits
from veriground.audit.findings import number
from veriground.cli import options
from veriground.evaluation.report import aligned


def configure(parser: ArgumentParser) -> None:
    options.add_path(parser, "runs", "the --out of an audit", "run", nargs="+")
    options.add_json(parser, "print the figures")


def run(arguments: Namespace) -> int:
    found = compare_audits(arguments.runs)
    runs = found["runs"]
    lines = [[key, *(str(each[key]) for each in runs)] for key in ("run", "model", "photos")]
    lines.append(["bins", *("a proxy's" if each["proxy"] else "its own" for each in runs)])
    lines.append(["captions a set", *(", ".join(map(str, r["captions"].values())) for r in runs)])
    lines += [[name, *(number(r["figures"][name]) for r in runs)] for name in runs[0]["figures"]]
    same = "They saw the same captions on the same photos."
    different = "They did not see the same captions and photos; audit --captions RUN shares them."
    options.show(arguments, found, aligned(lines), same if found["same_captions"] else different)
    return 0
