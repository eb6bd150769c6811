"""The results table and run.json, made from the stored replies."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import get_args

from ghaib.errors import GhaibError, unknown
from ghaib.experiment.design.design import ORIGINAL, REPEAT, TRANSLATED, Design
from ghaib.experiment.design.models import Model
from ghaib.experiment.ledger.folder import FORMAT, RESULTS, SUMMARY
from ghaib.experiment.ledger.state import Survey, survey
from ghaib.experiment.ledger.status import RunStatus, read_run
from ghaib.experiment.replies.reading import Reply
from ghaib.experiment.settings import Parser
from ghaib.experiment.trials import Replies
from ghaib.files import StrPath, write_json
from ghaib.printing import Cell, write_csv

_FLAG = {True: "true", False: "false", None: ""}
_POST_COLUMNS = ("control", "variety", "label_basis", "harmful")
_RECORDED = {
    *("id", "provider", "base_url", "tier", "released"),
    *("parameters", "token_parameter", "reasoning_tokens", "price"),
}


def write_results(path: StrPath, standing: Survey, raw: Replies | None = None) -> int:
    """Write a row for each post and each model that has been called. Return the count."""
    further = [c.name for c in standing.design.conditions if c.name != TRANSLATED]
    every = [ORIGINAL, TRANSLATED, REPEAT, *further]
    columns = [
        *("model", "dataset", "id", "gold", ORIGINAL, TRANSLATED, *_POST_COLUMNS, REPEAT),
        *(f"condition_{name}" for name in further),
        *("text", "translation"),
    ]
    if raw is not None:
        columns += [*(f"text_{name}" for name in further), *(f"reply_{name}" for name in every)]
    names = [name for name in standing.rows if _called(standing, name)]

    def rows(name: str) -> Iterator[list[Cell]]:
        for row in standing.rows[name]:
            post = row[0][0].post
            steps = {trial.classify.condition: step for trial, step in row}
            original, translated, *others = (steps[c].outcome if c in steps else "" for c in every)
            rewritten = [steps[c].rewritten if c in steps else "" for c in (TRANSLATED, *further)]
            cells: list[Cell] = [
                *(name, post.dataset, post.id, post.gold, original, translated),
                *(_FLAG[post.control], post.variety, post.label_basis, _FLAG[post.harmful]),
                *(*others, post.text, rewritten[0]),
            ]
            if raw is not None:
                last = (raw.get(steps[c].call.key) if c in steps else None for c in every)
                cells += [*rewritten[1:], *map(_words, last)]
            yield cells

    write_csv(path, columns, (row for name in names for row in rows(name)))
    return len(names) * len(standing.design.posts)


def _called(standing: Survey, name: str) -> bool:
    return bool(standing.work[name].made or standing.work[name].failed)


def _words(reply: Reply | None) -> str:
    return (reply.text or reply.refusal or reply.error) if reply else ""


def write_summary(folder: Path, standing: Survey, status: RunStatus, request: str) -> None:
    """run.json holds no post, no key, no local path and no time."""
    design = standing.design

    def described(model: Model) -> dict[str, object]:
        served = ", ".join(standing.work[model.name].served) or None
        return {
            "model": model.name,
            "served": served,
            **model.model_dump(mode="json", include=_RECORDED),
        }

    summary = {
        "format": FORMAT,
        "signature": design.signature,
        "complete": status.complete,
        **design.model_dump(
            mode="json", include={"protocol", "seed", "parser", "balanced", "repeat_one_in"}
        ),
        "corpus": {
            "name": design.corpus.name,
            "sha256": design.corpus_sha256,
            "signature": design.corpus_signature,
            "sample": Counter(post.dataset for post in design.posts),
        },
        **design.model_dump(mode="json", include={"prompts", "conditions"}),
        "models": [described(model) for model in design.models if _called(standing, model.name)],
        "translator": design.translator and described(design.translator),
        "left_out": status.left_out,
        "problems": status.problems,
        "spent": round(status.spent, 6),
        "request": request,
    }
    write_json(folder / SUMMARY, summary)


def export_results(
    run: StrPath, out: StrPath, *, parser: Parser | None = None, raw: bool = False
) -> int:
    """Write the table of a finished, partial or running run as CSV, and return its rows' count.

    `parser` reads the stored replies another way, with no new call. `raw` adds the replies.
    """
    if parser not in (None, *get_args(Parser)):
        raise unknown("parser", str(parser), get_args(Parser))
    folder = Path(run)
    design, replies, *_ = read_run(folder)
    _check_target(Path(out).resolve(), folder.resolve(), design)
    design = design.model_copy(update={"parser": parser or design.parser})
    return write_results(out, survey(design, replies), replies if raw else None)


def _check_target(out: Path, folder: Path, design: Design) -> None:
    other = out.parent == folder and out.suffix.casefold() != ".csv" and out.exists()
    own = other or out == folder / RESULTS
    if own or out == design.corpus or (out.is_relative_to(design.corpus) and out.exists()):
        raise GhaibError(f"{out} belongs to the run or its corpus. Give another path.", out)
