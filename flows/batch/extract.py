"""Compute the features that a store lacks."""

from flows import defaults
from flows.parameters import Location, NameList, Source, Workers
from flows.runtime.artifacts import publish
from flows.runtime.flow import flow
from flows.runtime.tracking import tracked_run
from flows.stages.features import run_extract
from forensics.records import Summary
from forensics.settings import split_names

DEFAULT_FEATURES = split_names(defaults.FEATURES)


@flow
def extract(
    source: Source,
    features: NameList = DEFAULT_FEATURES,
    store: Location = defaults.STORE,
    workers: Workers = None,
    scheduler: str | None = None,
) -> Summary:
    """Compute features of new and changed photos, into the store."""
    with tracked_run(workers, scheduler, [source]) as run:
        return publish("extract", run_extract(run, source, features, store))
