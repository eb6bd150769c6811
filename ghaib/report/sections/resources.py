"""Question 3: what the corpora cover, and how far they repeat or contradict each other."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial

from ghaib.corpora import Manifest, SourceRecord, release_tables
from ghaib.printing import Table
from ghaib.report.blocks import RELEASE_MISSING, Block, Chart, Exhibit, Findings, Notice, Section
from ghaib.report.figures import resources as figures
from ghaib.report.inputs import Inputs
from ghaib.report.posts import disputed_examples
from ghaib.report.published import published, published_exhibit
from ghaib.report.words import count, listed, share, variety_name
from ghaib.stats import Review, review_tables

_section = partial(
    Section,
    "resources",
    "Gaps in the resources",
    "Which varieties and kinds of harm do the corpora cover, and can their labels be trusted?",
)


def resources(inputs: Inputs, reviews: Sequence[Review], examples: int) -> Section:
    manifest, titles = inputs.manifest, inputs.titles
    last = [*_timeline(inputs), *_disputed(inputs, reviews, examples)]
    if not manifest:
        return _section([RELEASE_MISSING, published_exhibit("datasets"), *last])
    signature, tables = manifest.signature, release_tables(manifest, titles)
    studied = {
        titles[n]: source for n, source in manifest.sources.items() if not source.entry.control
    }
    blocks: list[Block] = [
        Findings(_coverage(manifest, studied)),
        Exhibit("sources", _sources(manifest, titles), signature, "Table 1"),
        published_exhibit("datasets"),
        Chart(
            "varieties_and_labels",
            "Varieties and labels of each corpus",
            "Shares of the kept posts. A post's variety is detected from its words. Harmful means "
            "hate or offence, where the source does not say which.",
            partial(figures.composition, manifest, titles),
            signature,
        ),
        Exhibit("harms", _harms(studied), signature),
        Exhibit("varieties", tables["varieties"], signature, folded=True),
        Exhibit("labels", tables["labels"], signature, folded=True),
        Findings(_repeats(manifest, titles), "Overlap and conflicts"),
    ]
    if manifest.overlap:
        blocks.append(
            Chart(
                "overlap",
                "Texts that two corpora share",
                "Distinct raw texts of the row's corpus that the column's also has: as a copy, a "
                "near copy, or in the other script.",
                partial(figures.overlap, manifest, titles),
                signature,
            )
        )
    blocks += [
        Exhibit("funnel", tables["funnel"], signature),
        Exhibit("overlap", tables["overlap"], signature, folded=True),
        Exhibit("conflicts", tables["conflicts"], signature, folded=True),
    ]
    combined = manifest.subsets["combined"]
    headline = f"{combined.rows:,}", f"posts, combined from {_corpora(len(combined.sources))}"
    return _section(blocks + last, headline)


def _corpora(number: int) -> str:
    return count(number, "corpus", "corpora")


def _coverage(manifest: Manifest, studied: Mapping[str, SourceRecord]) -> list[str]:
    sources = manifest.sources.values()
    raw, kept = sum(s.raw_rows for s in sources), sum(s.kept.rows for s in sources)
    combined = manifest.subsets["combined"]
    sentences = [
        f"The release keeps {kept:,} of the {count(raw, 'raw row')} in {_corpora(len(sources))}. "
        "Its combined set, without the control and proxy labels, has "
        f"{count(combined.rows, 'post')}."
    ]
    if combined.rows:
        varieties = Counter(combined.varieties).most_common()
        shares = listed(
            f"{share(n / combined.rows)} {variety_name(v)}" for v, n in varieties if v != "other"
        )
        three = sum(combined.labels.get(label, 0) for label in ("hate", "offensive", "normal"))
        sentences += [
            shares and f"That set is {shares}.",
            f"{share(three / combined.rows)} of it is labelled hate, offensive or normal.",
        ]
    profile = manifest.profile()
    for variety in profile.named("native_mixed"):
        title = profile.varieties[variety].title
        mixed = [
            n for n, s in studied.items() if 2 * s.kept.varieties.get(variety, 0) > s.kept.rows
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
    sentences = []
    if manifest.overlap:
        pairs = count(len({frozenset((s.a, s.b)) for s in manifest.overlap}), "pair")
        most = max(manifest.overlap, key=lambda shared: shared.texts)
        sentences.append(
            f"Texts are shared by {pairs} of corpora. The largest overlap is "
            f"{count(most.texts, 'text')} of {titles[most.a]} that {titles[most.b]} also has."
        )
    elif len(sources) > 1:
        sentences.append("No two corpora share a text.")
    within = sum(source.conflicts.texts for source in sources.values())
    sentences.append(
        f"Within a corpus, copies of {count(within, 'text')} have different labels. In the "
        f"combined set, {count(manifest.subsets['combined'].label_conflicts, 'post')} had copies "
        "that disagree."
    )
    leaks = listed(
        f"{titles[name]} ({source.leakage.copies:,} of {source.leakage.test_rows:,})"
        for name, source in sources.items()
        if source.leakage.copies
    )
    return [*sentences, leaks and f"Raw test rows with a copy in another split: {leaks}."]


def _sources(manifest: Manifest, titles: Mapping[str, str]) -> Table:
    return Table(
        "The corpora",
        ["Corpus", "Authors", "Script", "Label basis", "Licence", "Raw rows", "Kept"],
        [
            [
                titles[name] + (" (control)" if s.entry.control else ""),
                *(s.entry.authors, s.entry.script, s.entry.label_basis),
                *(s.entry.licence or "none stated", s.raw_rows, s.kept.rows),
            ]
            for name, s in manifest.sources.items()
        ],
        "Direct labels tell hate, offence and normal apart; binary ones only harmful from normal; "
        "partial ones mark one kind of harm; proxy ones are not about harm.",
    )


def _harms(studied: Mapping[str, SourceRecord]) -> Table:
    kinds = Counter(harm for source in studied.values() for harm in source.entry.harms)
    scripts = sorted({source.entry.script or "Script not stated" for source in studied.values()})

    def corpora(harm: str, script: str) -> str:
        names = (
            name
            for name, source in studied.items()
            if harm in source.entry.harms and (source.entry.script or "Script not stated") == script
        )
        return ", ".join(names) or "none"

    return Table(
        "Kinds of harm that the corpora label, by script",
        ["Harm", *scripts],
        [[harm, *(corpora(harm, script) for script in scripts)] for harm, _ in kinds.most_common()],
        "As each corpus describes its own labels. The control is left out.",
    )


def _timeline(inputs: Inputs) -> list[Block]:
    manifest, statistics = inputs.manifest, inputs.statistics
    sources = manifest.sources if manifest else {}
    corpora = {inputs.titles[name]: source.entry.released for name, source in sources.items()}
    models = {model.model: model.released for model in statistics.models} if statistics else {}
    dates = [*corpora.items(), *models.items()]
    undated = [name for name, date in dates if not figures.period(date)]
    if len(undated) == len(dates):
        return []
    signatures = [manifest and manifest.signature, statistics and statistics.full_signature]
    return [
        Findings([], "Release dates"),
        Chart(
            "timeline",
            "When the corpora and models were released",
            "A bar spans a release that is known only to the year."
            + (f" No date is known for {listed(undated)}." if undated else ""),
            partial(figures.timeline, corpora, models),
            "; ".join(part for part in signatures if isinstance(part, str)),
            "Figure 5",
        ),
    ]


def _disputed(inputs: Inputs, reviews: Sequence[Review], examples: int) -> list[Block]:
    blocks: list[Block] = []
    if inputs.statistics and (missed := inputs.statistics.missed_by_all).n:
        found = (
            f"Of {count(missed.n, 'sampled post')} that a dataset directly labels Hate, "
            f"{missed.count:,} ({share(missed.value)}) came out Normal as written for every model."
        )
        paper = (
            f"The paper reports {published()['missed_by_all']:,} such posts, under a mapping that "
            "also reads binary labels as Hate."
        )
        blocks += [
            Findings(
                [found, paper if inputs.statistics.language.code == "ur" else ""],
                "Gold labels that every model disputes",
            ),
            *disputed_examples(inputs, examples),
        ]
        if missed.count and not reviews:
            ask = "Only a reader can tell whether the models or the labels are wrong. For a sheet:"
            blocks.append(Notice(ask, "ghaib stats review-sheet results/run --out review.csv"))
    return blocks + [Exhibit(t.name, t, t.signature) for t in review_tables(reviews)]
