"""Run a flow from the command line."""

import gc
from collections.abc import Sequence
from contextlib import closing
from typing import Any

import flows
from flows import defaults


def _refuse_early(parameters: dict[str, Any]) -> None:
    """Mistakes that can be named in a moment, before a server and a cluster are started."""
    from forensics.features import feature_set
    from forensics.photos.source import has_more_photos, list_source
    from forensics.photos.variants import expand
    from forensics.settings import split_names

    expand(split_names(parameters.get("variants") or ""))
    for spec in split_names(parameters.get("features") or ""):
        feature_set(spec)
    if "recipe" in parameters:
        from forensics.learning.recipe import load_recipe

        load_recipe(parameters["recipe"], parameters["task"])
    if (source := parameters.get("source")) and not has_more_photos([source], 1):
        list_source(source)


def launch(name: str, *, cluster: Any = None, **parameters: Any) -> dict[str, Any]:
    """`cluster` is the workers and scheduler, for a flow that has no such parameters."""
    from flows.prefect_server import prefect_server

    # Imports make millions of objects and free almost none.
    gc.disable()
    with prefect_server() as server:
        _refuse_early(parameters)
        from flows.cluster import connect

        with connect(*(cluster or (parameters["workers"], parameters["scheduler"]))):
            flow = getattr(flows, name)
            gc.freeze()
            gc.enable()
            with server.in_use():
                return flow(**parameters)


def is_small(sources: Sequence[str], workers: int | None, scheduler: str | None) -> bool:
    from forensics.photos.source import has_more_photos

    return not (workers or scheduler or has_more_photos(sources, defaults.FEW_PHOTOS))


def run_here(stages: Any, *arguments: Any) -> dict[str, Any]:
    """Run a flow's stages in this process, with neither Prefect nor a cluster."""
    from flows.progress import ProgressBar
    from flows.run import Run
    from forensics.extraction.fanout import Runner

    with closing(ProgressBar()) as progress:
        return stages(Run(Runner(progress=progress)), *arguments)
