"""Run a flow from the command line."""

import pkgutil
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from typing import Any

import flows
from forensics.errors import ForensicsError
from forensics.records import Summary

# The flows that are recorded in Prefect however few their photos, and where their stages are.
_STAGES = {
    "extract": "features",
    "augment": "features",
    "train": "training",
    "evaluate": "evaluation",
}
_LISTS = {"features", "variants"}


def _sources(parameters: dict[str, Any]) -> list[str]:
    return [parameters["source"]] if "source" in parameters else parameters.get("sources", [])


def _checked_features(name: str, parameters: dict[str, Any]) -> list[str]:
    """Name the mistakes that take a moment to find, and say which kernels the flow will need."""
    from forensics import files
    from forensics.features import feature_set
    from forensics.photos.source import list_source
    from forensics.photos.variants import expand
    from forensics.photos.walking import first_photos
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
    sources = _sources(parameters)
    exists = any(files.exists(files.absolute(source)) for source in sources)
    if sources and not (exists and first_photos(sources, 1)):
        list_source(*sources)  # It says what is wrong.
    return features


def is_small(parameters: dict[str, Any]) -> bool:
    from flows import small_jobs

    return small_jobs.is_small(_sources(parameters), parameters["workers"], parameters["scheduler"])


def launch(name: str, *, cluster: Any = None, **parameters: Any) -> Summary:
    """`cluster` is the workers and scheduler, for a flow that has no such parameters."""
    from flows.runtime.prefect_server import prefect_server, seems_needed

    workers, scheduler = cluster or (parameters["workers"], parameters["scheduler"])
    is_brief = name in _STAGES and is_small(parameters)
    if is_brief and seems_needed() and (summary := _without_a_server(name, parameters)):
        return summary
    with prefect_server() as server, ExitStack() as stack:
        features = _checked_features(name, parameters)
        if not is_brief:
            from distributed import fire_and_forget

            from flows.cluster import connect
            from forensics.extraction.measure import warm_up

            client = stack.enter_context(connect(workers, scheduler))
            if not scheduler:
                # While the server starts, each worker compiles other kernels for the shared cache.
                fire_and_forget(client.map(warm_up, features))
        flow = getattr(flows, name)
        with server.in_use():
            return flow(**parameters)


def _without_a_server(name: str, parameters: dict[str, Any]) -> Summary | None:
    """None if Prefect's settings turn out to name one."""
    from flows.runtime.child import READY, Child

    with closing(Child("flows.runtime.recorder_process")) as recorder, ExitStack() as unused:
        unused.callback(recorder.process.kill)  # A mistake need not wait for it to start.
        from flows.runtime.journal import run_noted
        from forensics.settings import split_names

        _checked_features(name, parameters)
        lists = {key: split_names(parameters[key]) for key in parameters.keys() & _LISTS}
        shown = parameters | lists
        given = {key: value for key, value in shown.items() if key not in ("workers", "scheduler")}
        stages = partial(pkgutil.resolve_name(f"flows.stages.{_STAGES[name]}:run_{name}"), **given)
        if recorder.answer() != READY:
            return None
        unused.pop_all()
        with _local_runner() as runner:
            return run_noted(recorder, runner, name, shown, stages)


@contextmanager
def _local_runner() -> Iterator[Any]:
    from flows.runtime.progress import ProgressBar
    from flows.small_jobs import thread_count
    from forensics.extraction.fanout import Runner

    with closing(ProgressBar()) as progress:
        yield Runner(None, progress, thread_count())


def run_here(stages: Any, *arguments: Any) -> Summary:
    """Run a flow's stages in this process, with neither Prefect nor a cluster."""
    from flows.runtime.run import Run

    with _local_runner() as runner:
        return stages(Run(runner), *arguments)
