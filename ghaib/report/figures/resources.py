"""Figures of the corpora."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.figure import Figure
from matplotlib.transforms import ScaledTranslation

from ghaib.corpora import Manifest, SourceRecord
from ghaib.report.figures import style
from ghaib.report.figures.style import canvas, name_rows, short
from ghaib.report.words import count, share

_LEAST_SHARE, _LEAST_TEXTS, _MOST_OVERLAPS = 0.01, 10, 8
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


class OverlapShare(NamedTuple):
    """The `texts` of `source` that `other` also has, and their share of its raw rows."""

    share: float
    texts: int
    source: str
    other: str


def composition(
    manifest: Manifest, sources: Mapping[str, SourceRecord], titles: Mapping[str, str]
) -> Figure:
    kept = [source.kept for source in sources.values()]
    figure, panels = canvas(0.21 * len(kept) + 1.2, 2, width_ratios=[4, 3])
    known = manifest.profile().varieties
    varieties = {name: _ROLES[variety.role] for name, variety in known.items()}
    sides = (("Variety (%)", "varieties", varieties), ("Label (%)", "labels", _LABELS))
    for axes, (title, field, colours) in zip(panels, sides, strict=True):
        left = np.zeros(len(kept))
        for name, colour in colours.items():
            widths = [100 * getattr(k, field).get(name, 0) / max(k.rows, 1) for k in kept]
            if any(widths):
                label = known[name].title if field == "varieties" else name.capitalize()
                axes.barh(range(len(kept)), widths, 0.72, left=left, color=colour, label=label)
                left = left + widths
        axes.set(title=title, xlim=(0, 100))
        if left.any():
            below = axes.transAxes + ScaledTranslation(0, -0.22, figure.dpi_scale_trans)
            place: dict[str, Any] = {"bbox_to_anchor": (0, 0), "bbox_transform": below}
            axes.legend(
                loc="upper left", ncols=2, borderpad=0, borderaxespad=0, fontsize=8.5, **place
            )
    name_rows(panels, [titles[name] for name in sources])
    return figure


def large_overlaps(manifest: Manifest) -> list[OverlapShare]:
    """The largest first, with each pair once, from the side for which it is the larger share."""
    shares = (
        OverlapShare(pair.texts / manifest.sources[pair.a].raw_rows, pair.texts, pair.a, pair.b)
        for pair in manifest.overlap
        if pair.texts >= _LEAST_TEXTS
    )
    pairs = {frozenset((s.source, s.other)): s for s in sorted(shares) if s.share >= _LEAST_SHARE}
    return sorted(pairs.values(), reverse=True)[:_MOST_OVERLAPS]


def overlap(overlaps: Sequence[OverlapShare], titles: Mapping[str, str]) -> Figure:
    figure, (axes,) = canvas(0.34 * len(overlaps) + 0.6)
    rows = range(len(overlaps))
    whole = axes.barh(rows, 100, 0.7, color="#EEEEEE")
    axes.barh(rows, [100 * found.share for found in overlaps], 0.7, color=style.BLUE)
    labels = [f"{share(found.share)} ({count(found.texts, 'text')})" for found in overlaps]
    axes.bar_label(whole, labels, padding=4)
    names = [f"{short(titles[o.source])},\nalso in {short(titles[o.other])}" for o in overlaps]
    axes.set(xlim=(0, 100), xlabel="Share of the first corpus's raw rows (%)")
    axes.set_yticks(rows, names)
    axes.invert_yaxis()
    return figure
