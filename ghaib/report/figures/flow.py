"""How labels flow from the post as written to its translation."""

from collections.abc import Sequence
from itertools import product

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import NDArray

from ghaib.report.figures.style import LABEL_COLOURS, canvas, short
from ghaib.report.words import count, share
from ghaib.stats import ModelStatistics, Statistics

_GAP = 0.19
_X = np.linspace(0, 1, 40)
_EASE = _X * _X * (3 - 2 * _X)
_COLOURS = LABEL_COLOURS | {"harmful": LABEL_COLOURS["hate"]}


def label_flow(statistics: Statistics) -> Figure:
    tiers: dict[str | None, list[ModelStatistics]] = {}
    for model in statistics.counted_models:
        tiers.setdefault("two-way" if model.two_way else model.tier, []).append(model)
    untiered = "other" if tiers.keys() - {None, "two-way"} else "three-way"
    figure, panels = canvas(3, len(tiers))
    for axes, (tier, models) in zip(panels, tiers.items(), strict=True):
        counts = np.sum([model.flow for model in models], axis=0)
        name = short(tier or (untiered if len(tiers) > 1 else "all"), 20).capitalize()
        changed = share(1 - counts.trace() / counts.sum())
        axes.set_title(
            f"{name} ({count(len(models), 'model')})\n{changed} of labels change", loc="center"
        )
        _bands(axes, counts / counts.sum(), models[0].labels, margin=0.25 * len(tiers))
    return figure


def _bands(axes: Axes, shares: NDArray[np.float64], labels: Sequence[str], margin: float) -> None:
    classes, colours = len(labels), [_COLOURS[label] for label in labels]
    sizes = shares.sum(axis=1), shares.sum(axis=0)
    left, right = (np.cumsum(size) - size + _GAP * np.arange(classes) for size in sizes)
    for first, second in product(range(classes), repeat=2):
        start, end = (
            left[first] + shares[first, :second].sum(),
            right[second] + shares[:first, second].sum(),
        )
        top = start + (end - start) * _EASE
        moved = first != second
        bottom, alpha = top + shares[first, second], 0.75 if moved else 0.2
        axes.fill_between(_X, top, bottom, color=colours[first], alpha=alpha, lw=0, zorder=moved)
    for x, side, tops, size in ((0, -1, left, sizes[0]), (1, 1, right, sizes[1])):
        axes.bar([x + 0.02 * side] * classes, size, 0.04, bottom=tops, color=colours, zorder=3)
        for label, top, height in zip(labels, tops, size, strict=True):
            text, align = f"{label.capitalize()}\n{share(height)}", "left" if x else "right"
            axes.text(
                x + 0.07 * side, top + height / 2, text, ha=align, va="center", visible=height > 0
            )
    axes.set(xlim=(-margin, 1 + margin), ylim=(1.04 + (classes - 1) * _GAP, -0.04), yticks=[])
    axes.set_xticks([0, 1], ["As written", "In English"])
    axes.spines[:].set_visible(False)
