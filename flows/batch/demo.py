"""Each task from end to end, on simulated photos."""

from pathlib import Path
from typing import Any, cast

from flows import defaults
from flows.batch.examine import examine
from flows.batch.group import group
from flows.batch.locate import locate
from flows.batch.predict import predict
from flows.batch.train import train
from flows.parameters import Location, Workers
from flows.runtime.artifacts import publish
from flows.runtime.flow import flow
from flows.runtime.tracking import tracked_run
from flows.stages.encoders import run_encoders
from forensics import outputs
from forensics.records import Summary
from forensics.sample.case import write_case
from forensics.sample.folders import write_cameras, write_devices, write_splices

_NAMES: tuple[str, ...] = (
    "photos",
    "features.zarr",
    "camera",
    "device",
    "splice",
    "maps",
    "groups",
)
_NAMES += ("encoders.json", "case")


def _simulate(photos: Path) -> dict[str, tuple[Path, Path]]:
    """For each task, photos to train on and new ones to predict."""
    return {
        "camera": (
            write_cameras(photos / "cameras", 8, seed=1),
            write_cameras(photos / "new-cameras", 3, seed=2),
        ),
        "device": (
            write_devices(photos / "devices", 6, seed=5),
            write_devices(photos / "new-devices", 3, range(4), seed=6),  # One is a stranger.
        ),
        "splice": (
            write_splices(photos / "splices", 24, seed=3),
            write_splices(photos / "new-splices", 6, seed=4),
        ),
    }


@flow
def demo(
    out: Location = defaults.DEMO_FOLDER,
    store: Location | None = None,
    workers: Workers = None,
    scheduler: str | None = None,
) -> Summary:
    """Simulate cameras, devices and splices, then train, predict and examine."""
    folder = outputs.claim_folder(out, _NAMES)
    store = store or f"{folder}/features.zarr"
    notes = ["These photos are simulated: the scores say nothing about real ones."]
    summary: dict[str, Any] = {"simulated": True, "out": folder, "notes": notes}
    with tracked_run(workers, scheduler) as run:
        sources = run.stage("Simulate photos", _simulate, Path(folder) / "photos")
        for task, (known, new) in sources.items():
            model, page = f"{folder}/{task}/model", f"{folder}/{task}/verdicts.html"
            trained = train(str(known), task, model, store=store, scheduler=scheduler)  # type: ignore[call-overload]
            verdicts = f"{folder}/{task}/verdicts.csv"
            predicted = predict(model, [str(new)], verdicts, page, scheduler=scheduler)
            score = trained["balanced_accuracy"]
            summary[task] = {"model": model, "balanced_accuracy": score, **predicted}
            notes.append(f"{task.title()} model: held-out balanced accuracy {score:.3f}. {page}")
        located = locate([str(sources["splice"][1])], f"{folder}/maps", scheduler=scheduler)
        notes.append(f"Splice maps: {located['report']}")
        grouped = group([str(sources["device"][1])], f"{folder}/groups", store, scheduler=scheduler)
        notes.append(f"Photos sorted into {grouped['devices']} devices: {grouped['report']}")
        case = run.stage("Simulate a case", write_case, Path(folder) / "photos" / "case")
        run_encoders(run, [f"{case}/originals"], table := f"{folder}/encoders.json")
        examined = examine([str(case)], f"{folder}/case", encoders=table, scheduler=scheduler)
        notes.append(f"An examined case: {examined['report']}")
    return publish("demo", cast(Summary, summary))
