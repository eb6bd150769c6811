"""The figure of the tests between models."""

import numpy as np
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from ghaib.report.figures.style import BLUE, matrix, short, signed
from ghaib.stats import METRICS, Statistics

_SHADES = {"instability": (BLUE, "#E3F0F8"), "missed_in_urdu": ("#B34E00", "#FBECE0")}
_MOST_WITH_FIGURES = 12


def differences(statistics: Statistics) -> Figure:
    names = [model.model for model in statistics.counted_models]
    colours = np.ones((len(names), len(names), 3))
    texts = [[""] * len(names) for _ in names]
    for pair in statistics.counted_pairs:
        a, b = names.index(pair.a), names.index(pair.b)
        for metric, row, column in (("instability", a, b), ("missed_in_urdu", b, a)):
            test, (dark, light) = getattr(pair, metric), _SHADES[metric]
            colours[row, column] = to_rgb(dark if test.significant else light)
            gap = (test.only_first - test.only_second) * (1 if row == a else -1) / pair.n
            shown = signed(gap) + ("*" if test.significant else "")
            if len(names) > _MOST_WITH_FIGURES:  # there is room only for the sign
                shown = shown[0] if test.significant else ""
            texts[row][column] = shown
    figure, _ = matrix(names, list(map(short, names)), colours, texts)
    handles = [
        Patch(color=colour, label=f"{statistics.metric_name(metric)}, {verdict}")
        for metric in METRICS
        for colour, verdict in zip(_SHADES[metric], ("significant", "not significant"), strict=True)
    ]
    figure.set_figheight(figure.get_figheight() + 0.2)
    figure.legend(handles=handles, loc="outside upper right", ncols=2)
    return figure
