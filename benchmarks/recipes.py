"""Each recipe from an empty store, at two sizes ten times apart, start-up aside."""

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
            # The default recipes are the ones that must scale.
            small = inputs.scaled(1000)
            for count in (small, 10 * small) if recipe == task else (small,):
                source, store = inputs.small(count), work / f"{recipe}-{count}"
                spent = seconds(flows.train, source, task, work / "model", recipe, store=store)
                row(
                    recipe,
                    count,
                    1000 * spent / count,
                    status(Store.open(store))["bytes"] / count / 1000,
                )
