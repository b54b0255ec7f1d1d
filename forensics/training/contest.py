"""Set a newly trained model against the published one."""

from forensics.evaluation.planned import planned_verdicts
from forensics.evaluation.trial import unseen_photos
from forensics.extraction.extract import extract
from forensics.extraction.fanout import Runner
from forensics.models.model import Model
from forensics.models.promotion import gate
from forensics.records import Gate
from forensics.store.store import Store
from forensics.tasks import task_named
from forensics.training.fitting import Trained


def contest(runner: Runner, store: Store, old: Model, trained: Trained) -> Gate | None:
    """Score both on the pictures of the holdout that are new to both, if there are any."""
    split, task, photos = trained.split, task_named(trained.recipe.task), trained.split.photos
    fair = split.held_out[unseen_photos(old, photos.iloc[split.held_out])[1]]
    plans = []
    for model in (old, trained.model):
        keys = {"variants": (task.gate_variant,), "measure_on": task.gate_variant}
        plan = split.plan(trained.recipe.model_copy(update=keys | {"tiling": model.tiling}))
        plans.append((model, plan.of_photos(fair)))
        photos = extract(runner, store, photos, model.features, plans[-1][1].requests).photos
    sound = fair[(photos.error.iloc[fair] == "").to_numpy()]
    if not len(sound):
        return None
    before, after = (
        planned_verdicts(
            store,
            model.judge,
            model.features,
            plan.of_photos(sound),
            photos,
            split.groups.numbers,
            runner,
        )
        for model, plan in plans
    )
    return gate(task, before, after)
