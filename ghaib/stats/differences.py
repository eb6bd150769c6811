"""How two analyses differ in method, which can itself move a rate."""

from collections.abc import Iterator

from ghaib.stats.document import Statistics

# The parts of a run's signature, by what a change in them means.
_RUN_PARTS = {
    "The prompts differ.": ("prompts",),
    "The rules for reading replies differ.": ("parser", "reading"),
    "The posts come from different corpora, or versions of one.": ("corpus",),
    "The given translations or other renderings differ.": ("given",),
}


def method_differences(old: Statistics, new: Statistics) -> list[str]:
    """A sentence for each way in which the two were not obtained alike."""
    before, now = _parts(old), _parts(new)
    sentences = []
    if before and now:
        sentences += [
            sentence
            for sentence, parts in _RUN_PARTS.items()
            if any(before.get(part) != now.get(part) for part in parts)
        ]
        sentences += _changed_settings(old, new)
    elif before or now:
        sentences.append("One side is a bare table, so its prompts and rules are not known.")
    if old.posts_digest != new.posts_digest:
        was, is_now = (sum(dataset.posts for dataset in side.datasets) for side in (old, new))
        sentences.append(f"The samples differ: {was:,} posts before, and {is_now:,} now.")
    settings = {
        "language": (old.language.name, new.language.name),
        "protocol": (old.protocol, new.protocol),
        "condition behind the rates": (old.headline, new.headline),
        "version of the statistics' rules": (old.rules, new.rules),
        "correction": (old.correction, new.correction),
        "significance level": (old.alpha, new.alpha),
    }
    sentences += [
        f"The {what} was {a}, and is now {b}." for what, (a, b) in settings.items() if a != b
    ]
    if old.mistranslated != new.mistranslated:
        sentences.append("Different translations were excluded after review.")
    return sentences


def _changed_settings(old: Statistics, new: Statistics) -> Iterator[str]:
    earlier = {model.model: model.settings for model in old.models}
    for model in new.models:
        was, now = earlier.get(model.model), model.settings
        if was is not None and now is not None and was != now:
            changed = sorted(key for key in was | now if was.get(key) != now.get(key))
            yield f"The settings of {model.model} differ: {', '.join(changed)}."


def _parts(statistics: Statistics) -> dict[str, str]:
    parts = (part.partition(":") for part in (statistics.run_signature or "").split("|"))
    return {name: value for name, _, value in parts if value}
