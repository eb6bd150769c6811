"""The one stage that can cost money or run the user's code, and so asks first."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from ghaib import experiment
from ghaib.pipeline.outcome import Outcome
from ghaib.pipeline.records import StageRecords
from ghaib.pipeline.sections import StudySections
from ghaib.progress import Progress

if TYPE_CHECKING:
    from ghaib.experiment import ExperimentPlan

Approve = Callable[["ExperimentPlan"], bool]


def experiment_stage(
    sections: StudySections,
    records: StageRecords,
    has_release: bool,
    approve: Approve,
    progress: Progress,
) -> Outcome:
    study, settings, models = sections.study, sections.experiment, sections.models
    release, folder = study.out / "release", study.out / "run"
    problems = [f"{model.name}: {model.problem}" for model in models if model.problem]

    def not_run(why: str) -> Outcome:
        if (folder / "results.csv").is_file():
            why += " The statistics and the report show the earlier run."
        return Outcome("experiment", "skipped", why, problems)

    if not models:
        return not_run("No model is named under [experiment].")
    if not has_release:
        return not_run("There is no corpus release to sample from.")
    if len(problems) == len(models) and not folder.exists():
        return not_run("No model can be called.")
    inputs = [release / "manifest.json", *settings.inputs]
    stamp = records.stamp([sections.request, problems], inputs)
    unchanged = records.unchanged("experiment", stamp, folder / "run.json")
    # A function or a model on disk can change while the study does not. Only a plan can tell.
    # The plain baseline has no `id`: it learns from the study's release, which the stamp covers.
    if unchanged and not any(model.local and model.id for model in models):
        return replace(unchanged, missing=problems)

    run = (release, settings, folder)
    plan = experiment.plan_experiment(*run, protocol=study.protocol, seed=study.seed)
    if unchanged and not plan.calls:
        return replace(unchanged, missing=problems)
    if not any(model.stored or not model.problem for model in plan.models):
        return not_run("No model can be called.")
    if (plan.cost or plan.unpriced or plan.functions) and not approve(plan):
        return not_run(f"Up to {plan.calls:,} calls wait for your yes. Answer y, or pass --yes.")
    status = experiment.run_experiment(
        *run, protocol=study.protocol, seed=study.seed, progress=progress
    )
    made = sum(model.calls_made for model in status.models)
    summary = f"{made:,} replies stored for {status.posts:,} posts."
    notes = [*status.changes, *(f"{name}: {why}" for name, why in status.problems.items())]
    if any(status.problems.get(model.model) for model in plan.usable):
        summary += " Not every model finished; the same command resumes."
        return Outcome("experiment", "failed", summary, notes)
    if status.complete:
        records.record("experiment", stamp, folder / "run.json", summary)
    return Outcome("experiment", "done", summary, notes)
