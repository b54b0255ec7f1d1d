"""The commands. Each reads its options, calls a flow and prints the result."""

import shlex
import sys
from typing import Annotated

from typer import Argument, Exit, Option, Typer

from flows import defaults
from flows.cli import options as o
from flows.cli import store as store_commands
from flows.cli.launch import is_small, launch, run_here
from flows.cli.output import comparison_lines, finish, finish_with_rows, say
from forensics.errors import UsageError

app = Typer(
    help="Tell which camera took a photo, and whether it was edited. Start with `examine`.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _version(asked: bool) -> None:
    from forensics import __version__

    if asked:
        print(f"forensics {__version__}")
        raise Exit


@app.callback()
def _before(
    version: Annotated[
        bool, Option("--version", callback=_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    pass


@app.command()
def examine(
    sources: o.Sources,
    out: o.Folder,
    models: Annotated[
        list[str] | None,
        Option("--model", metavar="MODEL", help="Also ask this model; repeatable."),
    ] = None,
    case: o.Case = None,
    examiner: o.Examiner = None,
    locations: Annotated[
        bool, Option("--locations", help="Put the photos' coordinates in the report.")
    ] = False,
    encoders: Annotated[
        str | None, Option(metavar="FILE.json", help="More cameras, from `forensics encoders`.")
    ] = None,
    signers: Annotated[
        str | None, Option(metavar="FILE.pem", help="Trust these signers of content credentials.")
    ] = None,
    trust: o.Trust = False,
    store: o.OptionalStore = None,
    workers: o.Workers = None,
    scheduler: o.Scheduler = None,
    json: o.Json = False,
) -> None:
    """Report each photo's history, edits and device; it needs no training."""
    parameters = _parameters(locals()) | {"models": models or []}
    from flows.stages.examination import Inquiry, run_examine

    inquiry = Inquiry(models or [], case, examiner, locations, encoders, signers, trust)
    if is_small(parameters):
        summary = run_here(run_examine, sources, out, store, inquiry)
    else:
        inquiry.check()
        summary = launch("examine", **parameters)
    finish(summary, json, "open the report. Finding nothing does not prove a photo authentic.")


@app.command()
def encoders(
    sources: o.Sources,
    out: Annotated[str, Option(metavar="FILE.json", help="The table; an earlier one is extended.")],
    json: o.Json = False,
) -> None:
    """Learn how your cameras write files, from their originals."""
    from flows.stages.encoders import run_encoders

    summary = run_here(run_encoders, sources, out)
    finish(summary, json, f"forensics examine PHOTOS --out DIR --encoders {shlex.quote(out)}")


@app.command()
def demo(
    out: o.Folder = defaults.DEMO_FOLDER,
    store: o.OptionalStore = None,
    workers: o.Workers = None,
    scheduler: o.Scheduler = None,
    json: o.Json = False,
) -> None:
    """Train and predict for each task, on simulated photos."""
    summary = launch("demo", out=out, store=store, workers=workers, scheduler=scheduler)
    finish(summary, json, "open those pages, or see the runs with: forensics ui")


@app.command()
def extract(
    source: o.Source,
    features: o.Features = defaults.FEATURES,
    store: o.Store = defaults.STORE,
    workers: o.Workers = None,
    scheduler: o.Scheduler = None,
    json: o.Json = False,
) -> None:
    """Store the features of new and changed photos."""
    summary = launch("extract", **_parameters(locals()))
    place = shlex.join([source, "--store", store])
    finish(summary, json, f"forensics train {place} --task camera|device|splice --out MODEL")


@app.command()
def augment(
    source: o.Source,
    variants: o.Variants,
    features: o.Features = defaults.FEATURES,
    export: Annotated[
        str | None, Option(metavar="DIR", help="Also write them as PNGs, with a manifest.")
    ] = None,
    store: o.Store = defaults.STORE,
    workers: o.Workers = None,
    scheduler: o.Scheduler = None,
    json: o.Json = False,
) -> None:
    """Store the features of altered and cropped variants."""
    summary = launch("augment", **_parameters(locals()))
    finish(summary, json, f"forensics store status --store {shlex.quote(store)}")


@app.command()
def train(
    source: o.Source,
    task: o.Task,
    out: Annotated[str, Option(metavar="MODEL", help="The folder to save the model in.")],
    recipe: Annotated[
        str | None, Option(metavar="NAME|FILE.toml", help="By default, the task's own.")
    ] = None,
    label_from: o.LabelFrom = "source",
    forged: o.Forged = None,
    store: o.Store = defaults.STORE,
    workers: o.Workers = None,
    scheduler: o.Scheduler = None,
    json: o.Json = False,
) -> None:
    """Train a model, and measure it on held-out groups."""
    summary = launch("train", **_parameters(locals()))
    finish(summary, json, f"forensics predict {shlex.quote(out)} PHOTOS --out verdicts.csv")


@app.command()
def evaluate(
    model: o.Model,
    source: o.Source,
    variants: o.OptionalVariants = None,
    out: o.Folder = defaults.EVALUATION_FOLDER,
    forged: o.Forged = None,
    trust: o.Trust = False,
    store: o.Store = defaults.STORE,
    workers: o.Workers = None,
    scheduler: o.Scheduler = None,
    json: o.Json = False,
) -> None:
    """Score a model on labelled photos that it has not seen."""
    summary = launch("evaluate", **_parameters(locals()))
    finish(summary, json, f"forensics predict {shlex.quote(model)} PHOTOS --out verdicts.csv")


@app.command()
def predict(
    model: o.Model,
    sources: o.Sources,
    out: Annotated[
        str | None, Option(metavar="FILE", help="A .csv or .parquet; by default, stdout.")
    ] = None,
    report: Annotated[
        str | None, Option(metavar="FILE.html", help="Also write a sortable triage page.")
    ] = None,
    kaggle: Annotated[bool, Option("--kaggle", help="Write fname,camera instead.")] = False,
    case: o.Case = None,
    examiner: o.Examiner = None,
    trust: o.Trust = False,
    store: o.OptionalStore = None,
    workers: o.Workers = None,
    scheduler: o.Scheduler = None,
    json: o.Json = False,
) -> None:
    """Give a verdict for every photo."""
    parameters = _parameters(locals())
    if is_small(parameters):
        from flows.stages.prediction import run_predict

        summary = run_here(
            run_predict, model, sources, out, report, kaggle, store, trust, case, examiner
        )
    else:
        summary = launch("predict", **parameters)
    hint = "" if report else "add --report FILE.html for a page to sort and share"
    (finish if out else finish_with_rows)(summary, json, hint)


@app.command()
def compare(
    source: o.Source,
    task: o.Task,
    out: o.Folder,
    wide: Annotated[bool, Option("--wide", help="Search 5×7 SVM settings, not 3×3.")] = False,
    seed: Annotated[int, Option(min=0, help="Chooses the folds.")] = 0,
    label_from: o.LabelFrom = "source",
    forged: o.Forged = None,
    store: o.Store = defaults.STORE,
    workers: o.Workers = None,
    scheduler: o.Scheduler = None,
    json: o.Json = False,
) -> None:
    """Run a paper's whole grid, beside its own figures."""
    summary = launch("compare", **_parameters(locals()))
    say(comparison_lines(summary), sys.stderr if json else sys.stdout)
    finish(summary, json)


@app.command()
def locate(
    sources: o.Sources,
    out: o.Folder,
    case: o.Case = None,
    examiner: o.Examiner = None,
    store: o.OptionalStore = None,
    workers: o.Workers = None,
    scheduler: o.Scheduler = None,
    json: o.Json = False,
) -> None:
    """Map where photos may be spliced; it needs no training."""
    parameters = _parameters(locals())
    if is_small(parameters):
        from flows.stages.location import run_locate
        from forensics.reports.case_page import Case

        summary = run_here(run_locate, sources, out, store, Case(case, examiner))
    else:
        summary = launch("locate", **parameters)
    finish(summary, json, "open the report. Finding nothing does not prove a photo authentic.")


@app.command()
def group(
    sources: o.Sources,
    out: o.Folder,
    case: o.Case = None,
    examiner: o.Examiner = None,
    store: o.OptionalStore = None,
    workers: o.Workers = None,
    scheduler: o.Scheduler = None,
    json: o.Json = False,
) -> None:
    """Sort photos by the device that took them; it needs no training."""
    parameters = _parameters(locals())
    if is_small(parameters):
        from flows.stages.grouping import run_group
        from forensics.reports.case_page import Case

        summary = run_here(run_group, sources, out, store, Case(case, examiner))
    else:
        summary = launch("group", **parameters)
    finish(summary, json, "open the report. One phone's lenses make separate groups.")


@app.command()
def score(
    source: o.Source,
    maps: Annotated[str, Argument(metavar="MAPS", help="A folder of maps, named as the photos.")],
    threshold: Annotated[
        float, Option(min=0, max=1, help="The share of a map's range that marks a pixel.")
    ] = 0.5,
    json: o.Json = False,
) -> None:
    """Score another tool's heat maps, as locate's own are scored."""
    from forensics.evaluation.other_tools import score_maps
    from forensics.spreadsheet import json_rows

    summary, rows = score_maps(source, maps, threshold)
    finish_with_rows(summary | {"rows": json_rows(rows)}, json)


app.add_typer(store_commands.app, name="store")


@app.command()
def ui(port: o.Port = defaults.UI_PORT) -> None:
    """Show past and current runs in the Prefect UI."""
    from flows.runtime.prefect_server import prefect_server

    with prefect_server(port) as server, server.in_use():
        say([f"The Prefect UI is at {server.ui}" + (" (Ctrl-C stops it)" if server.child else "")])
        if server.child:
            server.child.process.wait()


@app.command()
def schedule(
    file: Annotated[str, Argument(metavar="FILE.toml", help="The schedule.")],
    once: Annotated[bool, Option("--once", help="Run it now, and exit.")] = False,
    accept_changes: Annotated[
        bool, Option("--accept-changes", help="With --once: go on although photos vanished.")
    ] = False,
    port: o.Port = defaults.UI_PORT,
    json: o.Json = False,
) -> None:
    """Serve a scheduled screening or rebuild, and every flow to the UI."""
    from flows.runtime.prefect_server import prefect_server
    from flows.schedule_file import read_schedule

    plan = read_schedule(file)
    if accept_changes and plan.flow != "rebuild":
        raise UsageError("--accept-changes is only for a rebuild.")
    if once or accept_changes:
        cluster = plan.workers, plan.scheduler
        options = {"accept_changes": True} if accept_changes else {}
        finish(launch(plan.flow, cluster=cluster, settings=plan.settings, **options), json)
    with prefect_server(port) as server, server.in_use():
        from flows.schedules.deployments import serve_schedule

        say([f"Serving '{plan.name}'. The Prefect UI is at {server.ui} (Ctrl-C stops it)"])
        serve_schedule(plan)


def _parameters(options: dict[str, object]) -> dict[str, object]:
    """A command's options are its flow's parameters, but for how to print."""
    return {name: value for name, value in options.items() if name != "json"}
