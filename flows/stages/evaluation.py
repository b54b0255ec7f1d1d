"""The stages of `evaluate`, which also run without Prefect."""

from functools import partial

from flows.runtime.run import Run
from flows.stages.extraction import extract_into, survey_into
from flows.stages.training import REPORT_FILES, check_places, report
from forensics import outputs
from forensics.evaluation import trial as evaluation
from forensics.models.folder import load_model
from forensics.photos.source import list_source
from forensics.photos.variants import expand
from forensics.records import Summary


def run_evaluate(
    run: Run,
    model: str,
    source: str,
    variants: list[str] | None,
    out: str,
    forged: str | None,
    store: str,
    trust: bool,
) -> Summary:
    names = expand(variants or ())
    check_places(source, store, out, REPORT_FILES)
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
    run.plots.update(plots)
    return summary
