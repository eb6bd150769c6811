"""Writing the calls that a run can make now as batch files."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any

from ghaib.errors import GhaibError
from ghaib.experiment.batch.records import RequestFile, WrittenRequests
from ghaib.experiment.batch.request_files import remove_request_files, write_request_files
from ghaib.experiment.batch.selection import affordable, ready_calls, unusable_models
from ghaib.experiment.ledger.batch_log import BatchRequest
from ghaib.experiment.run import OpenRun, open_run
from ghaib.experiment.settings import DATA, ExperimentSettings
from ghaib.files import StrPath
from ghaib.progress import Progress, silent
from ghaib.study import Protocol, read_toml


@cache
def _services() -> dict[str, Any]:
    return read_toml(DATA / "batch.toml")


def write_requests(
    corpus: StrPath,
    settings: ExperimentSettings,
    out: StrPath,
    to: StrPath,
    *,
    max_lines: int | None = None,
    max_bytes: int | None = None,
    discount: float | None = None,
    protocol: Protocol = "default",
    seed: int = 0,
    ask_again: Collection[str] = (),
    keep_models: bool = False,
    progress: Progress = silent,
) -> WrittenRequests:
    """Write the calls that the run in `out` can make now to the folder `to`, and call no server.

    The files replace this run's earlier ones there. Local systems answer at once. `discount` is
    the share that the batch service takes off the price. The rest is as for `run_experiment`.
    """
    folder = Path(to)
    _check(folder, max_lines, max_bytes, discount)
    limits = max_lines or _services()["max_lines"], max_bytes or _services()["max_bytes"]
    with open_run(
        corpus,
        settings,
        out,
        protocol=protocol,
        seed=seed,
        ask_again=ask_again,
        keep_models=keep_models,
        live=False,
    ) as run:
        log = run.store.batch_log()
        earlier = log.requests()
        folder.mkdir(parents=True, exist_ok=True)
        remove_request_files(folder, earlier)
        _answer_locally(run, settings, progress)
        requests = _choose(run, settings.max_cost, discount)
        with run.store.transaction():
            log.add_requests(requests)
        try:
            files = list(_write(folder, requests, *limits))
        except GhaibError:
            remove_request_files(folder, {request.id for request in requests})
            raise
        replies = run.prepared.replies
        if waiting := sum(r.id in earlier and r.call.key not in replies for r in requests):
            run.notes.append(
                f"Calls that were written before and have no result yet: {waiting:,}. If their "
                "job was submitted, import its results first, or they will be paid for twice."
            )
    going = {file.model for file in files}
    problems = {name: why for name, why in run.status.problems.items() if name not in going}
    return WrittenRequests(files, problems, list(run.status.changes), run.status)


def _check(folder: Path, lines: int | None, size: int | None, discount: float | None) -> None:
    for path in (folder, *folder.parents):
        if path.is_file():
            raise GhaibError(f"{path} is a file. Give a folder for the requests.", path)
    if any(limit is not None and limit < 1 for limit in (lines, size)):
        raise GhaibError("--max-lines and --max-bytes must be at least 1.")
    if discount is not None and not 0 <= discount <= 1:
        raise GhaibError("--discount is a share from 0 to 1. Write 0.5 for half price.", discount)


def _answer_locally(run: OpenRun, settings: ExperimentSettings, progress: Progress) -> None:
    remote = {model.name: "" for model in run.prepared.design.callers if not model.local}
    local = replace(run.prepared, problems=remote | run.prepared.problems)
    if local.calls():
        from ghaib.experiment.calling.runner import Runner

        Runner(local, settings, run.store).run(progress)


def _choose(run: OpenRun, limit: float | None, discount: float | None) -> list[BatchRequest]:
    """This round's requests. A model that gets none of those that it needs is stopped."""
    store, answers = run.store, run.store.answer_counts()
    for name, problem in unusable_models(run.prepared).items():
        store.set_stop(name, problem)
    usual = _services()["discounts"]
    discounts = {
        model.name: usual.get(model.provider, 0) if discount is None else discount
        for model in run.prepared.design.callers
    }
    ready = [
        BatchRequest(call, answers[call.key], discounts[call.question.model.name])
        for call in ready_calls(run.prepared, store.stops())
    ]
    spent = sum(store.spent().values())
    chosen = affordable(ready, limit, spent)
    if len(chosen) < len(ready):
        why = f"could pass the cost limit of ${limit:g} (spent: ${spent:.4f})"
        for name in _by_model(ready).keys() - _by_model(chosen).keys():
            store.set_stop(name, f"The next call {why}. Raise --max-cost to go on.")
        if chosen:
            run.notes.append(
                f"Calls that are held back, because with the longest replies they {why}: "
                f"{len(ready) - len(chosen):,}. Later rounds use what is left of the limit."
            )
    return chosen


def _by_model(requests: list[BatchRequest]) -> dict[str, list[BatchRequest]]:
    groups = defaultdict(list)
    for request in requests:
        groups[request.call.question.model.name].append(request)
    return groups


def _write(folder: Path, requests: list[BatchRequest], *limits: int) -> Iterator[RequestFile]:
    for name, own in _by_model(requests).items():
        first, _, discount = own[0]
        model = first.question.model
        costs = (model.cost(*request.call.tokens) * (1 - discount) for request in own)
        for path, count in write_request_files(folder, name, own, *limits):
            cost = sum(islice(costs, count)) if model.price else None
            yield RequestFile(path, name, f"/v1{first.path}", count, cost)
