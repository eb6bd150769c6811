"""Run a study's stages in order."""

from collections.abc import Callable, Collection, Mapping
from pathlib import Path

from ghaib.errors import GhaibError, unknown
from ghaib.files import StrPath
from ghaib.outputs import check_folder, claim_folder, locked_folder
from ghaib.pipeline.experiment_stage import Approve, experiment_stage
from ghaib.pipeline.outcome import STAGES, Outcome
from ghaib.pipeline.records import StageRecords
from ghaib.pipeline.sections import StudySections
from ghaib.pipeline.stages import (
    ApproveDownload,
    audit_stage,
    corpora_stage,
    report_stage,
    stats_stage,
)
from ghaib.pipeline.starters import STUDY_FILE
from ghaib.progress import Progress, silent
from ghaib.study import Study


def run_study(
    study: StrPath = STUDY_FILE,
    *,
    approve: Approve = lambda plan: False,
    approve_download: ApproveDownload = lambda count, site: False,
    update: bool = False,
    previous: StrPath | None = None,
    skip: Collection[str] = (),
    experiment: Mapping[str, object] | None = None,
    progress: Progress = silent,
    finished: Callable[[Outcome], None] = lambda outcome: None,
) -> list[Outcome]:
    """Bring a study's results up to date. It never publishes.

    Calls that may cost money or run the study's Python code are made only if `approve` accepts
    their plan, and many PDFs are fetched only if `approve_download` accepts their count and site.
    `update` fetches the Anthology again, and `experiment` overrides settings of that section. A
    stage that fails is reported in its outcome, and the others go on. `finished` sees each outcome
    as it comes.
    """
    path = Path(study) / STUDY_FILE if Path(study).is_dir() else Path(study)
    if not path.exists():
        raise GhaibError(f"There is no study file at {path}. `ghaib init` writes one.", path)
    for name in skip:
        if name not in STAGES:
            raise unknown("stage", name, STAGES)
    earlier = Path(previous) if previous else None
    sections = StudySections.read(Study.load(path), experiment or {}, earlier)
    out = claim_folder(sections.study.out, "results folder")
    outcomes: dict[str, Outcome] = {}

    def has_release() -> bool:
        if "corpora" in skip:
            return (out / "release").is_dir()
        return outcomes["corpora"].state in ("done", "unchanged")

    with locked_folder(out):
        records = StageRecords(out)
        _check_outputs(sections, records, skip)
        steps: dict[str, Callable[[], Outcome]] = {
            "audit": lambda: audit_stage(sections, records, update, approve_download, progress),
            "corpora": lambda: corpora_stage(sections, records, progress),
            "experiment": lambda: experiment_stage(
                sections, records, has_release(), approve, progress
            ),
            "stats": lambda: stats_stage(sections, records),
            "report": lambda: report_stage(sections, records, progress),
        }
        for name, step in steps.items():
            try:
                outcomes[name] = Outcome(name, "skipped", "As asked.") if name in skip else step()
            except GhaibError as error:
                outcomes[name] = Outcome(name, "failed", str(error))
            finished(outcomes[name])
    return list(outcomes.values())


def _check_outputs(sections: StudySections, records: StageRecords, skip: Collection[str]) -> None:
    out = sections.study.out
    if "audit" not in skip:
        records.check_ours("audit", out / "audit.json")
    if "stats" not in skip and (sections.models or (out / "run").exists()):
        records.check_ours("stats", out / "stats.json")
    for stage, kind in (("corpora", "release"), ("experiment", "run"), ("report", "report")):
        if stage not in skip:
            check_folder(out / kind, kind, inputs=sections.report.reviews)
