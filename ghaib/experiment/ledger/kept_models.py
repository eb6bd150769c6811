"""Which of a run's earlier models stay in its table, and under which prompts."""

from collections.abc import Collection
from dataclasses import replace

from ghaib.experiment.design.design import Design
from ghaib.experiment.design.model import Model
from ghaib.experiment.ledger.state import state_of
from ghaib.experiment.trials import Replies


def with_earlier_models(
    design: Design, earlier: Design, replies: Replies, keep: bool, idle: Collection[str]
) -> Design:
    """With `keep`, add the earlier models that have answers for these posts. They make no calls.

    They, and the `idle` models that cannot be called, keep the prompts that they answered.
    """
    callers = {model.name for model in design.callers}
    named = {model.name: model for model in design.models}
    kept: list[Model] = []
    prompts, trained_on = {}, dict(design.trained_on)
    for stored in earlier.models:
        name = stored.name
        joins = keep and name not in callers
        if not (joins or (name in idle and name in named)):
            continue
        model = named.get(name, stored)
        if model.prompt not in design.prompts:  # a prompt of its own, which no other model uses
            design = replace(
                design, prompts=design.prompts | {model.prompt: earlier.prompt_of(model)}
            )
        alone = replace(design, models=(model,))
        names = {model.prompt, *(r.prompt for c in design.conditions for r in c.rewrites)}
        answered = {n: earlier.prompt_of(stored, n) for n in sorted(names & earlier.prompts.keys())}
        changed = {n: p for n, p in answered.items() if p != design.prompts[n]}
        now = _answers(alone, replies)
        then = _answers(replace(alone, earlier_prompts={name: changed}), replies) if changed else 0
        if then > now:
            prompts[name] = changed
        if joins and (now or then):
            kept.append(model)
            seen = {earlier.posts[place].text for place in earlier.trained_on.get(name, ())}
            if places := [n for n, post in enumerate(design.posts) if post.text in seen]:
                trained_on[name] = places
    return replace(
        design,
        models=(*kept, *design.models),
        earlier_prompts=prompts,
        trained_on=trained_on,
    )


def _answers(design: Design, replies: Replies) -> int:
    return len(state_of(design, replies).calls[design.models[0].name].made)
