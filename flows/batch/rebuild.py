"""The scheduled flow: bring the store up to date, and publish a model if it has earned it."""

from typing import Any

from prefect import flow

from flows import training_stages as stages
from flows.artifacts import publish
from flows.overlap import only_run
from flows.run import Run
from flows.schedule_file import Rebuild
from flows.stages import Surveyed, extract_into, survey_into
from flows.tracking import tracked_run
from forensics.extraction.extract import for_all
from forensics.learning import promotion
from forensics.learning.published import Published
from forensics.learning.recipe import Recipe, load_recipe
from forensics.learning.training import Split
from forensics.photos.source import list_source
from forensics.photos.variants import ORIGINAL, expand

_ADVICE = (
    "If that is intended, run once with accept_changes, from the Prefect UI or with "
    "`forensics schedule FILE.toml --once --accept-changes`."
)


def _retrain(
    run: Run, surveyed: Surveyed, recipe: Recipe, split: Split, published: Published
) -> tuple[dict[str, Any], dict[str, bytes]]:
    model, split, record = stages.train_on(run, surveyed, recipe, split, refit=False)
    version = published.new_version()
    summary, plots = run.stage("Save model and report", stages.save, model, split, record, version)
    scores = {"clearly_worse": False}
    if old := published.model():
        arguments = run.runner, surveyed.store, split, old, model
        scores = run.stage("Compare with the published model", promotion.contest, *arguments)
    note = f"Published as {published.folder}."
    if scores["clearly_worse"]:
        note = "Not published: it scores {new:.3f} on the holdout, against {old:.3f}.".format(
            **scores
        )
    else:
        run.stage("Publish", stages.save, model, split, record, published.folder)
    outcome = {"retrained": True, "published": not scores["clearly_worse"], "holdout": scores}
    return summary | outcome | {"notes": [note]}, plots


@flow
def rebuild(settings: Rebuild, accept_changes: bool = False) -> dict[str, Any]:
    """Pick up added, changed, relabelled and deleted photos; retrain if anything changed."""
    recipe = load_recipe(settings.recipe, settings.task)
    labelling = settings.task, settings.label_from, settings.forged
    stages.check_places(settings.source, settings.store, settings.out, stages.MODEL_FILES)
    published = Published.claim(settings.out)
    with only_run(published.lock), tracked_run(settings.workers, settings.scheduler) as run:
        accepted = None if accept_changes else published.accepted()
        listing = run.stage("List photos", list_source, settings.source)
        surveyed = survey_into(run, listing, settings.store, tentative=accepted is not None)
        if accepted is not None:
            run.stage(
                "Look for losses", promotion.refuse_vanished, accepted, surveyed.photos, _ADVICE
            )
            surveyed.store.publish_listing(listing.source, surveyed.photos)
        labelled = stages.settle_labels(surveyed.photos, *labelling)
        split = run.stage("Split", promotion.fixed_holdout, labelled)
        features = stages.all_features([recipe])
        done = extract_into(run, surveyed, split.photos, features, split.plan(recipe).requests)
        if settings.features or settings.variants:
            requests = for_all(done.photos, expand([ORIGINAL, *settings.variants]))
            extra = extract_into(
                run, surveyed, done.photos, settings.features or features, requests
            )
            done = done.then(extra)
        split = split.after_extraction(done.photos)
        fingerprint = promotion.fingerprint(recipe, split)
        notes = ["Nothing has changed since the last training."]
        summary: dict[str, Any] = {"retrained": False, "published": False, "notes": notes}
        plots: dict[str, bytes] = {}
        if not published.is_up_to_date(fingerprint):
            summary, plots = _retrain(run, surveyed, recipe, split, published)
        published.accept(surveyed.photos.assign(error=done.photos.error), fingerprint)
    return publish("rebuild", summary | done.summary(), plots)
