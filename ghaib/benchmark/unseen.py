"""The baseline on sources that it has not learnt from."""

from pathlib import Path

from ghaib.benchmark.answers import SystemAnswers
from ghaib.benchmark.asking import read_answers, whole_test_split
from ghaib.benchmark.split import BenchmarkSplit
from ghaib.errors import GhaibError
from ghaib.experiment import ExperimentSettings, ModelSettings, read_summary, run_experiment
from ghaib.files import cache_dir
from ghaib.progress import Progress
from ghaib.provenance import digest

QUICK_ROWS = 100_000
"""The most training posts, over all the trainings, that are learnt without being asked for."""

_STEP = "Training on all sources but one"


def is_quick(split: BenchmarkSplit) -> bool:
    return bool(split.train.num_rows * (len(split.sources()) - 1) <= QUICK_ROWS)


def unseen_answers(
    split: BenchmarkSplit, baseline: SystemAnswers, progress: Progress
) -> SystemAnswers:
    """For each test post, the answer of a baseline that was trained without the post's source."""
    sources, release = split.sources(), split.release
    outcomes: dict[str, str] = {}
    notes = []
    for done, source in enumerate(sources):
        progress(_STEP, done, len(sources), source)
        model = ModelSettings(name="baseline", leave_out=(source,), threshold=baseline.threshold)
        settings = whole_test_split(ExperimentSettings(models=(model,)), [source])
        key = digest([baseline.revision, baseline.digest(), baseline.threshold, source])
        folder = cache_dir() / "benchmark" / key
        try:
            if not _is_finished(folder):
                run_experiment(release.path, settings, folder)
        except GhaibError as error:  # such as other sources that have posts of only one class
            notes.append(f"It could not be trained without {source}. {error}")
        else:
            outcomes |= read_answers(folder)["baseline"].outcomes
    progress(_STEP, len(sources), len(sources))
    return SystemAnswers(baseline.name, outcomes, baseline.kind, two_way=True, notes=notes)


def _is_finished(folder: Path) -> bool:
    """The folder's name holds all that decides its answers, so no plan is needed."""
    written = all((folder / name).is_file() for name in ("run.json", "results.csv"))
    return written and bool(read_summary(folder)["complete"])
