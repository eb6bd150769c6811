"""What a report is made from. A stage that has not run is None."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from ghaib.audit import Audit
from ghaib.corpora import Manifest, Release
from ghaib.errors import GhaibError
from ghaib.files import StrPath
from ghaib.stats import (
    RULES,
    LoadedResults,
    Statistics,
    StatsSettings,
    analyse,
    load_results,
    reanalyse,
)
from ghaib.text import load_profile


@dataclass(frozen=True)
class Inputs:
    audit: Audit | None = None
    manifest: Manifest | None = None
    statistics: Statistics | None = None
    source: LoadedResults | None = None
    """The rows behind `statistics`, which hold the posts."""
    notices: list[str] = field(default_factory=list)
    language: str | None = None
    """The code of the study's language, if anything states it."""
    language_name: str = "Urdu"

    @property
    def titles(self) -> dict[str, str]:
        sources = self.manifest.sources if self.manifest else {}
        return {name: source.entry.title or name for name, source in sources.items()}


def gather(
    results: StrPath | None,
    audit: StrPath | None = None,
    release: StrPath | None = None,
    run: StrPath | None = None,
    stats: StrPath | None = None,
    settings: StatsSettings | None = None,
) -> Inputs:
    """Open the given files, and take the others from the folder `results`."""
    if results is not None:
        _check_folder(Path(results))

    def stored(name: str, witness: str = "") -> Path | None:
        path = Path(results or "") / name
        return path if results is not None and (path / witness).is_file() else None

    audit, release = audit or stored("audit.json"), release or stored("release", "manifest.json")
    run_path, stats_path = run or stored("run", "results.csv"), stats or stored("stats.json")
    source = load_results(run_path) if run_path else None
    statistics = Statistics.load(stats_path) if stats_path else None
    notices = []
    if source and not statistics:
        statistics = analyse(source, settings)
    elif source and statistics and statistics.results_digest != source.results.digest():
        if stats and run:
            raise GhaibError(f"{stats} was not computed from {run}. Give only one of them.", stats)
        if stats:
            source = None
        else:
            statistics = reanalyse(source, statistics)
            notices.append("stats.json is of other results, so the statistics were computed again.")
    elif source and statistics and statistics.rules < RULES and not stats:
        statistics = reanalyse(source, statistics)
        notices.append("stats.json follows earlier rules, so the statistics were computed again.")
    if source and statistics and statistics.complete and not source.run.complete:
        notices.append("The run is going or was killed. These statistics are from before that.")
    manifest = Release.open(release).manifest if release else None
    sampled = source.run.corpus.signature if source and source.run.corpus else None
    if manifest and sampled and sampled != manifest.signature:
        notices.append(f"The run sampled another release than the one described here: {sampled}")
    inputs = Inputs(Audit.load(audit) if audit else None, manifest, statistics, source, notices)
    if statistics:
        language = statistics.language
        return replace(inputs, language=language.code, language_name=language.name)
    if settings and settings.language:
        profile = load_profile(settings.language, profiles=settings.profiles)
    elif manifest:
        profile = manifest.profile()
    else:
        return inputs
    return replace(inputs, language=profile.code, language_name=profile.name)


def _check_folder(folder: Path) -> None:
    for name, option in (("results.csv", "--run"), ("manifest.json", "--release")):
        if (folder / name).is_file() and not (folder / "run").is_dir():
            raise GhaibError(
                f"{folder} holds one stage's output, not a study's results. Give it as {option}.",
                folder,
            )
    if not folder.is_dir():
        raise GhaibError(
            f"There is no results folder at {folder}. Make one with `ghaib run`, or give files "
            "with --audit, --release, --run or --stats.",
            folder,
        )
