"""A design as the store holds it. Every key is written out here, so no rename can change it."""

import json
from pathlib import Path
from typing import Any

from ghaib.experiment.design.design import Design
from ghaib.experiment.design.model import Model
from ghaib.experiment.design.posts import SampledPost
from ghaib.experiment.settings import Condition, Prompt, Rewrite
from ghaib.text import restore_profile

Record = dict[str, Any]

# What format 1 left unsaid: its posts were taken to be Urdu, and it had none of the rest.
_FORMAT_1: Record = {
    "language": None,
    "cleaning": None,
    "reading": 1,
    "splits": [],
    "inherited": False,
    "given": {},
    "trained_on": {},
    "earlier_prompts": {},
}


def prompt_records(prompts: dict[str, Prompt]) -> Record:
    return {name: {"system": p.system, "user": p.user} for name, p in prompts.items()}


def condition_record(condition: Condition) -> Record:
    return {
        "name": condition.name,
        "fixed": condition.fixed,
        "round_trip": condition.round_trip,
        "rewrites": [
            {
                "prompt": rewrite.prompt,
                "varieties": rewrite.varieties,
                "unchanged": rewrite.unchanged,
                "urdu_share": rewrite.urdu_share,
                "urdu_kept": rewrite.urdu_kept,
                "script": rewrite.script,
                "script_share": rewrite.script_share,
            }
            for rewrite in condition.rewrites
        ],
    }


def design_to_json(design: Design) -> str:
    record = {
        "protocol": design.protocol,
        "seed": design.seed,
        "parser": design.parser,
        "balanced": design.balanced,
        "repeat_one_in": design.repeat_one_in,
        "language": design.language.stored(),
        "prompts": prompt_records(design.prompts),
        "conditions": list(map(condition_record, design.conditions)),
        "models": [model.record() for model in design.models],
        "translator": design.translator and design.translator.record(),
        "corpus": str(design.corpus),
        "corpus_sha256": design.corpus_sha256,
        "corpus_signature": design.corpus_signature,
        "cleaning": design.cleaning,
        "reading": design.reading,
        "splits": design.splits,
        "posts": [
            [
                *(post.dataset, post.id, post.text, post.gold, post.harmful, post.label_basis),
                *(post.control, post.source_label, post.variety, post.repeated),
            ]
            for post in design.posts
        ],
        "inherited": design.inherited,
        "given": design.given,
        "trained_on": design.trained_on,
        "earlier_prompts": {n: prompt_records(p) for n, p in design.earlier_prompts.items()},
        "notes": design.notes,
    }
    return json.dumps(record, ensure_ascii=False, separators=(",", ":"))


def design_from_json(text: str, version: int) -> Design:
    record = json.loads(text)
    if version == 1:
        conditions = [entry | {"round_trip": False} for entry in record["conditions"]]
        record |= _FORMAT_1 | {"conditions": conditions}
    return Design(
        protocol=record["protocol"],
        seed=record["seed"],
        parser=record["parser"],
        balanced=record["balanced"],
        repeat_one_in=record["repeat_one_in"],
        language=restore_profile(record["language"]),
        prompts=_prompts(record["prompts"]),
        conditions=tuple(map(_condition, record["conditions"])),
        models=tuple(map(Model.from_record, record["models"])),
        translator=record["translator"] and Model.from_record(record["translator"]),
        corpus=Path(record["corpus"]),
        corpus_sha256=record["corpus_sha256"],
        corpus_signature=record["corpus_signature"],
        cleaning=record["cleaning"],
        reading=record["reading"],
        splits=tuple(record["splits"]),
        posts=list(map(_post, record["posts"])),
        inherited=record["inherited"],
        given=record["given"],
        trained_on=record["trained_on"],
        earlier_prompts={name: _prompts(own) for name, own in record["earlier_prompts"].items()},
        notes=tuple(record["notes"]),
    )


def _post(cells: list[Any]) -> SampledPost:
    dataset, id_, text, gold, harmful, basis, control, label, variety, repeated = cells
    return SampledPost(dataset, id_, text, gold, harmful, basis, control, label, variety, repeated)


def _prompts(records: Record) -> dict[str, Prompt]:
    return {name: Prompt(system=p["system"], user=p["user"]) for name, p in records.items()}


def _condition(record: Record) -> Condition:
    rewrites = tuple(
        Rewrite(
            prompt=entry["prompt"],
            varieties=entry["varieties"],
            unchanged=entry["unchanged"],
            urdu_share=entry["urdu_share"],
            urdu_kept=entry["urdu_kept"],
            script=entry["script"],
            script_share=entry["script_share"],
        )
        for entry in record["rewrites"]
    )
    name, fixed, round_trip = record["name"], record["fixed"], record["round_trip"]
    return Condition(name=name, fixed=fixed, round_trip=round_trip, rewrites=rewrites)
