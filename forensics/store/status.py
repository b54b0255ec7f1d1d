"""What a store holds."""

from typing import Any

from forensics import files
from forensics.store.dataset import current_photos
from forensics.store.manifest import FORMAT, Manifest
from forensics.store.store import Store


def status(store: Store) -> dict[str, Any]:
    def describe(manifest: Manifest) -> dict[str, Any]:
        photos = current_photos(store, manifest, ["error"])
        rows: dict[str, int] = {}
        for segment in manifest.segments.values():
            rows[segment.feature] = rows.get(segment.feature, 0) + segment.rows
        sizes = [files.stamped_size(file.stamp) for file in files.tree(store.path)]
        failed = photos.loc[photos.error != "", ["path", "error"]]
        return {
            "store": store.path,
            "format": FORMAT,
            "sources": list(manifest.listings),
            "photos": len(photos),
            "rows": rows,
            "segments": len(manifest.segments),
            "files": len(sizes),
            "bytes": sum(sizes),
            "failed_photos": failed.to_dict("records"),
        }

    return store.consistently(describe)
