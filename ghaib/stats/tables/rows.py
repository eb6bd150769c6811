"""Tables of the sample, and of the rows that were left out."""

from ghaib.printing import Cell, Table
from ghaib.stats.document import Statistics
from ghaib.stats.rates import RATES
from ghaib.stats.reading.results import REASONS
from ghaib.stats.tables.cells import percent
from ghaib.stats.tables.wording import rate_columns


def exclusions(statistics: Statistics) -> Table:
    counts = [model.exclusions for model in statistics.models]
    reasons = [
        r for r in REASONS if r in ("refused", "error") or any(c.reasons.get(r) for c in counts)
    ]
    what, kept = "rates", "Clean rows"
    if not statistics.compared_models:  # a label as written is then all that a row needs
        what, kept = "scores", "Labelled"
        reasons = [r for r in reasons if r not in ("already_english", "as_written_only")]
    left_out = [[c.control, *(c.reasons[r] for r in reasons)] for c in counts]
    numbers = [[c.rows, *out, c.rows - sum(out)] for c, out in zip(counts, left_out, strict=True)]
    rows: list[list[Cell]] = [
        [model.model, *row] for model, row in zip(statistics.models, numbers, strict=True)
    ]
    headings = [r.replace("_", " ").capitalize().replace("english", "English") for r in reasons]
    if len(rows) > 1:
        rows.append(["Total", *map(sum, zip(*numbers, strict=True))])
    return Table(
        f"Rows left out of the {what}",
        ["Model", "Rows", "Control", *headings, kept],
        rows,
        "The other columns add up to the rows. A row counts once, under its first failure.",
    )


def bounds(statistics: Statistics) -> Table:
    rows: list[list[Cell]] = []
    for model in statistics.models:
        if bounds := model.exclusions.bounds:
            ranges = (" to ".join(map(percent, bounds.get(name, ()))) for name in RATES)
            rows.append([model.model, model.n, model.rates.excluded, *ranges])
    return Table(
        "How far the excluded rows could move each rate",
        ["Model", "Clean rows", "Excluded", *rate_columns(statistics)],
        rows,
        "The lowest and highest rate that any labels in the place of the missing ones could give. "
        "These are not confidence intervals.",
    )


def datasets(statistics: Statistics) -> Table:
    return Table(
        "The sample of each dataset",
        ["Dataset", "Control", "Label basis", "Posts", "Unique texts", "Rows", "With two labels"],
        [
            [
                d.dataset,
                d.control,
                ", ".join(d.label_basis),
                d.posts,
                d.unique_texts,
                d.rows,
                d.clean,
            ]
            for d in statistics.datasets
        ],
        "A row is one post for one model.",
    )
