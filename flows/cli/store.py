"""`forensics store`."""

import sys
from typing import Annotated

from typer import Option, Typer

from flows import defaults
from flows.cli import options as o
from flows.cli.output import show
from flows.runtime.summary import problem_lines

app = Typer(help="Inspect and maintain a feature store.", no_args_is_help=True)


@app.command()
def status(store: o.Store = defaults.STORE, json: o.Json = False) -> None:
    """Say what the store holds, and which photos failed."""
    from forensics.store.status import status
    from forensics.store.store import Store

    found = status(Store.open(store))
    lines = [
        "{store}: format {format}, {photos} photos, {files} files, {bytes:,} bytes.".format(
            **found
        ),
        *(f"Source: {source}" for source in found["sources"]),
        *(f"{rows} rows of {feature}" for feature, rows in found["rows"].items()),
        *problem_lines("Failed", found["failed_photos"], len(found["failed_photos"])),
    ]
    show(found, lines, json)


@app.command()
def verify(store: o.Store = defaults.STORE, json: o.Json = False) -> None:
    """Read every chunk, and name what is damaged."""
    from forensics.store.repair import verify

    damaged = verify(store)
    advice = "The next run that writes to this store computes the lost rows again."
    lines = [*(f"Damaged or missing: {path}" for path in damaged), advice]
    show({"ok": not damaged, "damaged": damaged}, lines if damaged else ["No damage."], json)
    sys.exit(1 if damaged else 0)


@app.command()
def compact(
    prune: Annotated[
        bool, Option("--prune", help="Also drop the rows of photos that no source lists.")
    ] = False,
    store: o.Store = defaults.STORE,
    json: o.Json = False,
) -> None:
    """Merge small segments and delete leftovers."""
    from forensics.store.compaction import compact
    from forensics.store.store import Store

    opened = Store.open(store)
    before = len(opened.manifest().segments)
    compact(opened, prune=prune)
    after = len(opened.manifest().segments)
    counts = {"segments_before": before, "segments": after}
    show(counts, [f"{before} segments became {after}."], json)


@app.command()
def export(
    features: Annotated[str, Option(metavar="NAME", help="One feature set.")],
    out: Annotated[str, Option(metavar="FILE", help="Ends in .zarr, .parquet or .csv.")],
    store: o.Store = defaults.STORE,
    json: o.Json = False,
) -> None:
    """Write a feature set as one plain Zarr, Parquet or CSV."""
    from forensics.store.export import export
    from forensics.store.store import Store

    rows = export(Store.open(store), features, out)
    show({"rows": rows, "out": out}, [f"Wrote {rows} rows to {out}."], json)
