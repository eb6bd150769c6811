"""Figures of the audit."""

from collections import Counter

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from ghaib.audit import Audit, LanguageCoverage, Paper
from ghaib.report.figures.style import BLUE, GREY, PALE, RED, SKY, canvas, name_rows

_MOST_SPOKEN, _MOST_STUDIED = 14, 8


def papers_and_speakers(audit: Audit, focus: LanguageCoverage) -> Figure:
    def papers(row: LanguageCoverage) -> int:
        return len(row.studied or ()) if audit.full_text else len(row.mentioned)

    ranked = sorted(audit.languages, key=lambda row: -(row.speakers or 0))
    studied = sorted(filter(papers, ranked), key=lambda row: -papers(row))
    chosen = {focus.code, *(row.code for row in ranked[:_MOST_SPOKEN] + studied[:_MOST_STUDIED])}
    rows = [row for row in ranked if row.code in chosen]
    figure, (left, right) = canvas(0.17 * len(rows) + 0.5, 2, width_ratios=[2, 3])
    y = range(len(rows))
    millions = [(row.speakers or 0) / 1e6 for row in rows]
    bars = left.barh(y, millions, 0.7, color=[RED if r.code == focus.code else GREY for r in rows])
    shown = [f"{m:,.0f}" if m >= 1 else "<1" if m else "not known" for m in millions]
    left.bar_label(bars, shown, padding=3)
    wider = "Studied" if audit.full_text else "Mentioned"
    right.barh(y, list(map(papers, rows)), 0.7, color=SKY, label=wider)
    right.barh(y, [len(r.dedicated) for r in rows], 0.7, color=BLUE, label="(Dedicated)")
    for position, row in enumerate(rows):
        end = max(papers(row), len(row.dedicated))
        label = f"{papers(row):,} ({len(row.dedicated):,})" if end else "0"
        right.annotate(label, (end, position), (3, 0), textcoords="offset points", va="center")
    right.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=2, borderaxespad=0)
    name_rows([left, right], [row.name for row in rows])
    for axes, title in ((left, "Speakers (millions)"), (right, "Papers")):
        axes.set(title=title, xticks=[], xlim=(0, 1.2 * max(axes.dataLim.x1, 1)))
        axes.spines["bottom"].set_visible(False)
        for position in (i for i, row in enumerate(rows) if row.code == focus.code):
            axes.axhspan(position - 0.5, position + 0.5, color=RED, alpha=0.12, lw=0, zorder=0)
    return figure


def papers_by_year(audit: Audit, focus: LanguageCoverage) -> Figure:
    silent = "No language stated" if audit.full_text else "No language named"
    kinds = {focus.name: RED, "Another language": BLUE, "English only": SKY, silent: PALE}
    if audit.full_text and audit.full_text.unread:
        kinds["Unread"] = GREY

    def kind_of(paper: Paper) -> str:
        codes = {found.code for found in (paper.studied if audit.full_text else paper.evidence)}
        fits = focus.code in codes, codes - {"en"}, codes, not paper.unread, True
        return next(kind for kind, fit in zip(kinds, fits, strict=False) if fit)

    counts = Counter((paper.year, kind_of(paper)) for paper in audit.records)
    years = sorted({year for year, _ in counts})
    figure, (axes,) = canvas(2.3)
    stacked = np.zeros(len(years))
    for kind, colour in kinds.items():
        heights = [counts[year, kind] for year in years]
        axes.bar(
            years, heights, 0.7, bottom=stacked, color=colour, label=f"{kind} ({sum(heights):,})"
        )
        stacked = stacked + heights
    axes.set(
        ylabel="Papers", xlim=(years[0] - 0.7, years[-1] + 0.7), ylim=(0, 1.05 * stacked.max())
    )
    axes.xaxis.set_major_locator(MaxNLocator(14, integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))
    axes.yaxis.set_major_locator(MaxNLocator(5, integer=True, steps=[1, 2, 5, 10]))
    axes.ticklabel_format(useOffset=False)
    axes.grid(axis="y")
    figure.legend(loc="outside upper center", ncols=4 if len(kinds) == 4 else 3)
    return figure
