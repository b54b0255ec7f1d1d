"""Each recipe from an empty store, start-up aside."""

from pathlib import Path

import flows
from benchmarks.inputs import Inputs
from benchmarks.measuring import heading, row, seconds, started
from forensics.recipes.recipe import recipe_names
from forensics.store.status import status
from forensics.store.store import Store


def run(inputs: Inputs, work: Path) -> None:
    heading("Recipe", "Photos", "ms per photo", "Stored kB per photo")
    with started():
        for recipe in sorted(set(recipe_names()) - {"device"}):  # It has its own section.
            task = "splice" if "splice" in recipe or "rlrn" in recipe else "camera"
            flows.train(inputs.small(10), task, work / "model", recipe, store=work / "warm")
            count, store = inputs.scaled(1000), work / recipe
            spent = seconds(
                flows.train, inputs.small(count), task, work / "model", recipe, store=store
            )
            stored = status(Store.open(store))["bytes"]
            row(recipe, count, 1000 * spent / count, stored / count / 1000)
