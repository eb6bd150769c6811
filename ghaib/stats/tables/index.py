"""Every table by name, and the few that answer the question."""

from collections.abc import Collection
from dataclasses import replace

from ghaib.printing import Table
from ghaib.stats.document import Statistics
from ghaib.stats.tables import controls, gold, headline, rates, rows, significance


def stats_tables(statistics: Statistics) -> dict[str, Table]:
    """Every table that has rows, by name."""
    summary = statistics.summary
    tables = {
        "rates": headline.full(statistics),
        "summary": headline.brief(statistics),
        "direction": rates.direction(statistics),
        "controls": controls.controls(statistics),
        "noise": controls.noise(statistics),
        "by_dataset": rates.grouped(
            statistics, "dataset", lambda m: m.by_dataset, summary.by_dataset
        ),
        "by_variety": rates.grouped(
            statistics, "variety", lambda m: m.by_variety, summary.by_variety
        ),
        "conditions": rates.conditions(statistics),
        "gold_binary": gold.two_way(statistics),
        "gold": gold.three_way(statistics),
        "gold_by_dataset": gold.by_dataset(statistics),
        "misses": gold.misses(statistics),
        "recall": gold.recall(statistics),
        "label_maps": gold.label_maps(statistics),
        "exclusions": rows.exclusions(statistics),
        "bounds": rows.bounds(statistics),
        "datasets": rows.datasets(statistics),
        "stuart_maxwell": significance.stuart_maxwell(statistics),
        "pairs_instability": significance.pairs(statistics, "instability"),
        "pairs_missed_in_urdu": significance.pairs(statistics, "missed_in_urdu"),
        "association": significance.association(statistics),
        "sample_size": significance.sample_sizes(statistics),
    }
    return {
        name: replace(table, signature=statistics.full_signature, name=name)
        for name, table in tables.items()
        if table.rows
    }


def main_tables(statistics: Statistics, tables: Collection[str]) -> list[str]:
    """The names of up to three of `tables` that a reader needs first."""
    wanted = ["summary"]
    if len(statistics.compared_models) < len(statistics.models):
        wanted.append("gold_binary")
    if statistics.protocol == "paper":
        wanted.append("association")
    if statistics.counted_models:
        wanted += ["misses", "pairs_missed_in_urdu", "direction"]
    else:
        wanted += ["gold", "exclusions" if statistics.compared_models else "gold_by_dataset"]
    return [name for name in wanted if name in tables][:3]
