"""Everything that decides a run's calls: the sample, the prompts, the conditions and the models."""

from collections import defaultdict
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict

from ghaib.errors import GhaibError, unknown
from ghaib.experiment.design.models import Model, check_models, resolve
from ghaib.experiment.design.posts import Post, read_pool
from ghaib.experiment.design.sample import draw
from ghaib.experiment.settings import DATA, Condition, ExperimentSettings, Parser, Prompt
from ghaib.files import check_size
from ghaib.provenance import digest, file_sha256, signature
from ghaib.study import Protocol, S, read_toml

ORIGINAL, TRANSLATED, REPEAT = "original", "translated", "repeat"


class Method(BaseModel):
    """The part of a design that is known without reading the corpus."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    protocol: Protocol
    seed: int
    parser: Parser
    balanced: bool
    repeat_one_in: int
    prompts: dict[str, Prompt]
    conditions: tuple[Condition, ...]
    models: tuple[Model, ...]
    translator: Model | None


class Design(Method):
    """Stored with the run, so that its table can be made again without the corpus."""

    corpus: Path
    corpus_sha256: str
    corpus_signature: str | None
    posts: list[Post]
    notes: tuple[str, ...]

    @property
    def callers(self) -> list[Model]:
        """The models, and the translator if it is not one of them."""
        others = [self.translator] if self.translator else []
        return list({model.name: model for model in (*self.models, *others)}.values())

    @property
    def signature(self) -> str:
        return signature(
            corpus=self.corpus_sha256[:12],
            sample=digest([(post.dataset, post.text) for post in self.posts], 8),
            seed=self.seed,
            protocol=self.protocol,
            parser=self.parser,
            prompts=digest({name: p.model_dump() for name, p in self.prompts.items()}, 8),
            models=digest([(m.id, m.parameters) for m in self.callers], 8),
        )


@cache
def _instrument() -> dict[str, Any]:
    return read_toml(DATA / "protocol.toml")


def make_method(settings: ExperimentSettings, protocol: Protocol, seed: int) -> Method:
    if protocol not in ("default", "paper"):
        raise unknown("protocol", protocol, ("default", "paper"))
    conditions = _conditions(settings)
    prompts = {name: Prompt(**p) for name, p in _instrument()["prompts"].items()}
    used = ["classify", *(rewrite.prompt for c in conditions for rewrite in c.rewrites)]
    for name in settings.prompts.keys() - prompts.keys() - set(used):
        raise unknown("prompt", name, prompts)
    prompts |= {name: _over(prompts.get(name), own) for name, own in settings.prompts.items()}
    for name in set(used) - prompts.keys():
        raise unknown("prompt", name, prompts)
    models = check_models(settings)
    translator = resolve(settings.translator, settings) if settings.translator else None
    return Method(
        protocol=protocol,
        seed=seed,
        parser=settings.parser or protocol,
        balanced=settings.balanced,
        repeat_one_in=settings.repeat_one_in,
        prompts={name: prompts[name] for name in used},
        conditions=tuple(conditions),
        models=tuple(models),
        translator=translator
        and next((m for m in models if m.name == translator.name), translator),
    )


def _over(packaged: S | None, own: S) -> S:
    return packaged.model_copy(update=own.stated()) if packaged else own


def _conditions(settings: ExperimentSettings) -> list[Condition]:
    packaged = {entry["name"]: Condition(**entry) for entry in _instrument()["conditions"]}
    chosen = {TRANSLATED: packaged[TRANSLATED]}
    for asked in settings.conditions:
        if asked.name in (ORIGINAL, REPEAT):
            raise GhaibError(
                f"{asked.name!r} is part of every run. Give the condition another name."
            )
        if not asked.rewrites and asked.name not in packaged:
            raise unknown("condition", asked.name, packaged)
        chosen[asked.name] = _over(packaged.get(asked.name), asked)
    fixed = [name for name, condition in chosen.items() if condition.fixed]
    if fixed and not settings.translator:
        raise GhaibError(f"The condition {fixed[0]} needs a translator. Give --translator MODEL.")
    if settings.translator and not fixed:
        chosen["fixed_translator"] = packaged["fixed_translator"]
    translate = {"rewrites": chosen[TRANSLATED].rewrites}
    return [c if c.rewrites else c.model_copy(update=translate) for c in chosen.values()]


def corpus_sha256(corpus: Path) -> str:
    """A file's checksum, or that of a release's manifest, which lists its files' checksums."""
    file = corpus / "manifest.json" if corpus.is_dir() else corpus
    if not file.is_file():
        raise GhaibError(
            f"There is no release or file of posts at {corpus}. Check the path, or make a release "
            "with `ghaib corpora build`.",
            corpus,
        )
    check_size(file, file.stat().st_size)
    return file_sha256(file)


def make_design(corpus: Path, settings: ExperimentSettings, method: Method) -> Design:
    from ghaib.text.normalise import clean
    from ghaib.text.variety import variety

    checksum = corpus_sha256(corpus)
    pool = read_pool(corpus, settings, method.protocol)
    datasets = defaultdict(list)
    for post in pool.posts:
        datasets[post.dataset].append(post)
    posts = []
    for name, members in datasets.items():
        published = _instrument()["sizes"].get(name, _instrument()["default_size"])
        size = settings.sizes.get(name) or settings.sample or published
        posts += draw(
            members, size, method.seed, balanced=method.balanced, repeat_one_in=method.repeat_one_in
        )
    sampled = f"Sample: {len(posts):,} of {len(pool.posts):,} posts."
    return Design(
        **dict(method),
        corpus=corpus.resolve(),
        corpus_sha256=checksum,
        corpus_signature=pool.signature,
        posts=[p if p.variety else p._replace(variety=variety(clean(p.text))) for p in posts],
        notes=(sampled, *pool.notes),
    )
