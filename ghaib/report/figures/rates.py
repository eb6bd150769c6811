"""Figures of the models' rates, and of the tests between them."""

import math
from collections.abc import Mapping, Sequence
from textwrap import fill
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from ghaib.report.figures.style import BLUE, GREY, canvas, matrix, model_look, name_rows, short
from ghaib.stats import METRICS, Estimate, Rates, Statistics, p_value, percent

_SHADES = {"instability": (BLUE, "#E3F0F8"), "missed_in_urdu": ("#B34E00", "#FBECE0")}


def _points(axes: Axes, points: Sequence[tuple[float, Estimate]], look: dict[str, Any]) -> None:
    known = [(y, e.value, e.low, e.high) for y, e in points if e.n]
    if known:
        y, value, low, high = np.array(known).T * [[1], [100], [100], [100]]
        axes.hlines(y, low, high, color=look["color"], linewidth=1)
        axes.plot(value, y, linestyle="", markersize=4, clip_on=False, zorder=3, **look)


def _scale(axes: Axes, title: str, room: float) -> None:
    axes.set(title=title, xlim=(0, room * max(axes.dataLim.x1, 1)))
    axes.grid(axis="x")


def by_model(statistics: Statistics) -> Figure:
    models = statistics.models
    figure, panels = canvas(0.26 * len(models) + 0.65, 2)
    for axes, metric in zip(panels, METRICS, strict=True):
        for y, model in enumerate(models):
            rate = getattr(model.rates, metric)
            _points(axes, [(y, rate)], model_look(y))
            axes.annotate(
                percent(rate.value) or rate.undefined,
                (100 * (rate.high or 0), y),
                (5, 0),
                textcoords="offset points",
                va="center",
                bbox={"facecolor": "white", "linewidth": 0, "pad": 0.8},
            )
        _scale(axes, f"{statistics.metric_name(metric)} (%)", 1.18)
        spread = statistics.summary.overall[metric]
        if spread.models > 1 and spread.median is not None:
            axes.axvline(100 * spread.median, color=GREY, linestyle="--", linewidth=0.8, zorder=1)
            axes.set_title(f"median {percent(spread.median)}", loc="right", size=7.5)
    name_rows(panels, [model.model for model in models])
    return figure


def by_dataset(statistics: Statistics, titles: Mapping[str, str]) -> Figure:
    datasets = list(statistics.summary.by_dataset)
    models = [(i, model) for i, model in enumerate(statistics.models) if model.n]
    names = [short(model.model) for _, model in models]
    across = min(len(models), 110 // (max(map(len, names)) + 5))
    height = len(datasets) * (0.085 * len(models) + 0.14) + 0.15 * math.ceil(len(models) / across)
    figure, panels = canvas(height + 0.65, 2)
    for axes, metric in zip(panels, METRICS, strict=True):
        for rank, (position, model) in enumerate(models):
            offset = (rank + 1) / (len(models) + 1) - 0.5
            points = [
                (y + offset, getattr(model.by_dataset[name], metric))
                for y, name in enumerate(datasets)
                if name in model.by_dataset
            ]
            _points(axes, points, model_look(position))
        _scale(axes, f"{statistics.metric_name(metric)} (%)", 1.05)
        for y in range(0, len(datasets), 2):
            axes.axhspan(y - 0.5, y + 0.5, color="#F5F5F5", linewidth=0, zorder=0)
    name_rows(panels, [titles.get(name, name) for name in datasets])
    handles = [Line2D([], [], markersize=4, linewidth=1, **model_look(i)) for i, _ in models]
    figure.legend(handles, names, loc="outside upper center", ncols=across)
    return figure


def with_control(statistics: Statistics, titles: Mapping[str, str]) -> Figure:
    models = statistics.models
    columns: list[tuple[str, list[Rates | None]]] = [
        (titles.get(name, name), [model.by_dataset.get(name) for model in models])
        for name in statistics.summary.by_dataset
    ]
    main = len(columns)
    columns += [
        (f"{titles.get(name, name)} (control)", [m.control_by_dataset.get(name) for m in models])
        for name in dict.fromkeys(name for model in models for name in model.control_by_dataset)
    ]
    if any(model.noise_floor.n for model in models):
        columns.append(("Noise floor", [model.noise_floor for model in models]))
    by_model = zip(*(rates for _, rates in columns), strict=True)
    values = [[r.instability.value if r else None for r in row] for row in by_model]
    shades = np.nan_to_num(np.array(values, float))
    figure, axes = matrix(
        [model.model for model in models],
        [
            fill(short(name), 10, break_long_words=False, break_on_hyphens=False)
            for name, _ in columns
        ],
        colormaps["Blues"](0.04 + 0.86 * shades / max(shades.max(), 0.01)),
        [[percent(value) or "no rows" for value in row] for row in values],
    )
    axes.set_title("Instability (%)")
    if main < len(columns):
        axes.axvline(main - 0.5, color="white", linewidth=6)
    return figure


def significance(statistics: Statistics) -> Figure:
    names = [model.model for model in statistics.models if not model.as_written_only]
    colours = np.ones((len(names), len(names), 3))
    texts = [[""] * len(names) for _ in names]
    for pair in statistics.pairs:
        a, b = names.index(pair.a), names.index(pair.b)
        for metric, row, column in (("instability", a, b), ("missed_in_urdu", b, a)):
            test, (dark, light) = getattr(pair, metric), _SHADES[metric]
            colours[row, column] = to_rgb(dark if test.significant else light)
            texts[row][column] = "no rows"
            if pair.n:
                gap = (test.only_first - test.only_second) * (1 if row == a else -1) / pair.n
                points = ("+" * (gap > 0) + percent(gap)).replace("-", "\N{MINUS SIGN}")
                star = "*" if test.significant else ""
                p = p_value(test.p_adjusted)
                texts[row][column] = f"{points}{star}\np{'' if '<' in p else '='}{p}"
    figure, _ = matrix(names, list(map(short, names)), colours, texts, row_height=0.42)
    handles = [
        Patch(color=colour, label=f"{statistics.metric_name(metric)}, {verdict}")
        for metric in METRICS
        for colour, verdict in zip(_SHADES[metric], ("significant", "not significant"), strict=True)
    ]
    figure.set_figheight(figure.get_figheight() + 0.2)
    figure.legend(handles=handles, loc="outside upper right", ncols=2)
    return figure
