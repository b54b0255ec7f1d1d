"""Compute the features that a store lacks."""

from flows import defaults
from flows.parameters import Location, NameList, Source, Workers
from flows.runtime.artifacts import publish
from flows.runtime.flow import flow
from flows.runtime.run import Run
from flows.runtime.tracking import tracked_run
from flows.stages.extraction import Surveyed, extract_into, survey_into
from forensics import outputs
from forensics.datasets.labels import case_clashes, quoted
from forensics.errors import UsageError
from forensics.extraction.extract import Extraction, for_all
from forensics.features import feature_set
from forensics.photos.source import list_source
from forensics.photos.variants import ORIGINAL
from forensics.records import Summary
from forensics.settings import split_names

DEFAULT_FEATURES = split_names(defaults.FEATURES)


def extract_variants(
    run: Run, source: str, store: str, features: list[str], variants: list[str]
) -> tuple[Surveyed, Extraction]:
    if not list(map(feature_set, features)):
        raise UsageError("Name at least one feature set.")
    outputs.refuse_inside([source], store)
    surveyed = survey_into(run, run.stage("List photos", list_source, source), store)
    photos = surveyed.photos
    return surveyed, extract_into(run, surveyed, photos, features, for_all(photos, variants))


@flow
def extract(
    source: Source,
    features: NameList = DEFAULT_FEATURES,
    store: Location = defaults.STORE,
    workers: Workers = None,
    scheduler: str | None = None,
) -> Summary:
    """Compute features of new and changed photos, into the store."""
    with tracked_run(workers, scheduler) as run:
        surveyed, done = extract_variants(run, source, store, features, [ORIGINAL])
    clashes = case_clashes(done.photos.label)
    notes = [f"The labels {quoted(clashes)} differ only in case."] if clashes else []
    return publish("extract", done.summary() | surveyed.described() | {"notes": notes})
