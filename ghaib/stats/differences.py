"""How two analyses differ in method, which can itself move a rate."""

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
        same_names = {m.model for m in old.models} == {m.model for m in new.models}
        if same_names and before.get("models") != now.get("models"):
            sentences.append("The models' settings, or the translator, differ.")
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


def _parts(statistics: Statistics) -> dict[str, str]:
    parts = (part.partition(":") for part in (statistics.run_signature or "").split("|"))
    return {name: value for name, _, value in parts if value}
