"""Figures of the corpora."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import ScaledTranslation

from ghaib.corpora import Manifest
from ghaib.report.figures import style
from ghaib.report.figures.style import canvas, matrix, model_look, name_rows, short
from ghaib.report.words import variety_name

_ROLES = {
    "native": style.GREEN,
    "native_mixed": style.INK,
    "romanised": style.SKY,
    "romanised_mixed": style.YELLOW,
    "english": style.GREY,
    "other": style.PALE,
}
_LABELS = {
    "hate": style.RED,
    "offensive": style.ORANGE,
    "harmful": style.PURPLE,
    "normal": style.BLUE,
    "unknown": style.PALE,
}


def composition(manifest: Manifest, titles: Mapping[str, str]) -> Figure:
    kept = [source.kept for source in manifest.sources.values()]
    figure, panels = canvas(0.21 * len(kept) + 1.15, 2)
    varieties = {
        name: _ROLES[variety.role]
        for source in manifest.sources
        for name, variety in manifest.profile(source).varieties.items()
    }
    sides = (("Variety (%)", "varieties", varieties), ("Label (%)", "labels", _LABELS))
    for axes, (title, field, colours) in zip(panels, sides, strict=True):
        left = np.zeros(len(kept))
        for name, colour in colours.items():
            widths = [100 * getattr(k, field).get(name, 0) / max(k.rows, 1) for k in kept]
            if any(widths):
                axes.barh(
                    range(len(kept)),
                    widths,
                    0.72,
                    left=left,
                    color=colour,
                    label=variety_name(name),
                )
                left = left + widths
        axes.set(title=title, xlim=(0, 100))
        if left.any():
            below = axes.transAxes + ScaledTranslation(0, -0.22, figure.dpi_scale_trans)
            place: dict[str, Any] = {"bbox_to_anchor": (0, 0), "bbox_transform": below}
            axes.legend(
                loc="upper left", ncols=2, borderpad=0, borderaxespad=0, fontsize=7, **place
            )
    name_rows(panels, [titles[name] for name in manifest.sources])
    return figure


def overlap(manifest: Manifest, titles: Mapping[str, str]) -> Figure:
    shared = {(pair.a, pair.b): pair.texts for pair in manifest.overlap}
    sources = list(manifest.sources)
    counts = np.array([[shared.get((a, b), 0) for b in sources] for a in sources])
    colours = colormaps["Blues"](0.03 + 0.87 * np.log1p(counts) / np.log1p(max(counts.max(), 1)))
    colours[np.diag_indices(len(sources))] = 1
    names = [short(titles[name]) for name in sources]
    figure, axes = matrix(
        names, names, colours, [[f"{n:,}" if n else "" for n in row] for row in counts]
    )
    axes.set_title("Shared texts")
    return figure


def period(date: str | None) -> tuple[float, float] | None:
    """The start and end, in years, of a date that begins YYYY or YYYY-MM."""
    found = re.match(r"(\d{4})(?:-(\d\d)|$)", date or "")
    if not found:
        return None
    year = int(found[1])
    return (
        (year + (int(found[2]) - 1) / 12, year + int(found[2]) / 12)
        if found[2]
        else (year, year + 1)
    )


def timeline(corpora: Mapping[str, str | None], models: Mapping[str, str | None]) -> Figure:
    groups = (
        [(name, date, {"color": style.GREY, "marker": "o"}) for name, date in corpora.items()],
        [(name, date, model_look(i)) for i, (name, date) in enumerate(models.items())],
    )
    dated = [
        sorted(
            ((span, name, look) for name, date, look in group if (span := period(date))),
            key=lambda item: item[:2],
        )
        for group in groups
    ]
    items = dated[0] + dated[1]
    figure, (axes,) = canvas(0.18 * len(items) + 0.5)
    for y, ((start, end), _, look) in enumerate(items):
        if end - start == 1:
            axes.hlines(y, start, end, color=look["color"], linewidth=4, alpha=0.6)
        else:
            axes.plot((start + end) / 2, y, markersize=5, clip_on=False, zorder=3, **look)
    for title, first, group in (("Corpora", 0, dated[0]), ("Models", len(dated[0]), dated[1])):
        if group:
            middle = first + (len(group) - 1) / 2
            axes.text(
                1.02,
                middle,
                title,
                transform=axes.get_yaxis_transform(),
                va="center",
                size=9,
            )
    if all(dated):
        axes.axhline(len(dated[0]) - 0.5, color=style.GREY, linewidth=0.6)
    name_rows([axes], [name for _, name, _ in items])
    spans = np.array([span for span, _, _ in items])
    axes.set_xlim(np.floor(spans.min()), np.ceil(spans.max()))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.ticklabel_format(axis="x", useOffset=False)
    axes.grid()
    return figure
