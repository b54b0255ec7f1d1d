"""Extraction at two sizes ten times apart, and a rebuild with nothing changed, start-up aside."""

from pathlib import Path

import flows
from benchmarks.inputs import Inputs
from benchmarks.measuring import heading, row, seconds, started, usage
from forensics.store.status import status
from forensics.store.store import Store


def run(inputs: Inputs, work: Path) -> None:
    heading(
        "Photos", "ms per photo", "Client (MB)", "Rebuild (s)", "Share of the build", "Store files"
    )
    with started():
        flows.extract(inputs.small(200), store=work / "warm")
        for count in map(inputs.scaled, (10_000, 100_000)):
            source, store = inputs.small(count), work / str(count)
            with usage() as first:
                flows.extract(source, store=store)
            again = seconds(flows.extract, source, store=store)
            files = status(Store.open(store))["files"]
            row(count, 1000 * first.seconds / count, first.own, again, again / first.seconds, files)
