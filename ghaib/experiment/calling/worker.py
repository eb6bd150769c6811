"""One model's share of a run: its check, its pace, and the one layer of retries."""

import asyncio
import math
import random
import time
from contextlib import suppress

from ghaib.experiment.calling.failures import Failure
from ghaib.experiment.calling.pacing import Budget, Pace
from ghaib.experiment.design.models import Model
from ghaib.experiment.ledger.store import Store
from ghaib.experiment.replies.reading import Reply
from ghaib.experiment.settings import Prompt
from ghaib.experiment.systems.calls import Call, Question
from ghaib.experiment.systems.chat import Endpoint

CHECK_TEXT = "Good morning."

_FIRST_WAIT = 0.5
_LONGEST_BACKOFF = 32
_THROTTLED_TRIES = 9
_ERRORS_BEFORE_CHECK = 10


class Stopped(Exception):
    """The model makes no more calls in this run."""


class Lane:
    def __init__(
        self,
        model: Model,
        served: list[str],
        prompt: Prompt,
        store: Store,
        budget: Budget,
        retries: int,
    ) -> None:
        self.model = model
        self.answered = self.errors = self.throttles = 0
        self.spent = 0.0
        self.reason: str | None = None
        self._store, self._budget, self._retries = store, budget, retries
        self._served = {name.casefold(): name for name in served}
        self._check = Question(model, "check", prompt, rewrites=False).about(CHECK_TEXT)
        self._endpoint, self._pace = Endpoint(model), Pace()
        self._slots = asyncio.Semaphore(model.concurrency)
        self._turn, self._checking, self._stopped = asyncio.Lock(), asyncio.Lock(), asyncio.Event()
        self._errors_in_a_row = _ERRORS_BEFORE_CHECK
        self._dearest = 0.0

    async def close(self) -> None:
        await self._endpoint.close()

    def stop(self, reason: str | None = None) -> None:
        """Start no more calls. Those that are out are still stored when they return."""
        if reason and not self._stopped.is_set():
            self.reason = reason
            self._store.set_stop(self.model.name, reason)
        self._stopped.set()

    def raise_if_stopped(self) -> None:
        if self._stopped.is_set():
            raise Stopped

    async def ask(self, call: Call) -> Reply:
        """Make and store a call. One that keeps failing is stored as an error."""
        async with self._slots:
            await self.check()
            try:
                reply = await self._retrying(call)
            except Failure as failed:
                reply = Reply(error=str(failed))
                self._store.add(call, reply)
                self.errors += 1
                self._errors_in_a_row += 1
            else:
                self.answered += 1
        return reply

    async def check(self) -> None:
        """Before any post is sent, and after a string of errors, try one harmless text."""
        async with self._checking:
            if self._errors_in_a_row < _ERRORS_BEFORE_CHECK:
                return
            try:
                await self._retrying(self._check)
            except Failure as failed:
                fix = (
                    "Check the key, or change a parameter that it names with --parameter or --omit."
                    if failed.kind == "rejected"
                    else "Check the address and that the server is up, and run again."
                )
                self.stop(f"A test call to {self.model.base_url} failed ({failed}). {fix}")
                raise Stopped from None

    async def _retrying(self, call: Call) -> Reply:
        failures = throttles = 0
        answered = self.answered
        while True:
            try:
                return await self._attempt(call)
            except Failure as failed:
                if failed.kind == "throttled":
                    # Losing a turn to other calls is not failing, and cannot go on for ever.
                    throttles = throttles + 1 if answered == self.answered else 1
                    answered = self.answered
                    if throttles >= _THROTTLED_TRIES:
                        self.stop(
                            f"Still rate-limited after {throttles} tries ({failed}). Run again "
                            "later, or state the limit with --requests-per-minute."
                        )
                elif failed.kind == "fatal":
                    self.stop(str(failed))
                elif failed.kind == "rejected" or (failures := failures + 1) > self._retries:
                    raise
                tries = throttles if failed.kind == "throttled" else failures
                backoff = min(_FIRST_WAIT * 2 ** (tries - 1), _LONGEST_BACKOFF)
                wait = backoff * random.uniform(0.75, 1) if failed.wait is None else failed.wait
                await self._sleep(wait)

    async def _attempt(self, call: Call) -> Reply:
        expected = call.counted(sum(call.tokens))
        await self._take_turn(expected)
        async with self._budget.holding(max(call.highest_cost, self._dearest)):
            self.raise_if_stopped()
            try:
                reply = await self._endpoint.send(call)
            except Failure as failed:
                self._pace.charge(-expected)
                if failed.kind == "throttled":
                    self.throttles += 1
                    self._pace.throttled(time.monotonic(), failed.wait)
                else:
                    self._pace.accepted(time.monotonic())
                raise
            self._pace.accepted(time.monotonic())
            self._pace.charge(call.counted(reply.input_tokens + reply.output_tokens) - expected)
            self._keep(call, reply)
        return reply

    def _keep(self, call: Call, reply: Reply) -> None:
        """Store a reply. Another model's is stored for its cost only, under a key of its own."""
        self.spent += reply.cost
        self._budget.spent += reply.cost
        self._dearest = max(self._dearest, reply.cost)
        stranger = self._stranger(reply.served)
        self._store.add(call._replace(key=f"other-{call.key}") if stranger else call, reply)
        if stranger:
            raise Failure("fatal", stranger)
        self._errors_in_a_row = 0

    def _stranger(self, served: str) -> str | None:
        model = self.model
        if not served or served in model.served_as:
            return None
        if not model.answers_as(served):
            return (
                f"The server answered as {served!r}, not as {model.id!r}. Ask for that model by "
                "its own name or, if the two are the same, give its name with --served-as."
            )
        if self._served and served.casefold() not in self._served:
            earlier = next(iter(self._served.values()))
            return (
                f"The server now answers as {served!r}, but stored replies are from {earlier!r}. "
                "Start a new run, or accept the mixture by giving the new name with --served-as."
            )
        self._served[served.casefold()] = served
        return None

    async def _take_turn(self, tokens: float) -> None:
        pace, model = self._pace, self.model
        requests_limit, tokens_limit = self._endpoint.announced
        pace.requests_per_minute = min(
            model.requests_per_minute or math.inf, requests_limit or math.inf
        )
        pace.tokens_per_minute = min(model.tokens_per_minute or math.inf, tokens_limit or math.inf)
        async with self._turn:
            self.raise_if_stopped()
            while (wait := pace.wait(time.monotonic())) > 0:
                await self._sleep(min(wait, 0.25))
            pace.sent(time.monotonic(), tokens)

    async def _sleep(self, seconds: float) -> None:
        if seconds > 0:
            with suppress(TimeoutError):
                async with asyncio.timeout(seconds):
                    await self._stopped.wait()
        self.raise_if_stopped()
