"""Making a run's open calls, with the models side by side."""

import asyncio
import time
from collections import deque
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress

from ghaib.experiment.calling.pacing import Budget
from ghaib.experiment.calling.worker import Lane, Stopped
from ghaib.experiment.display import ModelProgress, Watch
from ghaib.experiment.ledger.preparation import Preparation
from ghaib.experiment.ledger.store import Store
from ghaib.experiment.settings import ExperimentSettings
from ghaib.experiment.systems.calls import Call
from ghaib.experiment.trials import Trial, advance
from ghaib.labels import PENDING

_TICK = 0.25
_RATE_TICKS = 80
_FLUSH_SECONDS = 1
_GRACE_SECONDS = 10


class Runner:
    def __init__(self, prepared: Preparation, settings: ExperimentSettings, store: Store) -> None:
        self._store, self._survey = store, prepared.survey
        self._trials = prepared.open_trials()
        self._totals = prepared.calls()
        self._replies = {key: reply for key, reply in prepared.replies.items() if not reply.error}
        self._out: dict[str, asyncio.Event] = {}
        self._spent_before = store.spent()
        budget = Budget(settings.max_cost, sum(self._spent_before.values()))
        design, work = prepared.survey.design, prepared.survey.work
        self._lanes = {
            m.name: Lane(
                m, work[m.name].served, design.prompts["classify"], store, budget, settings.retries
            )
            for m in design.callers
            if self._totals.get(m.name)
        }
        self._history: deque[tuple[float, dict[str, int]]] = deque(maxlen=_RATE_TICKS)

    def run(self, watch: Watch) -> None:
        """Ctrl-C waits briefly for the calls that are out, since they are paid for already.

        The loop has a thread of its own, so that this also works in a notebook, which runs one.
        """
        loop = asyncio.new_event_loop()
        task = loop.create_task(self._main())
        with ThreadPoolExecutor(1) as thread:
            running = thread.submit(loop.run_until_complete, task)
            try:
                while not wait([running], _TICK).done:
                    watch(self._progress())
                running.result()
                watch(self._progress())
            finally:
                try:
                    for lane in self._lanes.values():
                        loop.call_soon_threadsafe(lane.stop)
                    wait([running], _GRACE_SECONDS)
                finally:
                    loop.call_soon_threadsafe(task.cancel)
                    wait([running])
                    thread.submit(loop.run_until_complete, loop.shutdown_asyncgens()).result()
                    loop.close()

    async def _main(self) -> None:
        tasks = [
            asyncio.create_task(self._work(self._lanes[name], queue))
            for name, trials in self._trials.items()
            for queue in [iter(trials)]
            for _ in range(min(self._lanes[name].model.concurrency, len(trials)))
        ]
        working = asyncio.gather(*tasks)
        try:
            while not (await asyncio.wait([working], timeout=_FLUSH_SECONDS))[0]:
                self._store.flush()
            working.result()
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, working, return_exceptions=True)
            for lane in self._lanes.values():
                await lane.close()

    async def _work(self, lane: Lane, queue: Iterator[Trial]) -> None:
        parser = self._survey.design.parser
        with suppress(Stopped):
            await lane.check()
            for trial in queue:
                lane.raise_if_stopped()
                # Where only the fixed translator has stopped, the other conditions go on.
                with suppress(Stopped):
                    while (step := advance(trial, self._replies, parser)).outcome == PENDING:
                        await self._ask(step.call)

    async def _ask(self, call: Call) -> None:
        """Make the call, or wait for the equal one that is out."""
        if call.key in self._out:
            await self._out[call.key].wait()
            return
        self._out[call.key] = asyncio.Event()
        try:
            self._replies[call.key] = await self._lanes[call.question.model.name].ask(call)
        finally:
            self._out.pop(call.key).set()

    def _progress(self) -> list[ModelProgress]:
        now = time.monotonic()
        done = {name: lane.answered + lane.errors for name, lane in self._lanes.items()}
        self._history.append((now, done))
        then, earlier = self._history[0]
        return [
            ModelProgress(
                model=name,
                done=done[name],
                total=self._totals[name],
                rate=(done[name] - earlier[name]) / (now - then) if now > then else 0,
                spent=self._spent_before.get(name, 0) + lane.spent if lane.model.price else None,
                errors=lane.errors,
                throttled=lane.throttles,
                stopped=lane.reason,
            )
            for name, lane in self._lanes.items()
        ]
