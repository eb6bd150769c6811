"""Running an experiment, or what is left of it."""

from collections.abc import Collection
from pathlib import Path

from ghaib.errors import GhaibError
from ghaib.experiment.design.design import make_design, make_method
from ghaib.experiment.display import Watch, unwatched
from ghaib.experiment.ledger.folder import RESULTS, STORE, locked, mark_unfinished, request_digest
from ghaib.experiment.ledger.preparation import Preparation, prepare
from ghaib.experiment.ledger.results import write_results, write_summary
from ghaib.experiment.ledger.state import Survey, survey
from ghaib.experiment.ledger.status import RunStatus, status_of
from ghaib.experiment.ledger.store import open_store
from ghaib.experiment.settings import ExperimentSettings
from ghaib.files import StrPath
from ghaib.outputs import claim_folder
from ghaib.study import Protocol


def run_experiment(
    corpus: StrPath,
    settings: ExperimentSettings,
    out: StrPath,
    *,
    protocol: Protocol = "default",
    seed: int = 0,
    ask_again: Collection[str] = (),
    keep_models: bool = False,
    watch: Watch = unwatched,
) -> RunStatus:
    """Make the calls that the run in `out` still needs, and write its results.csv and run.json.

    A model that cannot go on is reported in the status, and the others finish; it is an error only
    if none can start. Errors are always asked again, and so are the outcomes in `ask_again`. With
    `keep_models`, the run's earlier models stay in the table even if `settings` omits them.
    """
    method = make_method(settings, protocol, seed)
    design = make_design(Path(corpus), settings, method)
    if design.corpus == (Path(out) / RESULTS).resolve():
        raise GhaibError(f"{corpus} would be replaced by the results. Give another folder.", out)
    if not (Path(out) / STORE).exists():
        _check_some_model(prepare(design, None, settings.max_cost, ask_again))
    folder = claim_folder(out, "run")
    with locked(folder), open_store(folder / STORE, writing=True) as store:
        assert store is not None
        prepared = prepare(design, store, settings.max_cost, ask_again, keep_models)
        _check_some_model(prepared)
        standing = _without(prepared.survey, prepared.left_out)
        kept = {model.name for model in standing.design.models} - set(prepared.asked)
        # With kept models, the table is more than these settings ask for.
        request = "" if kept else request_digest(design.corpus_sha256, settings, method)

        calling = bool(prepared.open_trials())
        if calling or store.design() != standing.design:
            mark_unfinished(folder)
        store.set_design(standing.design)
        for name in prepared.problems | store.stops():
            if name not in kept:
                store.set_stop(name, prepared.problems.get(name))
        try:
            if calling:
                from ghaib.experiment.calling.runner import Runner

                Runner(prepared, settings, store).run(watch)
        finally:
            if calling or ask_again:
                standing = survey(standing.design, store.replies())
            status = status_of(standing, store.spent(), store.stops())
            write_results(folder / RESULTS, standing)
            write_summary(folder, standing, status, request)
        return status


def _check_some_model(prepared: Preparation) -> None:
    if all(name in prepared.left_out for name in prepared.survey.rows if name in prepared.asked):
        reasons = "".join(f"\n  {name}: {why}" for name, why in prepared.problems.items())
        raise GhaibError(f"No model can be called.{reasons}")


def _without(standing: Survey, names: Collection[str]) -> Survey:
    models = tuple(model for model in standing.design.models if model.name not in names)
    design = standing.design.model_copy(update={"models": models})
    return Survey(
        design,
        {model.name: standing.rows[model.name] for model in models},
        {model.name: standing.work[model.name] for model in design.callers},
    )
