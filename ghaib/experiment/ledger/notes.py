"""What a user should be told about a run, in the same words before it and after it."""

from collections.abc import Iterator

from ghaib.experiment.design.design import Design
from ghaib.experiment.ledger.state import RunState
from ghaib.labels import PENDING


def design_notes(design: Design) -> Iterator[str]:
    yield from design.notes
    total = len(design.posts)
    for name, renderings in design.given.items():
        count = total - renderings.count("")
        yield f"A rendering is given as {name} for {count:,} of {total:,} posts."
    if any(c.round_trip for c in design.conditions) and not any(p.control for p in design.posts):
        yield "The sample has no English control, so no post makes the round trip."
    for model in design.models:
        if design.conditions and not design.english_of(model):
            yield (
                f"{model.name} cannot translate, so it is asked only as written. Give it English "
                "with --translator MODEL or --given translated=COLUMN."
            )
        if seen := design.trained_on.get(model.name):
            yield (
                f"{model.name} has no row for {len(seen):,} of {total:,} posts, because it was "
                "trained on them or on a copy."
            )
        if prompts := design.earlier_prompts.get(model.name):
            yield (
                f"{model.name} was not asked after the prompt changed ({', '.join(prompts)}). "
                "Its rows are its answers to the earlier prompt."
            )


def change_notes(state: RunState, earlier: Design) -> Iterator[str]:
    """How this command changes what the folder held."""
    design = state.design
    if earlier.reading != design.reading:
        cells = state.cells([model.name for model in earlier.models])
        changed = sum(bool(step.before) and step.outcome == PENDING for _, step in cells)
        yield "The stored replies are read again under newer rules, and all are kept." + (
            f" Translations that now give a text with no label yet: {changed:,}. Each needs a call."
            if changed
            else " That needs no call."
        )
    if design.language.code != earlier.language.code:
        yield (
            f"The run's language changes from {earlier.language.name} to {design.language.name}. "
            "A prompt that names the language, as that for translating does, is asked anew."
        )
    if design.cleaning != earlier.cleaning:
        before = {(post.dataset, post.id): post.text for post in earlier.posts}
        if masked := sum(before.get((p.dataset, p.id), p.text) != p.text for p in design.posts):
            yield f"Posts whose text newer cleaning rules change, and are asked anew: {masked:,}."
    if gone := [model.name for model in earlier.models if model.name not in state.rows]:
        yield (
            f"Left out of results.csv under these settings: {', '.join(gone)}. Their replies stay "
            "stored, and the earlier settings bring their rows back."
        )
