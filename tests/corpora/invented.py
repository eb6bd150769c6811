"""Small invented corpora for the tests of the build. The labels mean nothing."""

import csv
import random

from ghaib.corpora import CorporaSettings, Source, build_release

RAIN = "آج شہر میں بہت تیز بارش ہو رہی ہے اور سڑکیں پانی سے بھر گئی ہیں"
BOOK = "میں نے کل لائبریری سے ایک نئی کتاب لی اور رات بھر پڑھتا رہا"
TEA = "yaar aaj chai bohat achi bani hai sab ko pasand aayi"
MATCH = "kal ka match dekhne hum sab dost stadium jayen ge"

BINARY = {"labels": {"1": "harmful", "0": "normal"}}
PARTIAL = {"labels": {"1": "hate", "0": "unknown"}}


def unrelated(count, seed=0):
    """Posts of common Roman Urdu words in random order, of which no two are near copies."""
    words = f"{TEA} {MATCH} mausam kitab sarak barish subah ghar gari bazaar khana pani".split()
    choose = random.Random(seed).choices
    return [" ".join(choose(words, k=12)) for _ in range(count)]


def write_rows(path, rows, header=("text", "label"), **dialect):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, **dialect).writerows([header, *rows] if header else rows)
    return path


def build(folder, protocol="default", language=None, **corpora):
    """Build sources given as rows of (text, label[, split]), or as (rows, settings).

    A source has splits of its own if any row names one. Its other rows are then in train.
    """
    sources = {}
    for name, given in corpora.items():
        rows, options = given if isinstance(given, tuple) else (given, {})
        header = ("text", "label", "split")[: max(map(len, rows))]
        rows = [(*row, "train")[: len(header)] for row in rows]
        write_rows(folder / "raw" / name / "posts.csv", rows, header)
        sources[name] = Source(**options)
    settings = CorporaSettings(
        raw=folder / "raw", sources=sources, include=tuple(sources), language=language
    )
    return build_release(settings, folder / "release", protocol=protocol)


def pick(table, *columns):
    """The table's rows as sorted tuples, or its one column as a sorted list."""
    rows = [tuple(row[name] for name in columns) for row in table.to_pylist()]
    return sorted((row if columns[1:] else row[0] for row in rows), key=str)


def contents(folder, pattern="*"):
    paths = (path for path in folder.rglob(pattern) if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}
