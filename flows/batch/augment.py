"""Make variants of photos, into the store and, on request, as files."""

from flows import defaults
from flows.batch.extract import DEFAULT_FEATURES
from flows.parameters import Location, NameList, Source, Workers
from flows.runtime.artifacts import publish
from flows.runtime.flow import flow
from flows.runtime.tracking import tracked_run
from flows.stages.features import run_augment
from forensics.records import Summary


@flow
def augment(
    source: Source,
    variants: NameList,
    features: NameList = DEFAULT_FEATURES,
    export: Location | None = None,
    store: Location = defaults.STORE,
    workers: Workers = None,
    scheduler: str | None = None,
) -> Summary:
    """Make variants in memory and store their features, under their parent's label and group."""
    with tracked_run(workers, scheduler, [source]) as run:
        return publish("augment", run_augment(run, source, variants, features, export, store))
