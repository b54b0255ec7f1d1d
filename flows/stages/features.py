"""The stages of `extract` and `augment`, which also run without Prefect."""

from flows.runtime.run import Run
from flows.stages.extraction import Surveyed, extract_into, survey_into
from forensics import outputs
from forensics.datasets.labels import case_clashes, host_labels, quoted
from forensics.errors import UsageError
from forensics.extraction.done import Extraction
from forensics.extraction.extract import for_all
from forensics.extraction.survey import with_errors
from forensics.features import feature_set
from forensics.photos.source import list_source
from forensics.photos.variants import ORIGINAL, expand, has_edit
from forensics.records import Summary


def _survey(run: Run, source: str, store: str, features: list[str]) -> Surveyed:
    if not list(map(feature_set, features)):
        raise UsageError("Name at least one feature set.")
    outputs.refuse_inside([source], store)
    return survey_into(run, run.stage("List photos", list_source, source), store)


def _extract(run: Run, surveyed: Surveyed, features: list[str], variants: list[str]) -> Extraction:
    return extract_into(
        run, surveyed, surveyed.photos, features, for_all(surveyed.photos, variants)
    )


def run_extract(run: Run, source: str, features: list[str], store: str) -> Summary:
    surveyed = _survey(run, source, store, features).narrowed("label")
    done = _extract(run, surveyed, features, [ORIGINAL])
    clashes = case_clashes(done.photos.label)
    notes = [f"The labels {quoted(clashes)} differ only in case."] if clashes else []
    return done.summary() | surveyed.described() | {"notes": notes}


def run_augment(
    run: Run, source: str, variants: list[str], features: list[str], export: str | None, store: str
) -> Summary:
    from forensics.extraction.export import MANIFEST, export_variants

    if not (names := list(expand(variants, may_edit=bool(export)))):
        raise UsageError("Name at least one variant.")
    if export:
        outputs.refuse_inside([source], export)
        if outputs.is_inside(source, export):
            raise UsageError(
                f"{export} holds the source, which it could overwrite. Export elsewhere."
            )
        outputs.check_folder(export, [MANIFEST])
    stored = [name for name in names if not has_edit(name)]
    surveyed = _survey(run, source, store, features)
    done = _extract(run, surveyed, features, stored)
    summary = done.summary() | surveyed.described() | {"variants": names}
    if export:
        hosts = done.photos
        hosts = hosts if stored == names else hosts.assign(label=host_labels(hosts.label))
        manifest, count, errors = run.stage(
            "Export variants", export_variants, run.runner, hosts, names, export
        )
        summary |= Extraction(with_errors(done.photos, errors), done.fresh).summary()
        summary |= {"export": manifest, "exported": count}
    return summary
