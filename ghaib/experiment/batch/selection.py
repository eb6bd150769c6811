"""Which calls go into this round's files: those that a live run would be willing to pay for."""

import math
from collections import defaultdict
from collections.abc import Collection
from itertools import chain, zip_longest

from ghaib.experiment.ledger.batch_log import BatchRequest
from ghaib.experiment.ledger.preparation import Preparation
from ghaib.experiment.systems.calls import Call
from ghaib.experiment.systems.unusable import ReplyTally


def unusable_models(prepared: Preparation) -> dict[str, str]:
    """Why each server's model whose replies are mostly unusable is asked no more."""
    problems, calling = {}, prepared.calls()
    for model in prepared.design.callers:
        if model.name in calling and not model.local:
            tally = ReplyTally(model, prepared.state.reader)
            for answered in prepared.answered(model.name):
                tally.add(*answered)
            if problem := tally.problem():
                problems[model.name] = problem
    return problems


def ready_calls(prepared: Preparation, stopped: Collection[str]) -> list[Call]:
    """The distinct calls to servers that wait for no other.

    Models and datasets take turns, so that a cost limit cuts all of them alike.
    """
    queues = defaultdict(list)
    for trial, step in prepared.open_cells():
        model = step.call.question.model
        if not (model.local or model.name in stopped or trial.classify.model.name in stopped):
            queues[model.name, trial.post.dataset].append(step.call)
    in_turn = chain.from_iterable(zip_longest(*queues.values()))
    return list({call.key: call for call in in_turn if call}.values())


def affordable(
    requests: list[BatchRequest], limit: float | None, spent: float
) -> list[BatchRequest]:
    """The requests that keep within the limit, even if every reply is as long as it may be."""
    if limit is None:
        return requests
    left, chosen = limit - spent, []
    for request in requests:
        cost = request.call.highest_cost * (1 - request.discount)
        if cost <= left or not cost:
            chosen.append(request)
            left -= cost
        else:
            left = -math.inf
    return chosen
