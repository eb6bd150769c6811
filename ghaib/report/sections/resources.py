"""Question 3: what the corpora cover, and how far they repeat or contradict each other."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial

from ghaib.corpora import Manifest, SourceRecord, release_tables
from ghaib.report.blocks import (
    RELEASE_MISSING,
    Answer,
    Block,
    Chart,
    Exhibit,
    Findings,
    Folded,
    Section,
    exhibits,
)
from ghaib.report.figures import resources as figures
from ghaib.report.inputs import Inputs
from ghaib.report.published import as_published, published
from ghaib.report.sections.corpus_tables import harms_table, sources_table
from ghaib.report.sections.disputed import disputed_finding, disputed_review
from ghaib.report.words import count, listed, share
from ghaib.stats import Review

_section = partial(
    Section,
    "resources",
    "Gaps in the resources",
    "What do the corpora cover, and can their labels be trusted?",
)


def resources(inputs: Inputs, reviews: Sequence[Review]) -> Section:
    """`reviews` are the sheets of disputed labels."""
    manifest, titles = inputs.manifest, inputs.titles
    disputed = disputed_finding(inputs.statistics)
    sentence = (
        f"The paper reports {published()['missed_by_all']:,} gold Hate posts that every model "
        "calls Normal, under a mapping that also reads binary labels as Hate."
    )
    last = [
        disputed_review(inputs.statistics, reviews),
        as_published(inputs, "datasets", sentence=sentence),
    ]
    if not manifest:
        return _section([RELEASE_MISSING, Findings([disputed]), *last])
    tables = partial(exhibits, release_tables(manifest, titles))
    studied = {
        name: source
        for name, source in manifest.sources.items()
        if not source.entry.control and source.entry.language == manifest.language
    }
    overlap, *conflicts = _repeats(manifest, titles)
    blocks: list[Block] = [Findings([*_coverage(manifest, studied, titles), overlap, disputed])]
    if studied:
        blocks.append(
            Chart(
                "varieties_and_labels",
                f"Varieties and labels of the {manifest.language_name} corpora",
                "Shares of the kept posts. A post's variety is detected from its words. Harmful "
                "means hate or offence, where the source does not say which.",
                partial(figures.composition, manifest, studied, titles),
                manifest.signature,
            )
        )
    if overlaps := figures.large_overlaps(manifest):
        blocks.append(
            Chart(
                "overlap",
                "The largest overlaps between corpora",
                "Distinct texts that are a copy, a near copy or the same post in another script. "
                "Overlaps under 1% or ten texts are only in the table.",
                partial(figures.overlap, overlaps, titles),
                manifest.signature,
            )
        )
    described = [sources_table(manifest, titles), harms_table(studied, manifest.signature)]
    blocks += [
        Folded("The corpora and their kinds of harm", [*map(Exhibit, described)]),
        Folded("Rows kept, varieties and labels", tables("funnel", "varieties", "labels")),
        Folded("Overlap and conflicts", [Findings(conflicts), *tables("overlap", "conflicts")]),
        *last,
    ]
    return _section(blocks, _answer(manifest))


def _corpora(number: int) -> str:
    return count(number, "corpus", "corpora")


def _answer(manifest: Manifest) -> Answer:
    combined = manifest.subsets["combined"]
    if not combined.rows:
        return Answer("No post is left to combine without the control and proxy labels.")
    names = {name: variety.title for name, variety in manifest.profile().varieties.items()}
    main = listed(
        f"{share(n / combined.rows)} {names.get(variety, variety)}"
        for variety, n in Counter(combined.varieties).most_common(3)
    )
    three = sum(combined.labels.get(label, 0) for label in ("hate", "offensive", "normal"))
    return Answer(
        f"The combined set has {count(combined.rows, 'post')} from "
        f"{_corpora(len(combined.sources))}, and is {main}.",
        f"{share(three / combined.rows)} of it is labelled hate, offensive or normal, and "
        f"{count(combined.label_conflicts, 'post')} had copies whose labels disagree. Varieties "
        "are detected automatically.",
    )


def _coverage(
    manifest: Manifest, studied: Mapping[str, SourceRecord], titles: Mapping[str, str]
) -> list[str]:
    sources = manifest.sources.values()
    raw, kept = sum(s.raw_rows for s in sources), sum(s.kept.rows for s in sources)
    sentences = [
        f"The release keeps {kept:,} of the {count(raw, 'raw row')} in {_corpora(len(sources))}. "
        "Its combined set, without the control and proxy labels, has "
        f"{count(manifest.subsets['combined'].rows, 'post')}."
    ]
    profile = manifest.profile()
    for variety in profile.named("native_mixed"):
        title = profile.varieties[variety].title
        mixed = [
            titles[n]
            for n, s in studied.items()
            if 2 * s.kept.varieties.get(variety, 0) > s.kept.rows
        ]
        candidates = count(manifest.subsets["code_switched"].rows, "candidate post")
        sentences.append(
            f"Mostly {title}: {listed(mixed)}."
            if mixed
            else f"None of these corpora is mostly {title}. The code-switched subset, whose test "
            f"is stricter than that for the variety, has {candidates}."
        )
    harms = Counter(harm for source in studied.values() for harm in source.entry.harms)
    if len(studied) > 1 and (rare := listed(harm for harm, n in harms.items() if n == 1)):
        sentences.append(f"Kinds of harm that only one corpus labels: {rare}.")
    return sentences


def _repeats(manifest: Manifest, titles: Mapping[str, str]) -> list[str]:
    sources = manifest.sources
    overlap = "No two corpora share a text." if len(sources) > 1 else ""
    if manifest.overlap:
        pairs = count(len({frozenset((s.a, s.b)) for s in manifest.overlap}), "pair")
        most = max(manifest.overlap, key=lambda shared: shared.texts)
        overlap = (
            f"Texts are shared by {pairs} of corpora. The largest overlap is "
            f"{count(most.texts, 'text')} of {titles[most.a]} that {titles[most.b]} also has."
        )
    within = sum(source.conflicts.texts for source in sources.values())
    leaks = listed(
        f"{titles[name]} ({source.leakage.copies:,} of {source.leakage.test_rows:,})"
        for name, source in sources.items()
        if source.leakage.copies
    )
    return [
        overlap,
        f"Within a corpus, copies of {count(within, 'text')} have different labels.",
        leaks and f"Raw test rows with a copy in another split: {leaks}.",
    ]
