"""What a reader must know of the rows and models that were left out."""

from collections.abc import Sequence

from ghaib.labels import READING_VERSION
from ghaib.stats.reading.source import RunFacts
from ghaib.stats.records import TRANSLATED, CommonRows, ModelStatistics


def run_notes(run: RunFacts, complete: bool, pending: int, headline: str) -> list[str]:
    notes = []
    if run.signature and run.rules.reading < READING_VERSION:
        notes.append(
            "This run's replies were read under earlier rules, which can take a refusal or a note "
            "for a translation. To renew the figures, run the experiment again. It repeats no call."
        )
    if not complete:
        waiting = f": {pending:,} rows wait for a call" if pending else ""
        notes.append(f"The run is not complete{waiting}. These figures will change.")
    if headline != TRANSLATED:
        notes.append(f"The rates and tests take the condition `{headline}` as the translation.")
    return notes


def row_notes(models: Sequence[ModelStatistics], rejected: int) -> list[str]:
    """`rejected` is the number of translations that review sheets call wrong."""
    english, wrong = (
        sum(model.exclusions.reasons[reason] for model in models if not model.as_written_only)
        for reason in ("already_english", "mistranslated")
    )
    notes = []
    if english:
        notes.append(
            f"Rows outside the control that are already English are left out: {english:,}."
        )
    if rejected:
        notes.append(
            f"Translations that a reviewer calls wrong: {rejected:,}. Rows left out because they "
            f"hold one: {wrong:,}."
        )
    return notes


def model_notes(models: Sequence[ModelStatistics], common: CommonRows) -> list[str]:
    if not any(model.exclusions.rows > model.exclusions.control for model in models):
        return ["Every row belongs to the control, so there are no headline rates."]
    notes = [note for m in models if not m.as_written_only and (note := _left_out(m, common))]
    if as_written := [model for model in models if model.as_written_only]:
        notes.append(_as_written(as_written))
    if two_way := ", ".join(model.model for model in models if model.two_way):
        notes.append(
            f"Scored and compared only on harmful against normal, as two-way systems: {two_way}."
        )
    most = max((model.n for model in models if model.model not in common.set_aside), default=0)
    if 2 * common.n < most:
        notes.append(
            f"The models are compared on only {common.n:,} common rows, though one has {most:,} "
            "clean rows."
        )
    return notes


def _as_written(models: Sequence[ModelStatistics]) -> str:
    names = ", ".join(model.model for model in models)
    others = {c.second for model in models for c in model.conditions if c.first == "original"}
    hint = f" For rates, set `headline` to {' or '.join(sorted(others))}." if others else ""
    return f"Asked only as written, so with gold scores but no rates: {names}.{hint}"


def _left_out(model: ModelStatistics, common: CommonRows) -> str:
    name = model.model
    if not model.n:
        return f"{name} has no clean rows, so it has no rates and no tests."
    if model.lost_most_rows:
        return (
            f"{name} lost most of its rows ({model.n:,} of {model.n + model.rates.excluded:,} are "
            "clean), so it is left out of the medians, the headline and the common rows."
        )
    if name in common.set_aside:
        return (
            f"{name} ({model.n:,} clean rows) shares too few with the other models. They are "
            f"compared on their {common.n:,} common rows without it, and each of its pairs on the "
            "rows that are clean for those two. It still counts in the medians."
        )
    return ""
