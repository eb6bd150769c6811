"""The result of a benchmark, and its JSON."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from ghaib.benchmark.records import Entry, UnseenSource, has_interval
from ghaib.benchmark.tables import leaderboard_tables
from ghaib.corpora import Release
from ghaib.printing import Table
from ghaib.stats import Estimate, GoldScores, SystemPair

FORMAT = 1


@dataclass(frozen=True)
class Leaderboard:
    release: Release
    signature: str
    posts: int
    """The size of the test split, without the control."""
    systems: list[Entry]
    floors: list[Entry]
    pairs: list[SystemPair]
    leave_one_out: list[UnseenSource]
    notes: list[str]
    problems: dict[str, str]
    """Why each system that did not finish did not."""
    run: Path | None
    """The folder that holds the replies."""

    def tables(self) -> list[Table]:
        return leaderboard_tables(
            self.systems, self.floors, self.pairs, self.leave_one_out, self.posts, self.signature
        )

    def document(self) -> dict[str, Any]:
        return {
            "format": FORMAT,
            "signature": self.signature,
            "language": self.release.manifest.language,
            "posts": self.posts,
            "systems": list(map(_entry, self.systems)),
            "floors": list(map(_entry, self.floors)),
            "pairs": list(map(asdict, self.pairs)),
            "leave_one_out": [
                {"source": row.source, **_scores(row.unseen, two_way=True)}
                for row in self.leave_one_out
            ],
            "notes": self.notes,
            "problems": self.problems,
        }


def _entry(entry: Entry) -> dict[str, Any]:
    scores, answers = entry.scores, entry.answers
    two_way = answers.two_way
    return {
        "model": answers.name,
        **_scores(scores.overall, two_way),
        "complete": entry.complete,
        "unanswered": scores.unanswered,
        "by_source": {name: _scores(own, two_way) for name, own in scores.by_dataset.items()},
        "by_variety": {name: _scores(own, two_way) for name, own in scores.by_variety.items()},
        "control": _scores(entry.control, two_way) if entry.control else None,
        "kind": answers.kind,
        "two_way": two_way,
        "revision": answers.revision,
        "label_map": answers.label_map,
        "threshold": answers.threshold,
        "answers": answers.digest(),
    }


def _scores(scores: GoldScores, two_way: bool) -> dict[str, Any]:
    two = _plain(
        macro_f1=scores.binary_macro_f1,
        recall=scores.harmful_recall,
        false_alarms=scores.false_alarms,
        accuracy=scores.binary_accuracy,
    )
    three = _plain(macro_f1=scores.macro_f1, accuracy=scores.accuracy)
    return two | {"three_way": three if three["n"] and not two_way else None}


def _plain(**estimates: Estimate) -> dict[str, Any]:
    return {
        "n": estimates["macro_f1"].n,
        **{name: e.value for name, e in estimates.items()},
        "intervals": {
            name: [e.low, e.high] if has_interval(e) else None for name, e in estimates.items()
        },
    }
