"""Sum each label's residuals into a fingerprint, on the workers."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
import pandas as pd

from forensics.datasets.labels import quoted
from forensics.datasets.stored_rows import TrainingRows
from forensics.devices.evidence import threshold
from forensics.devices.fingerprint import VERSION, Fingerprint, fingerprint_of
from forensics.errors import ForensicsError
from forensics.extraction.batch import Job
from forensics.extraction.keyed_results import KeyedResults
from forensics.judges.device.judge import DeviceJudge, Known
from forensics.judges.device.sharing import agreement_table, with_shared
from forensics.judges.judge import Learnt
from forensics.judges.reading import keyed_pictures
from forensics.recipes.recipe import Recipe
from forensics.store.keyed import read_keyed, write_keyed

_MISFIT = (
    "it matches no other photo of '{}' and was left out of the fingerprint. It may be from another "
    "device or lens, zoomed, or edited"
)
_APART = (
    "it matches some photos of '{}' but not most of them. They were kept, as a second lens; check "
    "that they are not from another device"
)

type References = tuple[tuple[str, str], ...]  # each picture's sha256 and variant


def _stored(results: KeyedResults, references: References) -> Fingerprint | None:
    kind = results.kind("fingerprint", VERSION, references)
    return read_keyed(results.store, kind, references[0][0], Fingerprint)


def _keep_fingerprint(results: KeyedResults, references: References) -> None:
    """It is named by its references, so a label that has not changed is not summed again."""
    if not _stored(results, references):
        made = fingerprint_of(len(references), lambda at: results.read(*references[at]))
        kind = results.kind("fingerprint", VERSION, references)
        write_keyed(results.store, kind, references[0][0], made, compress=False)


def _notes(judge: DeviceJudge, sharing: list[tuple[int, int]]) -> Iterator[str]:
    needed = judge.margin * threshold(judge.false_match_rate, 4 * len(judge.known))
    strong = {judge.labels[each.label] for each in judge.known if each.view.strength >= needed}
    if weak := sorted(set(judge.labels) - strong):
        yield (
            f"The fingerprint of {quoted(weak)} is too weak to exclude a photo, so one that "
            "matches nothing is inconclusive. Add bright, unzoomed originals."
        )
    for pair in sharing:
        yield (
            f"{quoted([judge.labels[at] for at in pair])} share a pattern: their model adds it, or "
            "one device's photos are under both. A match to either must exceed it."
        )


def learn(recipe: Recipe, choices: Sequence[TrainingRows]) -> Learnt:
    rows = choices[0].take(choices[0].variants == recipe.measure_on)
    results, pictures = keyed_pictures(rows.selection)
    places = [np.flatnonzero(rows.labels == label) for label in range(len(rows.classes))]
    references = [tuple(pictures.iloc[own].itertuples(index=False, name=None)) for own in places]
    job = Job("Summing fingerprints", partial(_keep_fingerprint, results), watched=False)
    rows.runner.each(job, pd.DataFrame({"references": references}))
    known, doubts, is_used = [], dict[int, str](), np.ones(len(rows), bool)
    for label, (own, keys) in enumerate(zip(places, references, strict=True)):
        if not (fingerprint := _stored(results, keys)):
            raise ForensicsError(f"A fingerprint has gone from {results.store}. Run again.")
        known += [Known(label, view) for view in fingerprint.views]
        for why, some in ((_MISFIT, fingerprint.misfits), (_APART, fingerprint.apart)):
            doubts |= {int(rows.photos[own[at]]): why.format(rows.classes[label]) for at in some}
        is_used[own[list(fingerprint.misfits)]] = False
    marked, sharing = with_shared(known, agreement_table(rows.runner, known))
    judge = DeviceJudge(tuple(rows.classes.tolist()), marked, recipe.false_match_rate)
    notes = tuple(_notes(judge, sharing))
    return Learnt(judge, rows.take(is_used), {"spread_before": []}, notes, doubts)
