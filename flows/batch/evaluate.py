"""Score a model."""

from functools import partial

from flows import defaults
from flows.parameters import Location, NameList, Source, Trust, Workers
from flows.runtime.artifacts import publish
from flows.runtime.flow import flow
from flows.runtime.tracking import tracked_run
from flows.stages.extraction import extract_into, survey_into
from flows.stages.training import REPORT_FILES, check_places, report
from forensics import outputs
from forensics.evaluation import trial as evaluation
from forensics.models.folder import load_model
from forensics.photos.source import list_source
from forensics.photos.variants import expand
from forensics.records import Summary


@flow
def evaluate(
    model: Location,
    source: Source,
    variants: NameList | None = None,
    out: Location = defaults.EVALUATION_FOLDER,
    forged: str | None = None,
    store: Location = defaults.STORE,
    workers: Workers = None,
    scheduler: str | None = None,
    trust: Trust = False,
) -> Summary:
    """Score a model on labelled photos that it was not trained on, under each variant."""
    names = expand(variants or ())
    check_places(source, store, out, REPORT_FILES)
    with tracked_run(workers, scheduler) as run:
        loaded = run.stage("Load model", partial(load_model, model, trust=trust))
        listing = run.stage("List photos", list_source, source)
        labels = evaluation.model_labels(loaded, listing.photos.label, forged)
        surveyed = survey_into(run, listing, store)
        trial = evaluation.plan_trial(loaded, surveyed.photos.assign(label=labels), names)
        photos = trial.labelled.photos
        done = extract_into(run, surveyed, photos, loaded.features, trial.plan(loaded).requests)
        record = run.stage(
            "Score", evaluation.score, run.runner, surveyed.store, loaded, trial, done.photos
        )
        record |= surveyed.described()
        summary, plots = run.stage(
            "Report", report, outputs.claim_folder(out, REPORT_FILES), "scores", record
        )
    return publish("evaluate", summary, plots)
