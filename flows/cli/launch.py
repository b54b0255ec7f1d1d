"""Run a flow from the command line."""

from collections.abc import Sequence
from contextlib import closing
from typing import Any

import flows
from flows import defaults
from forensics.errors import ForensicsError
from forensics.records import Summary


def _checked_features(name: str, parameters: dict[str, Any]) -> list[str]:
    """Name the mistakes that take a moment to find, and say which kernels the flow will need."""
    from forensics import files
    from forensics.features import feature_set
    from forensics.photos.source import first_sizes, list_source
    from forensics.photos.variants import expand
    from forensics.settings import split_names
    from forensics.tasks import task_named

    expand(split_names(parameters.get("variants") or ""), may_edit=bool(parameters.get("export")))
    features = split_names(parameters.get("features") or "")
    for task in {"train": [parameters.get("task", "")], "demo": ["splice", "camera", "device"]}.get(
        name, []
    ):
        features += task_named(task).recipe(parameters.get("recipe")).feature_choices[0]
    features = [feature_set(spec).spec for spec in features]
    if (model := parameters.get("model")) and not files.exists(files.absolute(model)):
        raise ForensicsError(f"{model} does not exist. `forensics train` makes a model.")
    sources = [parameters["source"]] if "source" in parameters else parameters.get("sources", [])
    exists = any(files.exists(files.absolute(source)) for source in sources)
    if sources and not (exists and first_sizes(sources, 1)):
        list_source(*sources)  # It says what is wrong.
    return features


def launch(name: str, *, cluster: Any = None, **parameters: Any) -> Summary:
    """`cluster` is the workers and scheduler, for a flow that has no such parameters."""
    from flows.runtime.prefect_server import prefect_server

    workers, scheduler = cluster or (parameters["workers"], parameters["scheduler"])
    with prefect_server() as server:
        features = _checked_features(name, parameters)
        from distributed import fire_and_forget

        from flows.cluster import connect
        from forensics.extraction.measure import warm_up

        with connect(workers, scheduler) as client:
            if not scheduler:
                # While the server starts, each worker compiles other kernels for the shared cache.
                fire_and_forget(client.map(warm_up, features))
            flow = getattr(flows, name)
            with server.in_use():
                return flow(**parameters)


def is_small(sources: Sequence[str], workers: int | None, scheduler: str | None) -> bool:
    from forensics.photos.source import first_sizes

    sizes = first_sizes(sources, defaults.FEW_PHOTOS + 1)
    is_few = len(sizes) <= defaults.FEW_PHOTOS and sum(sizes[1:]) <= defaults.FEW_BYTES
    return is_few and not workers and not scheduler


def run_here(stages: Any, *arguments: Any) -> Summary:
    """Run a flow's stages in this process, with neither Prefect nor a cluster."""
    from flows.runtime.progress import ProgressBar
    from flows.runtime.run import Run
    from forensics.extraction.fanout import Runner

    with closing(ProgressBar()) as progress:
        return stages(Run(Runner(progress=progress)), *arguments)
