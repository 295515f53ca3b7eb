"""Accuracy against speed, on no background, in colours that read on both white and black."""

from collections.abc import Mapping
from pathlib import Path

import matplotlib as mpl
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter

from benchmarks.peers.results import Result
from benchmarks.peers.systems import REFERENCE, Libner, Pipeline, System

_GREY, _BLUE = "#767d86", "#2f7fe0"
_STYLE = {
    "svg.fonttype": "none",
    "svg.hashsalt": "libner",  # the same figures give the same file
    "font.family": "sans-serif",
    "font.sans-serif": ["Helvetica", "Arial", "DejaVu Sans"],
    "axes.spines.top": False,
    "axes.spines.right": False,
    "grid.alpha": 0.2,
    **dict.fromkeys(("axes.edgecolor", "axes.labelcolor", "grid.color"), _GREY),
    **dict.fromkeys(("xtick.color", "ytick.color"), _GREY),
}


def draw(results: Mapping[System, Result], path: Path) -> None:
    with mpl.rc_context(_STYLE):
        figure = Figure(figsize=(6.8, 3.8), layout="constrained")
        axes = figure.add_subplot(xscale="log")
        for system, result in results.items():
            ours = isinstance(system, Libner)
            colour, point = _BLUE if ours else _GREY, (result.speed, result.headline)
            axes.scatter(*point, s=70 if ours else 40, color=colour, zorder=2)
            label, offset, alignment = system.label.removeprefix("dslim/"), (0, 8), "center"
            if system == REFERENCE:  # the pipelines lie close together
                offset = (0, -15)
            elif isinstance(system, Pipeline):
                offset, alignment = (7, -3), "left"
            axes.annotate(
                f"{label} (sample)" if result.is_sampled else label,
                point,
                xytext=offset,
                textcoords="offset points",
                horizontalalignment=alignment,
                color=colour,
                weight="bold" if ours else "normal",
            )
        axes.margins(0.2, 0.15)
        axes.grid()
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        axes.xaxis.set_major_formatter("{x:,.0f}")
        axes.xaxis.set_minor_formatter(NullFormatter())
        axes.set_xlabel("Words a second on two cores, start-up included (log scale)")
        axes.set_ylabel("Mean F1 on news, novels and OCR")
        figure.savefig(path, transparent=True, metadata={"Date": None})
