"""The stages that need nobody's approval to spend, each writing into the results folder."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from ghaib import audit, corpora, experiment, report, stats
from ghaib.files import write_file
from ghaib.pipeline.outcome import Outcome
from ghaib.pipeline.records import StageRecords
from ghaib.pipeline.sections import StudySections, reported_files, run_files
from ghaib.progress import Progress

ApproveDownload = Callable[[int, str], bool]


def audit_stage(
    sections: StudySections,
    records: StageRecords,
    update: bool,
    approve: ApproveDownload,
    progress: Progress,
) -> Outcome:
    settings, path = sections.audit, sections.study.out / "audit.json"
    snapshot = audit.open_snapshot(
        settings.anthology, settings.rev, update=update, progress=progress
    )
    # The audit keeps its own cache, so it is always made, and its result is its stamp.
    result = audit.run_audit(settings, snapshot=snapshot, progress=progress, approve=approve)
    document = result.to_json()
    counts = (f"{row.name} {len(row.mentioned):,}" for row in result.focused())
    summary = f"{result.papers:,} papers in {len(result.editions):,} editions"
    summary = f"{'; '.join([summary, *counts])}. {snapshot.age() or ''}".strip()
    if path.is_file() and path.read_bytes() == document:
        return Outcome("audit", "unchanged", summary, result.unused())
    done = records.record_file("audit", "", path, summary, lambda new: write_file(new, document))
    return replace(done, missing=result.unused())


def corpora_stage(sections: StudySections, records: StageRecords, progress: Progress) -> Outcome:
    study, folder = sections.study, sections.study.out / "release"
    missing = _fetch(sections, progress)
    notes = [f"{name}: {how}" for name, how in missing.items()]
    present = tuple(name for name in sections.sources if name not in missing)
    if not present:
        return Outcome("corpora", "skipped", "No source has its raw files.", notes)
    settings = sections.corpora.model_copy(update={"include": present})
    stamp = records.stamp(
        [study.protocol, settings.model_dump_json(exclude={"raw", "profiles"})],
        [*corpora.raw_files(settings), *study.profiles],
    )
    outcome = records.unchanged("corpora", stamp, folder)
    if not outcome:
        release = corpora.build_release(
            settings, folder, protocol=study.protocol, progress=progress, inputs=[study.path]
        )
        sources = release.manifest.sources.values()
        kept, raw = sum(s.kept.rows for s in sources), sum(s.raw_rows for s in sources)
        summary = f"{kept:,} of {raw:,} rows kept, from {', '.join(present)}."
        outcome = records.record("corpora", stamp, folder, summary)
    return replace(outcome, missing=notes)


def _fetch(sections: StudySections, progress: Progress) -> dict[str, str]:
    """Download what can be downloaded, and return what is still missing."""
    sources, raw = sections.sources, sections.corpora.raw
    missing = corpora.missing_sources(sources, raw)
    offered = tuple(name for name in missing if any(pin.url for pin in sources[name].files))
    if not offered:
        return missing
    settings = sections.corpora.model_copy(update={"include": offered})
    fetched = corpora.fetch_sources(settings, progress=progress)
    failures = {file.source: str(file.problem) for file in fetched if file.status == "failed"}
    return corpora.missing_sources(sources, raw) | failures


def stats_stage(sections: StudySections, records: StageRecords) -> Outcome:
    settings, out = sections.stats, sections.study.out
    notes = list(filter(None, [experiment.refresh_results(out / "run")]))
    if not (out / "run" / "results.csv").is_file():
        return Outcome("stats", "skipped", "There are no model results yet.")
    stated = settings.model_dump_json(exclude={"exclude", "profiles"})
    stamp = records.stamp(stated, [*run_files(out), *settings.exclude])
    outcome = records.unchanged("stats", stamp, out / "stats.json")
    if not outcome:
        statistics = stats.analyse(out / "run", settings)
        summary = stats.verdict(statistics).sentence
        outcome = records.record_file("stats", stamp, out / "stats.json", summary, statistics.save)
    return replace(outcome, missing=notes)


def report_stage(sections: StudySections, records: StageRecords, progress: Progress) -> Outcome:
    study, settings, folder = sections.study, sections.report, sections.study.out / "report"
    inputs: list[Path] = [*reported_files(study.out), *settings.reviews]
    inputs += reported_files(settings.previous) if settings.previous else []
    stated = [study.title, study.language, settings.model_dump_json(exclude={"reviews"})]
    stamp = records.stamp(stated, inputs)
    outcome = records.unchanged("report", stamp, folder)
    if not outcome:
        report.write_report(
            study.out, settings, title=study.title, stats_settings=sections.stats, progress=progress
        )
        outcome = records.record("report", stamp, folder, "")
    private = folder / report.PRIVATE_PAGE
    notes = [f"{private} holds posts. Do not share it."] if private.exists() else []
    return replace(outcome, summary=str(folder / "report.html"), missing=notes)
