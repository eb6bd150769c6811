"""What a report is made from. A stage that has not run is None."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from ghaib.audit import Audit
from ghaib.corpora import Manifest, Release, read_leaderboard
from ghaib.errors import GhaibError
from ghaib.printing import Table
from ghaib.report.locations import StageFiles
from ghaib.stats import (
    RULES,
    URDU,
    LoadedResults,
    PostLanguage,
    Statistics,
    StatsSettings,
    analyse,
    load_results,
    reanalyse,
    stats_tables,
)


@dataclass(frozen=True)
class Inputs:
    language: PostLanguage = URDU
    audit: Audit | None = None
    manifest: Manifest | None = None
    leaderboard: list[Table] = field(default_factory=list)
    statistics: Statistics | None = None
    source: LoadedResults | None = None
    """The rows behind `statistics`, which hold the posts. No section reads them."""
    notices: list[str] = field(default_factory=list)

    @property
    def is_urdu(self) -> bool:
        return self.language.code.partition("-")[0] == URDU.code

    @property
    def titles(self) -> dict[str, str]:
        sources = self.manifest.sources if self.manifest else {}
        return {name: source.entry.title or name for name, source in sources.items()}

    @cached_property
    def tables(self) -> dict[str, Table]:
        return stats_tables(self.statistics) if self.statistics else {}


def gather(files: StageFiles, settings: StatsSettings | None = None) -> Inputs:
    """Open each stage's output. `settings` serve a run that has no statistics yet."""
    settings = settings or StatsSettings()
    audit = Audit.load(files.audit) if files.audit else None
    manifest = Release.open(files.release).manifest if files.release else None
    language = settings.stated_language()
    if manifest and not language:
        language = PostLanguage(manifest.language, manifest.language_name)
    source = load_results(files.run) if files.run else None
    statistics, notices = None, list[str]()
    if files.stats:
        statistics, source, notices = _saved_statistics(files, files.stats, source)
    elif source:
        if language and not (settings.language or source.run.language):
            settings = settings.model_copy(update={"language": language.code})
        statistics = analyse(source, settings)

    sampled = source.run.corpus.signature if source and source.run.corpus else None
    if manifest and sampled and sampled != manifest.signature:
        notices.append(f"The run sampled another release than the one described here: {sampled}")
    if statistics:
        if statistics.rules < RULES:
            notices.append("These statistics follow earlier rules. `ghaib stats` renews them.")
        if language and language.code != statistics.language.code:
            notices.append(
                f"These statistics are of posts in {statistics.language.name}, not {language.name}."
            )
        language = statistics.language
    elif not language and audit and (focus := audit.focused()):
        language = PostLanguage(focus[0].code, focus[0].name)
    leaderboard = read_leaderboard(files.release) if files.release else []
    return Inputs(language or URDU, audit, manifest, leaderboard, statistics, source, notices)


def _saved_statistics(
    files: StageFiles, path: Path, source: LoadedResults | None
) -> tuple[Statistics, LoadedResults | None, list[str]]:
    """The statistics, their rows if these are at hand, and what to say of them."""
    statistics, notices = Statistics.load(path), []
    if not source:
        return statistics, None, []
    other_results = statistics.results_digest != source.results.digest()
    if "stats" not in files.given and (other_results or statistics.rules < RULES):
        why = "is of other results" if other_results else "follows earlier rules"
        notices.append(f"stats.json {why}, so the statistics were computed again.")
        statistics = reanalyse(source, statistics)
    elif other_results:
        if "run" in files.given:
            raise GhaibError(
                f"{path} was not computed from {files.run}. Give only one of them.", path
            )
        return statistics, None, []
    if statistics.complete and not source.run.complete:
        notices.append("The run is going or was killed. These statistics are from before that.")
    return statistics, source, notices
