"""run.json: what was run. It holds no post, no key, no local path and no time."""

from collections import Counter
from pathlib import Path
from typing import Any

from ghaib.experiment.design.model import Model
from ghaib.experiment.ledger.folder import SUMMARY
from ghaib.experiment.ledger.state import RunState
from ghaib.experiment.ledger.status import RunStatus
from ghaib.experiment.ledger.stored_design import condition_record, prompt_records
from ghaib.experiment.replies import READING_VERSION
from ghaib.files import StrPath, read_versioned, write_json
from ghaib.labels import HARMFUL

FORMAT = 2


def summary_of(
    state: RunState, status: RunStatus, request: str, results_sha256: str
) -> dict[str, Any]:
    design = state.design

    def described(model: Model) -> dict[str, object]:
        calls = state.calls[model.name]
        entry = model.summary(calls.served)
        labels = entry.pop("labels")
        return entry | {"label_map": labels or None, "truncated": calls.cut_inputs}

    def asked(model: Model) -> dict[str, object]:
        # A function with no label map shows only by its answers that it is two-way.
        outcomes = next(own.outcomes for own in status.models if own.model == model.name)
        said = {outcome for counts in outcomes.values() for outcome in counts}
        return {
            "two_way": model.two_way or said & {HARMFUL, "hate", "offensive"} == {HARMFUL},
            "earlier_prompts": prompt_records(design.earlier_prompts.get(model.name, {})),
            "english": design.english_of(model),
            "unseen_only": len(design.trained_on.get(model.name, ())),
        }

    return {
        "format": FORMAT,
        "signature": design.signature,
        "complete": status.complete,
        "results_sha256": results_sha256,
        "language": {"code": design.language.code, "name": design.language.name},
        "protocol": design.protocol,
        "seed": design.seed,
        "parser": design.parser,
        "rules": {"reading": READING_VERSION, "parser": design.parser, "cleaning": design.cleaning},
        "balanced": design.balanced,
        "repeat_one_in": design.repeat_one_in,
        "corpus": {
            "name": design.corpus.name,
            "sha256": design.corpus_sha256,
            "signature": design.corpus_signature,
            "sample": Counter(post.dataset for post in design.posts),
            "sample_digest": design.sample_digest,
            "splits": design.splits,
        },
        "prompts": prompt_records(design.prompts),
        "conditions": [
            condition_record(c) | {"given": c.name in design.given} for c in design.conditions
        ],
        "models": [described(m) | asked(m) for m in design.models if state.called(m.name)],
        "translator": design.translator and described(design.translator),
        "left_out": status.left_out,
        "problems": status.problems,
        "notes": status.notes,
        "spent": round(status.spent, 6),
        "request": request,
    }


def read_summary(run: StrPath) -> dict[str, Any]:
    """A run's run.json, in today's format whichever it was written in."""
    summary = read_versioned(Path(run) / SUMMARY, "a run", FORMAT)
    return _from_format_1(summary) if summary["format"] == 1 else summary


def _from_format_1(old: dict[str, Any]) -> dict[str, Any]:
    """Format 1 knew only Urdu, and only chat models that translate for themselves."""
    signed = dict(part.partition(":")[::2] for part in old.get("signature", "").split("|"))
    chat = {"kind": "chat", "two_way": False, "label_map": None, "revision": None, "truncated": 0}
    asked = {"prompt": "classify", "earlier_prompts": {}, "english": "own", "unseen_only": 0}
    plain = {"round_trip": False, "given": False}
    return old | {
        "format": FORMAT,
        "results_sha256": None,
        "language": {"code": "ur", "name": "Urdu"},
        "rules": {"reading": 1, "parser": old.get("parser"), "cleaning": None},
        "corpus": old.get("corpus", {}) | {"sample_digest": signed.get("sample"), "splits": []},
        "conditions": [condition | plain for condition in old.get("conditions", ())],
        "models": [model | chat | asked for model in old.get("models", ())],
        "translator": old.get("translator") and old["translator"] | chat,
        "notes": [],
    }


def mark_unfinished(folder: Path) -> None:
    """The earlier table stays until the next is written, but is no longer the whole run's."""
    if (folder / SUMMARY).is_file():
        write_json(folder / SUMMARY, read_summary(folder) | {"complete": False})
