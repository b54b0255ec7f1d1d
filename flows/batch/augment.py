"""Make variants of photos, into the store and, on request, as files."""

from flows import defaults
from flows.batch.extract import DEFAULT_FEATURES, extract_variants
from flows.parameters import Location, NameList, Source, Workers
from flows.runtime.artifacts import publish
from flows.runtime.flow import flow
from flows.runtime.tracking import tracked_run
from forensics import outputs
from forensics.datasets.labels import host_labels
from forensics.errors import UsageError
from forensics.extraction.export import MANIFEST, export_variants
from forensics.extraction.extract import Extraction
from forensics.extraction.survey import with_errors
from forensics.photos.variants import expand, has_edit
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
    if not (names := list(expand(variants, may_edit=bool(export)))):
        raise UsageError("Name at least one variant.")
    if export:
        outputs.refuse_inside([source], export)
        if outputs.is_inside(source, export):
            raise UsageError(
                f"{export} holds the source, which it could overwrite. Export elsewhere."
            )
        outputs.check_folder(export, [MANIFEST])
    with tracked_run(workers, scheduler) as run:
        stored = [name for name in names if not has_edit(name)]
        surveyed, done = extract_variants(run, source, store, features, stored)
        summary = done.summary() | surveyed.described() | {"variants": names}
        if export:
            hosts = done.photos
            hosts = hosts if stored == names else hosts.assign(label=host_labels(hosts.label))
            manifest, count, errors = run.stage(
                "Export variants", export_variants, run.runner, hosts, names, export
            )
            summary |= Extraction(with_errors(done.photos, errors), done.fresh).summary()
            summary |= {"export": manifest, "exported": count}
    return publish("augment", summary)
