"""Train on a store of a million wavelet rows. The rows are drawn at random, not extracted."""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.inputs import Inputs
from benchmarks.measuring import heading, row, started, usage
from flows.runtime.run import Run
from flows.stages import training as stages
from flows.stages.extraction import Surveyed
from forensics.datasets.split import hold_out
from forensics.extraction.fanout import Runner
from forensics.extraction.survey import survey
from forensics.features import feature_set
from forensics.photos.source import Listing, list_source
from forensics.recipes.recipe import load_recipe
from forensics.store.segment import feature_key, write_segment
from forensics.store.store import Store
from forensics.tasks import TASKS
from forensics.tasks.labelling import Labelling

_LABELS, _SEGMENT_ROWS, _SOURCE = 10, 40_000, "/photos"


def _fill(store: Store, example: Path, count: int) -> None:
    rng, wavelet = np.random.default_rng(0), feature_set("wavelet")
    hashes = np.sort([rng.bytes(32).hex() for _ in range(count)])
    labels = rng.integers(0, _LABELS, count)
    centres = 0.2 * rng.normal(size=(_LABELS, wavelet.size))
    for start in range(0, count, _SEGMENT_ROWS):
        part = slice(start, start + _SEGMENT_ROWS)
        values = rng.normal(centres[labels[part]]).astype(np.float32)
        keys = np.array([(sha256, "original", "original") for sha256 in hashes[part]], object)
        store.add([write_segment(store.path, feature_key(wavelet), keys, values)])
    photos = survey(Runner(), list_source(example).photos).iloc[np.zeros(count, int)]
    paths = [f"{_SOURCE}/camera-{label}/2026/IMG_{n:07}.jpg" for n, label in enumerate(labels)]
    columns = {"path": paths, "sha256": hashes, "content": hashes, "label": labels.astype(str)}
    photos = photos.reset_index(drop=True).assign(**pd.DataFrame(columns, dtype="str"))
    store.publish_listing(_SOURCE, photos)


def run(inputs: Inputs, work: Path) -> None:
    count, store = inputs.scaled(1_000_000), Store.create(work / "store")
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as elsewhere:
        elsewhere.submit(_fill, store, inputs.photo("512 px"), count).result()
    recipe = load_recipe("paper-wavelet-logistic", "camera")
    heading("Rows", "Recipe", "Seconds", "Client (MB)", "Largest other process (MB)", "Accuracy")
    with started() as client, usage() as used:
        # The stages of `train` that follow the listing: there are no files to list.
        surveyed = Surveyed(Listing(_SOURCE, store.listing(_SOURCE), 0), store)
        labelled = Labelling(TASKS["camera"]).settle(surveyed.photos)
        split = hold_out(labelled, recipe.seed)
        trained = stages.train_on(Run(Runner(client)), surveyed, recipe, split, refit=True)
        summary, _ = stages.save(trained, str(work / "model"))
    row(count, recipe.name, used.seconds, used.own, used.largest_child, summary["accuracy"])
