"""A leaderboard's tables. Their columns never vary, so that later rows can join recorded ones."""

from collections.abc import Iterable, Sequence

from ghaib.benchmark.records import Entry, UnseenSource, has_interval
from ghaib.printing import Cell, Table
from ghaib.stats import Estimate, GoldScores, SystemPair, estimate, p_value, percent

MAIN, PAIRS = "leaderboard", "leaderboard_pairs"

_SCORES = ("n", "Macro-F1", "Recall", "False alarms")
_UNITS = "Harmful against normal, in percent, with 95% intervals."


def leaderboard_tables(
    systems: Sequence[Entry],
    floors: Sequence[Entry],
    pairs: Sequence[SystemPair],
    unseen: Sequence[UnseenSource],
    posts: int,
    signature: str,
) -> list[Table]:
    """The tables that have rows. The first is the leaderboard itself."""

    def table(
        name: str, title: str, columns: Sequence[str], rows: Iterable[Sequence[Cell]], note: str
    ) -> Table:
        return Table(title, ["System", *columns], list(rows), note, signature, name)

    best_first = sorted(
        [*systems, *floors],
        key=lambda e: (not e.complete, -(e.scores.overall.binary_macro_f1.value or 0)),
    )
    named = [(_name(entry), entry) for entry in best_first if entry.answers.kind != "floor"]
    names = {entry.answers.name: name for name, entry in named}
    tables = [
        table(
            MAIN,
            f"Leaderboard on {posts:,} test posts",
            [*_SCORES, "Three-way macro-F1", "No label"],
            (
                [_name(e), *_cells(e.scores.overall), _three_way(e), e.scores.unanswered]
                for e in best_first
            ),
            f"{_UNITS} Three-way scores use the posts whose source tells hate from offence. A post "
            "that a system gave no label, as by refusing, is in none of its scores. The floors "
            "read no text: they give the commoner label of the training split, or of the post's "
            "source in it.",
        ),
        table(
            "leaderboard_by_source",
            "Scores by source",
            ["Source", *_SCORES],
            (
                [n, source, *_cells(s)]
                for n, e in named
                for source, s in e.scores.by_dataset.items()
            ),
            _UNITS,
        ),
        table(
            "leaderboard_by_variety",
            "Scores by variety",
            ["Variety", *_SCORES],
            (
                [n, variety, *_cells(s)]
                for n, e in named
                for variety, s in e.scores.by_variety.items()
            ),
            f"{_UNITS} A variety's posts come from different sources than another's.",
        ),
        table(
            "leaderboard_control",
            "Scores on the English control",
            _SCORES,
            ([name, *_cells(entry.control)] for name, entry in named if entry.control),
            f"{_UNITS} The control's posts are in no other table, and the baseline does not learn "
            "from them.",
        ),
        table(
            PAIRS,
            "Paired tests between systems",
            ["Against", "n", "Macro-F1 difference", "p", "Recall p", "False alarms p"],
            ([names[pair.a], names[pair.b], *_tests(pair)] for pair in pairs),
            "The first system minus the second, in points, on the posts that both labelled. "
            "Macro-F1 has a permutation test, and the rates have McNemar's. Each p is "
            "Bonferroni-corrected over the pairs that were scored together.",
        ),
        table(
            "leaderboard_leave_one_out",
            "The baseline trained on all sources but one",
            ["Source left out", *_SCORES, "Macro-F1 when trained on all"],
            (
                ["baseline", u.source, *_cells(u.unseen), _shown(u.seen.binary_macro_f1)]
                for u in unseen
            ),
            f"{_UNITS} Each row is scored on the test posts of the source that was left out, so it "
            "shows what to expect on a new corpus.",
        ),
        table(
            "leaderboard_systems",
            "The systems",
            ["Kind", "Revision", "Label map", "Threshold", "Answers"],
            ([name, *_described(entry)] for name, entry in named),
            "Answers is a hash of the system's label for each post.",
        ),
    ]
    return [table for table in tables if table.rows]


def _name(entry: Entry) -> str:
    if entry.answers.kind == "floor":
        return f"floor: {entry.answers.name}"
    return entry.answers.name if entry.complete else f"{entry.answers.name} (partial)"


def _shown(score: Estimate) -> str:
    return estimate(score) if has_interval(score) else percent(score.value)


def _cells(scores: GoldScores) -> list[Cell]:
    shown = scores.binary_macro_f1, scores.harmful_recall, scores.false_alarms
    return [scores.binary_macro_f1.n, *map(_shown, shown)]


def _three_way(entry: Entry) -> str:
    return "" if entry.answers.two_way else _shown(entry.scores.overall.macro_f1)


def _tests(pair: SystemPair) -> list[Cell]:
    tests = pair.macro_f1, pair.recall, pair.false_alarms
    return [pair.n, _shown(pair.macro_f1_difference), *(p_value(t.p_adjusted) for t in tests)]


def _described(entry: Entry) -> list[Cell]:
    answers = entry.answers
    mapped = [f"{own}={ours}" for own, ours in (answers.label_map or {}).items() if own != ours]
    return [answers.kind, answers.revision, ", ".join(mapped), answers.threshold, answers.digest()]
