"""The scheduled flow: bring the store up to date, and publish a model if it has earned it."""

from dataclasses import replace
from functools import partial

from flows.runtime.artifacts import publish
from flows.runtime.flow import flow
from flows.runtime.outcome import log_outcome
from flows.runtime.run import Run
from flows.runtime.tracking import tracked_run
from flows.schedule_file import Rebuild
from flows.schedules.overlap import only_run
from flows.stages import training as stages
from flows.stages.extraction import Surveyed, extract_into, survey_into
from forensics import files
from forensics.datasets.split import Split, fixed_holdout
from forensics.errors import UsageError
from forensics.extraction.done import Extraction
from forensics.extraction.extract import for_all
from forensics.models import promotion
from forensics.models.model import Model
from forensics.models.published import Published
from forensics.photos.source import list_source
from forensics.photos.variants import ORIGINAL, expand
from forensics.recipes.recipe import Recipe
from forensics.records import Gate, Summary
from forensics.training.contest import contest
from forensics.training.fitting import Trained

_ADVICE = (
    "If that is intended, run once with accept_changes, from the Prefect UI or with "
    "`forensics schedule FILE.toml --once --accept-changes`."
)


def _gate(
    run: Run, surveyed: Surveyed, trained: Trained, old: Model | None, accept_changes: bool
) -> tuple[Gate, str]:
    """Whether the new model is clearly worse, and how that was found."""
    if not old:
        return promotion.NO_CONTEST, "There was no published model to compare it with."
    arguments = run.runner, surveyed.store, old, trained
    if gate := run.stage("Compare with the published model", contest, *arguments):
        return gate, "On the holdout it scores {new:.3f}, against {old:.3f}.".format(**gate)
    note = "No held-out photo is new to the published model, so the two could not be compared."
    if accept_changes:
        return promotion.NO_CONTEST, note
    gate = promotion.gate_by_record(old.record, trained.record)
    if gate["clearly_worse"]:
        note += f" Its own score is missing, or short of that one's {gate['old']:.3f}. {_ADVICE}"
    return gate, note


def _promote(
    run: Run, trained: Trained, published: Published, gate: Gate, note: str
) -> tuple[Summary, stages.Plots]:
    version, is_kept = published.new_version(), not gate["clearly_worse"]
    outcome: Summary = {"version": files.name_of(version), "published": is_kept, "holdout": gate}
    trained = replace(trained, record=trained.record | outcome)
    summary, plots = run.stage("Save model and report", stages.save, trained, version)
    notes = [f"Not published: clearly worse in {' and '.join(gate['worse_in'])}."]
    if is_kept:
        back_up = partial(published.back_up, stages.MODEL_FILES)
        run.stage("Publish", stages.save, trained, published.folder, back_up)
        notes = [f"Published as {published.folder}."]
    notes = [*summary.get("notes", ()), *notes, note]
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


@flow
def rebuild(settings: Rebuild, accept_changes: bool = False) -> Summary:
    """Pick up added, changed, relabelled and deleted photos; retrain if anything changed."""
    labelling = settings.labelling()
    recipe = labelling.task.recipe(settings.recipe)
    stages.check_places(settings.source, settings.store, settings.out, stages.MODEL_FILES)
    published = Published.claim(settings.out)
    with only_run(published.lock), tracked_run(settings.workers, settings.scheduler) as run:
        # Naming an outside classifier in the recipe is trusting it.
        trust, advice = recipe.classifier.is_outside, None if accept_changes else _ADVICE
        old = run.stage("Load the published model", published.model, trust, advice)
        if old and old.task != settings.task:
            raise UsageError(f"{settings.out} holds a {old.task} model. Choose another `out`.")
        accepted = None if accept_changes else published.accepted()
        look_for_losses = partial(run.stage, "Look for losses", promotion.refuse_vanished, accepted)
        listing = run.stage("List photos", list_source, settings.source)
        surveyed = survey_into(run, listing, settings.store, tentative=accepted is not None)
        look_for_losses(labelling.relabel(surveyed.photos)[0], _ADVICE)
        surveyed.store.publish_listing(listing.source, surveyed.photos)
        labelled = labelling.settle(surveyed.photos)
        split = run.stage("Split", fixed_holdout, labelled)
        recipe = split.suited(recipe)
        done = _extract(run, surveyed, settings, recipe, split)
        look_for_losses(done.photos, _ADVICE)  # A truncated photo shows only when it is decoded.
        split = split.after_extraction(done.photos)
        fingerprint = promotion.fingerprint(recipe, split)
        notes = ["Nothing has changed since the last training."]
        summary: Summary = {"retrained": False, "published": False, "notes": notes}
        plots: stages.Plots = {}
        if accept_changes or not (old and published.was_trained_on(fingerprint)):
            trained = stages.train_on(run, surveyed, recipe, split, refit=False)
            verdict = _gate(run, surveyed, trained, old, accept_changes)
            summary, plots = _promote(run, trained, published, *verdict)
        published.accept(done.photos, fingerprint)
    return publish("rebuild", summary | done.summary(), plots)


rebuild.on_completion(log_outcome)
rebuild.on_failure(log_outcome)
