"""Figure 1 of Zang et al., drawn from the cells that `benchmarks.source.accuracy` has saved."""

import argparse
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from benchmarks.source.accuracy import FIGURE_NETWORKS, Cell
from engine.source.evaluation.metrics import LocatorEvaluation
from engine.source.locators.registry import LOCATORS
from engine.views.palette import get_topic_color

_SETTINGS = {"published": "T-SI as published", "strong": "strong topics"}
_MARKERS = {
    "posterior": "o",
    "topic_center": "s",
    "sample_path": "D",
    "rumor_center": "^",
    "sample_path as published": "x",
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path, help="the directory of the saved cells")
    parser.add_argument("output_file", type=Path)
    options = parser.parse_args()

    figure = Figure(figsize=(9, 6.5), layout="constrained")
    panels = figure.subplots(2, 2, sharex=True, sharey=True)
    cells = [Cell(network, 100, setting) for setting in _SETTINGS for network in FIGURE_NETWORKS]
    for panel, cell in zip(panels.flat, cells, strict=True):
        evaluation = LocatorEvaluation(pd.read_csv(options.directory / f"{cell}.csv"))
        fractions = evaluation.within_hops()
        print(f"\n{cell}\n{evaluation.summary()[['top_1', 'top_5', 'hops']].join(fractions.T).round(3).to_string()}")
        for index, (method, marker) in enumerate(_MARKERS.items()):
            title = LOCATORS[method].title if method in LOCATORS else "SamplePath as published"
            panel.plot(fractions[method], marker=marker, color=get_topic_color(index), label=title)
        panel.set(title=f"{cell.network}, {_SETTINGS[cell.setting]}", xlim=(-0.2, 5))
        panel.grid(alpha=0.3)
    figure.legend(handles=panels[0, 0].lines, loc="outside upper center", ncols=len(_MARKERS), frameon=False)
    figure.supxlabel("Hops from the first pick to the source")
    figure.supylabel("Share of cascades within that distance")
    figure.savefig(options.output_file, dpi=90)


if __name__ == "__main__":
    main()
