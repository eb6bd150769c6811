"""Every section of a study, checked before any stage starts."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from ghaib.audit import AuditSettings
from ghaib.corpora import CorporaSettings, PublishSettings, Source
from ghaib.errors import GhaibError
from ghaib.experiment import ExperimentSettings, Model, check_models, request_digest
from ghaib.report import ReportSettings
from ghaib.stats import StatsSettings
from ghaib.study import Study


@dataclass(frozen=True)
class StudySections:
    study: Study
    audit: AuditSettings
    corpora: CorporaSettings
    experiment: ExperimentSettings
    stats: StatsSettings
    report: ReportSettings
    sources: Mapping[str, Source]
    models: list[Model]
    request: str
    """A hash of what the study asks of its run."""

    @classmethod
    def read(cls, study: Study, experiment: Mapping[str, object], previous: Path | None) -> Self:
        """`experiment` and `previous` take the place of what the study says."""
        corpora = study.section("corpora", CorporaSettings)
        asked = ExperimentSettings.from_study(study, **experiment)
        report = study.section("report", ReportSettings, previous=previous)
        study.section("publish", PublishSettings)
        if report.previous:
            _check_previous(report.previous, study.out)
        return cls(
            study,
            study.section("audit", AuditSettings),
            corpora,
            asked,
            study.section("stats", StatsSettings),
            report,
            corpora.chosen(),
            check_models(asked) if asked.models else [],
            request_digest(asked, study.protocol, study.seed) if asked.models else "",
        )


def run_files(results: Path) -> list[Path]:
    return [results / "run" / "results.csv", results / "run" / "run.json"]


def reported_files(results: Path) -> list[Path]:
    """The files of a results folder that a report is made from."""
    names = ("audit.json", "release/manifest.json", "release/leaderboard.json", "stats.json")
    return [*(results / name for name in names), *run_files(results)]


def _check_previous(previous: Path, out: Path) -> None:
    if previous.resolve() == out.resolve():
        raise GhaibError(
            f"The earlier results, {previous}, are those that this run replaces. Copy the folder "
            "first, and give the copy.",
            previous,
        )
    if not any(path.is_file() for path in reported_files(previous)):
        raise GhaibError(
            f"{previous} holds no earlier results. Give a copy of a study's results folder.",
            previous,
        )
