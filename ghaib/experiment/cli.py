"""`ghaib experiment`."""

import signal
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from ghaib.console import (
    PATH,
    Format,
    format_option,
    note,
    option_group,
    protocol_option,
    show,
    study_option,
)

_PARSER = click.Choice(["default", "paper"], case_sensitive=False)


def _parameters(ctx: click.Context, option: click.Parameter, given: tuple[str, ...]) -> Any:
    import json

    parameters = {}
    for name, equals, value in (entry.partition("=") for entry in given):
        if not (name and equals):
            raise click.BadParameter("write NAME=VALUE, such as reasoning_effort=low.")
        try:
            parameters[name] = json.loads(value)
        except ValueError:
            parameters[name] = value
    return parameters


def _many(*names: str, metavar: str, help: str, **more: Any) -> Callable[[Any], Any]:
    return click.option(*names, multiple=True, metavar=metavar, help=f"{help} Repeatable.", **more)


_design_options = option_group(
    click.option(
        "--corpus",
        type=PATH,
        metavar="RELEASE_OR_FILE",
        help="A release, or a table with a `text` column. With --study, its release.",
    ),
    _many("--model", "models", metavar="NAME", help="See `ghaib experiment models`."),
    click.option(
        "--out", type=PATH, metavar="RUN", help="The run's folder. With --study, its run."
    ),
    study_option,
    protocol_option,
    click.option("--seed", type=int, help="The sample's seed.  [default: 0]"),
    click.option(
        "--sample",
        type=int,
        metavar="N",
        help="Posts from each dataset.  [default: the published sizes, or 1000]",
    ),
    click.option(
        "--balanced/--proportional",
        default=None,
        help="Sample the classes equally, or in proportion (the default).",
    ),
    _many("--dataset", "datasets", metavar="NAME", help="Sample only this dataset."),
    _many("--control", "controls", metavar="NAME", help="This dataset is the English control."),
    click.option("--text-column", metavar="NAME", help="A file's column of posts."),
    _many(
        "--condition",
        "conditions",
        metavar="NAME",
        help="Add transliterated, code_switched or a study's own.",
    ),
    click.option(
        "--translator", metavar="NAME", help="Also classify this one model's translations."
    ),
    click.option(
        "--repeat-one-in",
        type=int,
        metavar="N",
        help="Classify one post in N twice; 0 for none.  [default: 10]",
    ),
    click.option("--parser", type=_PARSER, help="How to read labels.  [default: the protocol's]"),
    click.option(
        "--base-url",
        metavar="URL",
        help="Any OpenAI-compatible server. It gets no other provider's key.",
    ),
    click.option(
        "--api-key-env",
        metavar="VARIABLE",
        help="The environment variable that holds the key for --base-url.",
    ),
    _many("--served-as", metavar="NAME", help="Accept this name in replies as the model's."),
    _many(
        "--parameter",
        "parameters",
        metavar="NAME=VALUE",
        help="Send this with each call.",
        callback=_parameters,
    ),
    _many("--omit", metavar="NAME", help="Do not send this parameter, such as temperature."),
    click.option(
        "--price", type=(float, float), metavar="IN OUT", help="US dollars per million tokens."
    ),
    click.option(
        "--max-cost",
        type=float,
        metavar="USD",
        help="Stop before the run's total spending passes this.",
    ),
    click.option(
        "--concurrency", type=int, metavar="N", help="Calls at once, for each model.  [default: 16]"
    ),
    click.option("--requests-per-minute", type=float, metavar="N", help="Each model's limit."),
    click.option("--tokens-per-minute", type=float, metavar="N", help="Each model's limit."),
    click.option(
        "--timeout", type=float, metavar="SECONDS", help="For one attempt.  [default: 120]"
    ),
    click.option("--retries", type=int, metavar="N", help="After a passing failure.  [default: 4]"),
    _many(
        "--ask-again",
        metavar="OUTCOME",
        help="Ask again if blocked, refused, truncated, untranslated or unparsed.",
    ),
    format_option,
)


def _arguments(
    study: Path | None,
    corpus: Path | None,
    out: Path | None,
    protocol: str | None,
    seed: int | None,
    ask_again: tuple[str, ...],
    **overrides: Any,
) -> dict[str, Any]:
    """The arguments that `plan_experiment` and `run_experiment` share."""
    from ghaib.experiment.settings import ExperimentSettings
    from ghaib.study import Study

    if not (corpus or study):
        raise click.UsageError("Give --corpus, or --study.")
    loaded = Study.load(study)
    return {
        "corpus": corpus or loaded.out / "release",
        "settings": ExperimentSettings.from_study(loaded, **overrides),
        "out": out or (loaded.out / "run" if study else None),
        "protocol": protocol or loaded.protocol,
        "seed": loaded.seed if seed is None else seed,
        "ask_again": ask_again,
    }


@click.group()
def experiment() -> None:
    """Ask models to classify posts as written and in translation.

    \b
    Example:
      ghaib experiment plan --corpus release --model gpt-6-luna
      ghaib experiment run --corpus release --model gpt-6-luna --out run
    """


@experiment.command()
@format_option
def models(style: Format) -> None:
    """List the known models, with their prices and whether they can be called.

    \b
    Example:
      ghaib experiment models
    """
    from ghaib.experiment.design.models import models_table, registry_models

    known = registry_models()
    document = [model.model_dump(mode="json") | {"problem": model.problem} for model in known]
    show(style, document, [models_table(known)])


@experiment.command()
@_design_options
def plan(style: Format, **options: Any) -> None:
    """Show the calls, tokens, cost and time that a run still needs. It uses no network.

    \b
    Example:
      ghaib experiment plan --corpus release --model gpt-6-luna --out run
    """
    from ghaib.experiment.ledger.plan import plan_experiment

    planned = plan_experiment(**_arguments(**options))
    show(style, planned.document(), planned.tables())


@experiment.command()
@_design_options
def run(style: Format, **options: Any) -> None:
    """Make the calls. The same command resumes, and never repeats a stored call.

    It exits with status 1 if a model that it was given did not finish.

    \b
    Example:
      ghaib experiment run --corpus release --model gpt-6-luna --max-cost 5 --out run
      ghaib experiment run --corpus posts.csv --model ollama:qwen2.5:7b --out run
    """
    from ghaib.experiment.display import live_progress
    from ghaib.experiment.run import run_experiment

    if not options["study"] and not (options["models"] and options["out"]):
        raise click.UsageError("Give --model and --out, or --study.")
    arguments = _arguments(**options)
    # A scheduler's SIGTERM gets the same clean stop as Ctrl-C.
    on_termination = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with live_progress() as watch:
            state = run_experiment(**arguments, keep_models=bool(options["models"]), watch=watch)
    except KeyboardInterrupt:
        note("Interrupted. Every reply so far is stored, and the same command resumes.")
        raise SystemExit(130) from None
    finally:
        signal.signal(signal.SIGTERM, on_termination)
    show(style, state.document(), state.tables())
    asked = {*options["models"], options["translator"]}
    problems = {n: why for n, why in state.problems.items() if n in asked or not options["models"]}
    if problems:
        reasons = "".join(f"\n  {name}: {why}" for name, why in problems.items())
        raise click.ClickException(f"Not every model finished. The same command resumes.{reasons}")
    note(f"Results: {arguments['out'] / 'results.csv'}")


@experiment.command()
@click.argument("folder", metavar="RUN", type=PATH)
@format_option
def status(folder: Path, style: Format) -> None:
    """Show how far a run has come, even while it is running.

    \b
    Example:
      ghaib experiment status run
    """
    from ghaib.experiment.ledger.status import run_status

    state = run_status(folder)
    show(style, state.document(), state.tables())


@experiment.command()
@click.argument("folder", metavar="RUN", type=PATH)
@click.option("--out", type=PATH, required=True, metavar="RESULTS.csv", help="The file to write.")
@click.option(
    "--parser", "--protocol", type=_PARSER, help="Read the stored replies with this parser."
)
@click.option("--raw", is_flag=True, help="Add the models' own words.")
def export(folder: Path, out: Path, parser: Any, raw: bool) -> None:
    """Write a run's results as CSV, even while it is running. It makes no call.

    \b
    Example:
      ghaib experiment export run --parser paper --out results.csv
    """
    from ghaib.experiment.ledger.results import export_results

    note(f"Wrote {export_results(folder, out, parser=parser, raw=raw):,} rows to {out}.")
