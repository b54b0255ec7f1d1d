"""The scheduled flow: bring the store up to date, and publish a model if it has earned it."""

import sys
from dataclasses import replace
from functools import partial
from typing import Any

from flows.runtime.artifacts import publish
from flows.runtime.flow import flow
from flows.runtime.run import Run
from flows.runtime.tracking import tracked_run
from flows.schedule_file import Rebuild
from flows.schedules.overlap import only_run
from flows.stages import training as stages
from flows.stages.extraction import Surveyed, extract_into, survey_into
from forensics import files
from forensics.extraction.extract import Extraction, for_all
from forensics.models import promotion
from forensics.models.published import Published
from forensics.photos.source import list_source
from forensics.photos.variants import ORIGINAL, expand
from forensics.recipes.recipe import Recipe, load_recipe
from forensics.training.fitting import Split

_ADVICE = (
    "If that is intended, run once with accept_changes, from the Prefect UI or with "
    "`forensics schedule FILE.toml --once --accept-changes`."
)


def _retrain(
    run: Run, surveyed: Surveyed, recipe: Recipe, split: Split, published: Published
) -> tuple[dict[str, Any], dict[str, bytes]]:
    model, split, record = stages.train_on(run, surveyed, recipe, split, refit=False)
    scores = promotion.NO_CONTEST
    if old := published.model():
        published.keep_unversioned(old)
        arguments = run.runner, surveyed.store, split, old, model
        scores = run.stage("Compare with the published model", promotion.contest, *arguments)
    version, is_kept = published.new_version(), not scores["clearly_worse"]
    outcome = {"version": files.name_of(version), "published": is_kept, "holdout": scores}
    trained = replace(model, record=model.record | outcome), split, record | outcome
    summary, plots = run.stage("Save model and report", stages.save, *trained, version)
    notes = [f"Published as {published.folder}." if is_kept else "Not published: clearly worse."]
    if scores["old"] is None:
        notes.append("There was no published model that the holdout could score.")
    else:
        notes.append("On the holdout it scores {new:.3f}, against {old:.3f}.".format(**scores))
    if is_kept:
        run.stage("Publish", stages.save, *trained, published.folder)
    return summary | {"retrained": True, "notes": notes}, plots


def _extract(
    run: Run, surveyed: Surveyed, settings: Rebuild, recipe: Recipe, split: Split
) -> Extraction:
    features = stages.all_features([recipe])
    done = extract_into(run, surveyed, split.photos, features, split.plan(recipe).requests)
    if not settings.features and not settings.variants:
        return done
    requests = for_all(done.photos, expand([ORIGINAL, *settings.variants]))
    return done.then(
        extract_into(run, surveyed, done.photos, settings.features or features, requests)
    )


def _log_outcome(flow: Any, flow_run: Any, state: Any) -> None:
    """A served schedule's log gets a line for each run."""
    if flow_run.deployment_id:
        cause = (state.message or "").rpartition("ForensicsError: ")[2]
        print(f"{state.timestamp:%F %T} {flow_run.name}: {state.name}. {cause}", file=sys.stderr)


@flow
def rebuild(settings: Rebuild, accept_changes: bool = False) -> dict[str, Any]:
    """Pick up added, changed, relabelled and deleted photos; retrain if anything changed."""
    recipe = load_recipe(settings.recipe, settings.task)
    labelling = settings.task, settings.label_from, settings.forged
    stages.check_places(settings.source, settings.store, settings.out, stages.MODEL_FILES)
    published = Published.claim(settings.out)
    with only_run(published.lock), tracked_run(settings.workers, settings.scheduler) as run:
        accepted = None if accept_changes else published.accepted()
        look_for_losses = partial(run.stage, "Look for losses", promotion.refuse_vanished, accepted)
        listing = run.stage("List photos", list_source, settings.source)
        surveyed = survey_into(run, listing, settings.store, tentative=accepted is not None)
        look_for_losses(stages.relabel(surveyed.photos, *labelling)[0], _ADVICE)
        surveyed.store.publish_listing(listing.source, surveyed.photos)
        labelled = stages.settle_labels(surveyed.photos, *labelling)
        split = run.stage("Split", promotion.fixed_holdout, labelled)
        recipe = split.suited(recipe)
        done = _extract(run, surveyed, settings, recipe, split)
        look_for_losses(done.photos, _ADVICE)  # A truncated photo shows only when it is decoded.
        split = split.after_extraction(done.photos)
        fingerprint = promotion.fingerprint(recipe, split)
        notes = ["Nothing has changed since the last training."]
        summary: dict[str, Any] = {"retrained": False, "published": False, "notes": notes}
        plots: dict[str, bytes] = {}
        if not published.is_up_to_date(fingerprint):
            summary, plots = _retrain(run, surveyed, recipe, split, published)
        published.accept(done.photos, fingerprint)
    return publish("rebuild", summary | done.summary(), plots)


rebuild.on_completion(_log_outcome)
rebuild.on_failure(_log_outcome)
