"""What changed since earlier results."""

from ghaib.audit import Audit, diff_audits, diff_tables
from ghaib.corpora import Manifest
from ghaib.printing import Cell, Table
from ghaib.report.blocks import Block, Exhibit, Findings, Notice, Section
from ghaib.report.inputs import Inputs
from ghaib.report.words import count, in_sentence, listed, share
from ghaib.stats import METRICS, Statistics, estimate, method_differences, percent, verdict

Change = tuple[list[str], list[Block]]

_FIRSTS = {
    "dedicated": "dedicated paper",
    "studied": "paper that studies it",
    "mentioned": "mention",
}


def changes(old: Inputs, new: Inputs) -> Section:
    found = [
        _audit(old.audit, new.audit) if old.audit and new.audit else None,
        _corpora(old.manifest, new.manifest) if old.manifest and new.manifest else None,
        _models(old.statistics, new.statistics) if old.statistics and new.statistics else None,
    ]
    sentences = [sentence for change in found if change for sentence in change[0]]
    stages = {"audit": "audit", "manifest": "corpus release", "statistics": "experiment"}
    for field, stage in stages.items():
        if bool(getattr(old, field)) != bool(getattr(new, field)):
            side = "the earlier results" if getattr(new, field) else "these results"
            sentences.append(f"There is no {stage} in {side}, so that is not compared.")
    blocks = [block for change in found if change for block in change[1]]
    question = "How do these results differ from the earlier ones?"
    return Section("changes", "What changed", question, [Findings(sentences), *blocks])


def _signature(old: str, new: str) -> str:
    return f"Before: {old} Now: {new}"


def _audit(old: Audit, new: Audit) -> Change:
    diff = diff_audits(old, new)
    if not (diff.new_papers or diff.removed_papers or diff.changed_counts or diff.changed_settings):
        return ["The audit has the same papers and counts."], []
    editions = listed(edition.id for edition in diff.new_editions)
    sentences = [
        f"The audit has {count(new.papers, 'paper')}, against {old.papers:,} before."
        + (f" New editions: {editions}." if editions else "")
    ]
    speakers = {row.code: row.speakers or 0 for row in new.languages}
    firsts = sorted(diff.first_appearances, key=lambda first: -speakers[first.code])
    for level, what in _FIRSTS.items():
        if names := listed(first.name for first in firsts if first.level == level):
            sentences.append(f"A first {what} for {names}.")
    if diff.rules_changed:
        sentences.append("The audit's rules differ, so counts may differ on the same papers.")
    return sentences, [
        Exhibit(f"changes_audit_{name}", table, _signature(*diff.signatures), folded=True)
        for name, table in diff_tables(diff).items()
    ]


def _corpora(old: Manifest, new: Manifest) -> Change:
    if (old.signature, old.files) == (new.signature, new.files):
        return ["The corpus release has the same data."], []
    rows: list[list[Cell]] = []
    for name in new.sources | old.sources:
        before, now = old.sources.get(name), new.sources.get(name)
        if before and now:
            same = {f.sha256 for f in before.inputs} == {f.sha256 for f in now.inputs}
            state = "same" if same else "changed"
        else:
            state = "added" if now else "removed"
        rows.append([name, state, *(side.kept.rows if side else None for side in (before, now))])
    posts = [manifest.subsets["combined"].rows for manifest in (old, new)]
    sentence = f"The combined set has {count(posts[1], 'post')}, against {posts[0]:,} before."
    for state in ("added", "removed", "changed"):
        if names := listed(str(row[0]) for row in rows if row[1] == state):
            sentence += f" Corpora {state}: {names}."
    method = ("rules", "threshold", "protocol")
    if settings := listed(name for name in method if getattr(old, name) != getattr(new, name)):
        sentence += f" The build's {settings} changed."
    table = Table(
        "Changes in the corpora", ["Corpus", "Raw files", "Kept before", "Kept now"], rows
    )
    signature = _signature(old.signature, new.signature)
    return [sentence], [Exhibit("changes_corpora", table, signature, folded=True)]


def _models(old: Statistics, new: Statistics) -> Change:
    differences = method_differences(old, new)
    if old.results_digest == new.results_digest and not differences:
        return ["The experiment's results are the same."], []
    before, now = ({model.model: model for model in side.models} for side in (old, new))
    added, dropped = (
        listed(n for n in now if n not in before),
        listed(n for n in before if n not in now),
    )
    sentences = [added and f"Models added: {added}.", dropped and f"Models dropped: {dropped}."]
    rows: list[list[Cell]] = []
    for metric in METRICS:
        title = new.metric_name(metric)
        medians = [side.summary.overall[metric] for side in (old, new)]
        if all(median.models for median in medians):
            was, is_now = (f"{share(m.median)} ({count(m.models, 'model')})" for m in medians)
            sentences.append(f"The median {in_sentence(title)} is {is_now}, against {was} before.")
        for name in now | before:
            rates = [
                getattr(side[name].rates, metric) if name in side else None
                for side in (before, now)
            ]
            values = [rate.value for rate in rates if rate and rate.value is not None]
            change = percent(values[1] - values[0]) if len(values) == 2 else ""
            rows.append(
                [
                    title,
                    name,
                    *(estimate(rate) if rate else "" for rate in rates),
                    change,
                ]
            )
    table = Table(
        "Each model's rates, before and now",
        ["Rate", "Model", "Before (%)", "Now (%)", "Change (points)"],
        rows,
        "Brackets hold 95% Wilson intervals. The changes are not tested for significance.",
    )
    signature = _signature(old.full_signature, new.full_signature)
    blocks: list[Block] = [Exhibit("changes_models", table, signature)]
    if differences:
        caution = "The two runs were not made alike, which can itself move a rate."
        blocks.insert(0, Notice(" ".join([caution, *differences])))
    sentences += [f"Before: {verdict(old).conclusion}", f"Now: {verdict(new).conclusion}"]
    return sentences, blocks
