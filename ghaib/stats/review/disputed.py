"""A sheet of the posts that a dataset calls Hate and every model calls Normal."""

from ghaib.files import StrPath
from ghaib.labels import LABELS
from ghaib.printing import write_csv
from ghaib.provenance import digest
from ghaib.stats.disputed import disputed_posts
from ghaib.stats.reading.source import ResultsSource, load_results
from ghaib.stats.review.sheets import check_sheet

LABEL_VERDICTS = (*LABELS, "unsure")


def write_review_sheet(source: ResultsSource, out: StrPath) -> int:
    """Write the posts with direct gold Hate that are Normal, as written, for every model.

    They come in a seeded random order, so the top of the sheet is a fair sample. Returns how many
    there are.
    """
    check_sheet(out)
    loaded = load_results(source)
    results = loaded.results
    rows = disputed_posts(loaded).rows.tolist()
    posts = [
        (results.dataset[row], results.id[row], text, "", "")
        for row, text in zip(rows, results.texts("text", rows), strict=True)
    ]
    posts.sort(key=lambda post: digest([loaded.run.seed, *post[:2]]))
    write_csv(out, ("dataset", "id", "text", "verdict", "notes"), posts)
    return len(posts)
