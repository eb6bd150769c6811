"""The five stages of a study, each writing into its results folder."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from ghaib import audit, corpora, experiment, report, stats
from ghaib.errors import GhaibError
from ghaib.files import write_file
from ghaib.outputs import claim_folder
from ghaib.pipeline.ledger import Ledger
from ghaib.pipeline.outcome import Outcome
from ghaib.progress import Progress
from ghaib.study import Study

if TYPE_CHECKING:
    from ghaib.experiment import Plan
    from ghaib.experiment.display import Watch


class Stages:
    """Checks every section of the study before any stage starts."""

    def __init__(
        self, study: Study, experiment_options: Mapping[str, object], previous: Path | None
    ) -> None:
        self._study = study
        self._audit = study.section("audit", audit.AuditSettings)
        self._corpora = study.section("corpora", corpora.CorporaSettings)
        self._experiment = experiment.ExperimentSettings.from_study(study, **experiment_options)
        self._stats = study.section("stats", stats.StatsSettings)
        self._report = study.section("report", report.ReportSettings, previous=previous)
        study.section("publish", corpora.PublishSettings)
        self._sources = self._corpora.chosen()
        self._models = experiment.check_models(self._experiment) if self._experiment.models else []
        _check_previous(self._report.previous, study.out)
        self._out = claim_folder(study.out, "results folder")
        self._ledger = Ledger(self._out)

    def audit(self, update: bool, progress: Progress) -> Outcome:
        settings, path = self._audit, self._out / "audit.json"
        snapshot = audit.open_snapshot(
            settings.anthology, settings.rev, update=update, progress=progress
        )
        result = audit.run_audit(settings, snapshot=snapshot, progress=progress)
        document = result.to_json()
        changed = not path.is_file() or path.read_bytes() != document
        if changed:
            write_file(path, document)
        shown = [audit.find_language(name, settings.rules).code for name in settings.languages]
        counts = (f"{row.name} {len(row.mentioned):,}" for row in map(result.language, shown))
        summary = f"{result.papers:,} papers in {len(result.editions):,} editions"
        summary = f"{'; '.join([summary, *counts])}. {snapshot.age() or ''}".strip()
        return Outcome("audit", "done" if changed else "unchanged", summary, result.unused())

    def corpora(self, progress: Progress) -> Outcome:
        missing = self._fetch(progress)
        notes = [f"{name}: {how}" for name, how in missing.items()]
        present = tuple(name for name in self._sources if name not in missing)
        if not present:
            return Outcome("corpora", "skipped", "No source has its raw files.", notes)
        settings = self._corpora.model_copy(update={"include": present})
        protocol, folder = self._study.protocol, self._out / "release"

        def build() -> str:
            release = corpora.build_release(settings, folder, protocol=protocol, progress=progress)
            sources = release.manifest.sources.values()
            kept, raw = sum(s.kept.rows for s in sources), sum(s.raw_rows for s in sources)
            return f"{kept:,} of {raw:,} rows kept, from {', '.join(present)}."

        stated = [protocol, settings.model_dump_json(exclude={"raw"})]
        inputs = corpora.raw_files(settings)
        return replace(
            self._ledger.refresh("corpora", stated, inputs, folder, build), missing=notes
        )

    def _fetch(self, progress: Progress) -> dict[str, str]:
        """Download what can be downloaded, and return what is still missing."""
        missing = corpora.missing_sources(self._sources, self._corpora.raw)
        offered = tuple(n for n in missing if any(pin.url for pin in self._sources[n].files))
        if not offered:
            return missing
        settings = self._corpora.model_copy(update={"include": offered})
        fetched = corpora.fetch_sources(settings, progress=progress)
        failures = {file.source: str(file.problem) for file in fetched if file.status == "failed"}
        return corpora.missing_sources(self._sources, self._corpora.raw) | failures

    def experiment(
        self, has_release: bool, approve: "Callable[[Plan], bool]", watch: "Watch"
    ) -> Outcome:
        if not self._models:
            return Outcome("experiment", "skipped", "No model is named under [experiment].")
        problems = [f"{model.name}: {model.problem}" for model in self._models if model.problem]
        if not has_release:
            return self._not_run("There is no corpus release to sample from.", problems)
        study, folder = self._study, self._out / "run"
        run = (self._out / "release", self._experiment, folder)
        if experiment.is_up_to_date(*run, protocol=study.protocol, seed=study.seed):
            return Outcome("experiment", "unchanged", "Every reply is stored.", problems)
        if len(problems) == len(self._models) and not folder.exists():
            return self._not_run("No model can be called.", problems)
        plan = experiment.plan_experiment(*run, protocol=study.protocol, seed=study.seed)
        if not any(model.stored or not model.problem for model in plan.models):
            return self._not_run("No model can be called.", problems)
        if (plan.cost or plan.unpriced) and not approve(plan):
            wanted = f"Up to {plan.calls:,} calls wait for your yes. Answer y, or pass --yes."
            return self._not_run(wanted, problems)
        status = experiment.run_experiment(
            *run, protocol=study.protocol, seed=study.seed, watch=watch
        )
        stopped = any(status.problems.get(model.model) for model in plan.usable)
        made = sum(model.calls_made for model in status.models)
        summary = f"{made:,} replies stored for {status.posts:,} posts."
        summary += " Not every model finished; the same command resumes." * stopped
        notes = [f"{name}: {why}" for name, why in status.problems.items()]
        return Outcome("experiment", "failed" if stopped else "done", summary, notes)

    def _not_run(self, why: str, problems: list[str]) -> Outcome:
        if (self._out / "run" / "results.csv").is_file():
            why += " The statistics and the report show the earlier run."
        return Outcome("experiment", "skipped", why, problems)

    def stats(self) -> Outcome:
        folder, path = self._out / "run", self._out / "stats.json"
        if not (folder / "results.csv").is_file():
            return Outcome("stats", "skipped", "There are no model results yet.")

        def analyse() -> str:
            statistics = stats.analyse(folder, self._stats)
            statistics.save(path)
            return f"Rates and tests for {', '.join(model.model for model in statistics.models)}."

        return self._ledger.refresh(
            "stats", self._stats.model_dump_json(), _run_files(folder), path, analyse
        )

    def report(self, progress: Progress) -> Outcome:
        settings, title = self._report, self._study.title
        inputs = [*_results(self._out), *settings.reviews]
        inputs += _results(settings.previous) if settings.previous else []

        def write() -> str:
            report.write_report(self._out, settings, title=title, progress=progress)
            return ""

        stated = [title, settings.examples, bool(settings.previous)]
        outcome = self._ledger.refresh("report", stated, inputs, self._out / "report", write)
        return replace(outcome, summary=str(self._out / "report" / "report.html"))


def _run_files(run: Path) -> list[Path]:
    return [run / "results.csv", run / "run.json"]


def _results(folder: Path) -> list[Path]:
    files = [folder / "audit.json", folder / "release" / "manifest.json", folder / "stats.json"]
    return files + _run_files(folder / "run")


def _check_previous(previous: Path | None, out: Path) -> None:
    if previous and previous.resolve() == out.resolve():
        raise GhaibError(
            f"The earlier results, {previous}, are those that this run replaces. Copy the folder "
            "first, and give the copy.",
            previous,
        )
    if previous and not any(path.is_file() for path in _results(previous)):
        raise GhaibError(
            f"{previous} holds no earlier results. Give a copy of a study's results folder.",
            previous,
        )
