"""Reproduce a paper's tables."""

from flows import defaults
from flows.parameters import LabelFrom, Location, Source, Task, Workers
from flows.runtime.artifacts import publish
from flows.runtime.flow import flow
from flows.runtime.tracking import tracked_run
from flows.stages import training as stages
from flows.stages.extraction import extract_into
from forensics import files, outputs
from forensics.evaluation import comparison
from forensics.evaluation.papers import paper_for
from forensics.records import Summary
from forensics.spreadsheet import csv_bytes
from forensics.tasks import task_named
from forensics.tasks.labelling import Labelling

_RESULTS = "results.csv"
_FILES = (_RESULTS, *stages.REPORT_FILES)


@flow
def compare(
    source: Source,
    task: Task,
    out: Location,
    wide: bool = False,
    seed: int = 0,
    label_from: LabelFrom = "source",
    forged: str | None = None,
    store: Location = defaults.STORE,
    workers: Workers = None,
    scheduler: str | None = None,
) -> Summary:
    """Run a paper's whole grid from one extraction, and set its figures beside ours."""
    labelling, paper = Labelling(task_named(task), label_from, forged), paper_for(task, wide)
    features = stages.all_features([entry.recipe for entry in paper.entries])
    stages.check_places(source, store, out, _FILES)
    with tracked_run(workers, scheduler) as run:
        surveyed, labelled = stages.survey_labelled(run, source, store, labelling)
        cells = run.stage("Plan folds", comparison.plan_cells, labelled, paper, seed)
        done = extract_into(run, surveyed, labelled.photos, features, comparison.requests(cells))
        record = run.stage(
            "Fit the grid", comparison.run_grid, run.runner, surveyed.store, cells, done.photos
        )
        record |= surveyed.described()
        folder = outputs.claim_folder(out, _FILES)
        results = f"{folder}/{_RESULTS}"
        files.write(results, csv_bytes(comparison.results_table(record)))
        summary, plots = run.stage("Report", stages.report, folder, "comparison", record)
    return publish("compare", summary | {"results": results}, plots)
