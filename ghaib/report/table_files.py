"""A table as files for a paper, each with its signature."""

from dataclasses import replace
from pathlib import Path

from ghaib.files import write_file
from ghaib.printing import Table, render, write_csv
from ghaib.report.blocks import Exhibit

_ROWS_A_PAGE = 36


def write_table(exhibit: Exhibit, folder: Path) -> None:
    table, whole = exhibit.table, exhibit.whole or exhibit.table
    rows = ([*row, table.signature] for row in whole.rows)
    write_csv(folder / f"{table.name}.csv", [*whole.columns, "Signature"], rows)
    write_file(folder / f"{table.name}.md", render(table, "markdown"))
    write_file(folder / f"{table.name}.tex", _latex(table))


def _latex(table: Table) -> str:
    """A long table in parts, since LaTeX lets a float run off the foot of the page."""
    parts = (
        replace(
            table,
            title=table.title + (" (continued)" if start else ""),
            name=table.name + (f"-from-{start + 1}" if start else ""),
            rows=table.rows[start : start + _ROWS_A_PAGE],
        )
        for start in range(0, len(table.rows), _ROWS_A_PAGE)
    )
    return "\n".join(render(part, "latex") for part in parts)
