"""A sheet of translations for a bilingual reader, and the rows that its verdicts exclude."""

from collections.abc import Iterable
from itertools import compress

import numpy as np

from ghaib.errors import GhaibError
from ghaib.files import StrPath
from ghaib.printing import write_csv
from ghaib.provenance import digest
from ghaib.reading import Columns, read_table
from ghaib.stats.comparison import to_comparison
from ghaib.stats.document import Statistics
from ghaib.stats.reading.coding import Codes
from ghaib.stats.reading.source import LoadedResults, ResultsSource, load_results
from ghaib.stats.records import URDU
from ghaib.stats.review.sheets import check_sheet, read_verdicts
from ghaib.stats.settings import StatsSettings

TRANSLATION_VERDICTS = ("right", "wrong", "unsure")
_COLUMNS = ("key", "dataset", "id", "text", "translation", "verdict", "notes")


def write_translation_sheet(
    source: ResultsSource, out: StrPath, settings: StatsSettings | None = None, *, size: int = 200
) -> int:
    """Write a seeded random sample of the translations behind the rates. Returns how many.

    The sheet shows no model and no label, so that neither can sway the reader. A larger sample of
    the same results begins with the smaller one.
    """
    if size < 1:
        raise GhaibError(f"A sheet needs at least 1 translation, not {size}.", size)
    check_sheet(out)
    loaded = load_results(source)
    run, headline = loaded.run, (settings or StatsSettings()).headline
    comparison = to_comparison(loaded, headline, run.protocol, run.language or URDU)
    results, rows = comparison.results, np.flatnonzero(comparison.clean).tolist()
    texts, translations = results.texts("text", rows), comparison.translations(rows)
    found = {
        key: (key, results.dataset[row], results.id[row], text, translation, "", "")
        for key, row, text, translation in zip(
            comparison.translation_keys(rows), rows, texts, translations, strict=True
        )
        if text and translation
    }
    if not found:
        raise GhaibError(
            f"{results.table.origin} has no row with two labels and a text under both `text` and "
            f"`{comparison.translation_column}`. Give the run folder, or a table with those."
        )
    chosen = sorted(found, key=lambda key: digest([run.seed, key]))[:size]
    write_csv(out, _COLUMNS, map(found.__getitem__, chosen))
    return len(chosen)


def read_translation_verdicts(sheet: Columns) -> Codes:
    """As `read_verdicts`. A verdict must have its key, and no translation may be judged twice."""
    verdicts = read_verdicts(sheet, TRANSLATION_VERDICTS)
    keys, first_rows = _keys(sheet), dict[str, int]()
    for row in np.flatnonzero(verdicts < len(TRANSLATION_VERDICTS)).tolist():
        if not keys[row]:
            raise GhaibError(
                f"{sheet.origin}: data row {row + 1} has a verdict but no `key`. Copy the key "
                "from a new sheet of the same results.",
                sheet.origin,
            )
        if (first := first_rows.setdefault(keys[row], row)) != row:
            raise GhaibError(
                f"{sheet.origin}: data rows {first + 1} and {row + 1} judge the same translation. "
                "Remove one, or keep each reader's verdicts in a file of their own.",
                sheet.origin,
            )
    return verdicts


def check_sheet_is_of(path: StrPath, source: LoadedResults, statistics: Statistics) -> None:
    """Refuse a sheet that is mostly of other translations, and so says little about these."""
    sheet = read_table(path, need=("verdict",))
    if "key" not in sheet:
        return
    comparison = to_comparison(
        source, statistics.headline, statistics.protocol, statistics.language
    )
    rows = np.flatnonzero(comparison.clean).tolist()
    keys = set(_keys(sheet)) - {""}
    others = keys.difference(comparison.translation_keys(rows))
    if any(comparison.translations(rows)) and 2 * len(others) > len(keys):
        raise GhaibError(
            f"{len(others):,} of the {len(keys):,} translations in {path} are not behind these "
            "rates. Leave it out, or review a new sheet from `ghaib stats review-sheet "
            "--translations`.",
            path,
        )


def rejected_translations(sheets: Iterable[StrPath]) -> list[str]:
    """The keys of the translations that any of the sheets calls wrong."""
    rejected: set[str] = set()
    for path in sheets:
        sheet = read_table(path, need=("verdict",))
        if "key" not in sheet:
            raise GhaibError(
                f"{path} has no `key` column, so it cannot exclude rows. Give a sheet from "
                "`ghaib stats review-sheet --translations`.",
                path,
            )
        wrong = read_translation_verdicts(sheet) == TRANSLATION_VERDICTS.index("wrong")
        rejected.update(compress(_keys(sheet), wrong))
    return sorted(rejected)


def _keys(sheet: Columns) -> list[str]:
    return [key.strip().casefold() for key in sheet["key"]]
