"""Which of a run's earlier models stay in its table, and under which prompts."""

from collections.abc import Collection
from dataclasses import replace

from ghaib.experiment.design.design import Design
from ghaib.experiment.design.model import Model
from ghaib.experiment.ledger.state import state_of
from ghaib.experiment.trials import Replies, trials_by_post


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
        under_old = replace(alone, earlier_prompts={name: changed})
        if changed and _count_answers(under_old, replies) > _count_answers(alone, replies):
            prompts[name] = changed
        if joins and (name in prompts or _has_answers(alone, replies)):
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


def _count_answers(design: Design, replies: Replies) -> int:
    """How many replies the design's one model has."""
    return len(state_of(design, replies).calls[design.models[0].name].made)


def _has_answers(design: Design, replies: Replies) -> bool:
    """The first post's reply usually settles it, which spares reading every other."""
    for as_written, *_ in trials_by_post(design, design.models[0]):
        reply = replies.get(as_written.classify.about(as_written.post.text, replies).key)
        if reply and not reply.error:
            return True
    return _count_answers(design, replies) > 0
