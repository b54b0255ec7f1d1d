import json
import multiprocessing
import shutil
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pandas as pd
import pytest
import xarray as xr
import zarr

from forensics import open_features
from forensics.errors import DamagedStoreError, ForensicsError
from forensics.store import compaction
from forensics.store.compaction import compact
from forensics.store.export import export
from forensics.store.manifest import Segment
from forensics.store.repair import verify
from forensics.store.status import status
from forensics.store.store import Store
from tests.building import build, contents, counts, write_noise


@pytest.fixture
def store(photos, tmp_path):
    build(photos, tmp_path / "store")
    return tmp_path / "store"


def flip_a_bit(path):
    data = bytearray(path.read_bytes())
    data[len(data) // 2] ^= 1
    path.write_bytes(data)


def test_segments_are_plain_zarr(store):
    groups = [zarr.open_group(path, mode="r") for path in (store / "segments").iterdir()]
    stored = {
        (keys[0], keys[2]): bytes(row)
        for group in groups
        for keys, row in zip(group["keys"][:], group["values"][:], strict=True)
    }
    assert stored == contents(store)


@pytest.mark.parametrize("harm", [flip_a_bit, lambda path: path.unlink()])
@pytest.mark.parametrize("pattern", ["segments/*/values/c*", "segments/*/keys/c*", "listings/*"])
@pytest.mark.parametrize("verified", [True, False])
def test_damage_raises_is_named_and_heals(photos, store, harm, pattern, verified):
    expected = contents(store)
    victim = next(store.glob(pattern))
    harm(victim)
    with pytest.raises(DamagedStoreError):
        contents(store)
    if verified:
        assert verify(store) == [str(victim)]
    build(photos, store)
    assert contents(store) == expected
    assert verify(store) == []


def test_a_damaged_manifest_raises_and_heals(photos, store):
    expected = contents(store)
    newest = max((store / "manifests").iterdir())
    flip_a_bit(newest)
    with pytest.raises(DamagedStoreError):
        contents(store)
    assert verify(store) == [str(newest)]
    build(photos, store)
    assert contents(store) == expected


def test_healing_keeps_the_sound_chunks_and_whole_photos(tmp_path):
    for seed in range(12):
        write_noise(tmp_path / f"photos/{seed}.png", seed, (448, 448))
    store = tmp_path / "store"
    build(tmp_path / "photos", store, variants=["tiles64"])
    compact(Store.open(store))
    expected = contents(store)
    next(store.glob("segments/*/values/c.1.0")).unlink()
    assert 0 < build(tmp_path / "photos", store, variants=["tiles64"])["computed"] < 12
    assert contents(store) == expected


def test_a_reader_survives_compaction(photos, store):
    write_noise(photos / "new.png")
    build(photos, store)
    reader = open_features(store, "rlrn")["values"]
    expected = reader.compute(scheduler="synchronous").values
    compact(Store.open(store))
    assert len(list((store / "segments").iterdir())) == 1
    assert np.array_equal(reader.compute(scheduler="synchronous").values, expected)


def test_files_stay_bounded_over_many_nights(tmp_path, monkeypatch):
    monkeypatch.setattr(compaction, "_SMALL_SEGMENTS_TOLERATED", 4)
    sizes = []
    for night in range(20):
        write_noise(tmp_path / f"photos/{night}.png", night)
        build(tmp_path / "photos", tmp_path / "store")
        sizes.append(sum(path.is_file() for path in (tmp_path / "store").rglob("*")))
    assert max(sizes[12:]) <= max(sizes[:12])
    assert len(contents(tmp_path / "store")) == 20


def test_only_pruning_drops_the_rows_of_deleted_photos(photos, store):
    next(photos.rglob("*.jpg")).unlink()
    build(photos, store)
    expected = contents(store)
    for prune, rows in ((False, 36), (True, 35)):
        compact(Store.open(store), prune=prune)
        assert list(status(Store.open(store))["rows"].values()) == [rows]
        assert contents(store) == expected


def test_pruning_forgets_a_deleted_source(photos, store, new_cameras):
    build(new_cameras, store)
    shutil.rmtree(photos)
    compact(Store.open(store), prune=True)
    assert len(contents(store)) == 12


def test_racing_writers_lose_nothing(tmp_path):
    store = Store.create(tmp_path / "store")
    segments = [[Segment(str(number), "f", 1, 1)] for number in range(60)]
    with ProcessPoolExecutor(3, multiprocessing.get_context("spawn")) as pool:
        list(pool.map(store.add, segments))
    assert len(store.manifest().segments) == 60


def test_a_newer_format_is_refused_by_name(photos, store):
    newest = max((store / "manifests").iterdir())
    newest.write_text(json.dumps(json.loads(newest.read_text()) | {"format": 2}))
    for use in (lambda: contents(store), lambda: build(photos, store)):
        with pytest.raises(ForensicsError, match="format 2"):
            use()


def test_a_folder_of_other_files_is_not_taken_over(photos, cameras):
    with pytest.raises(ForensicsError, match="not a feature store"):
        build(cameras, photos)


@pytest.mark.parametrize("suffix", [".zarr", ".parquet", ".csv"])
def test_an_export_holds_the_same_rows(store, tmp_path, suffix):
    out = tmp_path / f"out{suffix}"
    assert export(Store.open(store), "rlrn:Cr", out) == 36
    if suffix == ".zarr":
        table = xr.open_zarr(out, consolidated=False)
        values = table["values"].values
    else:
        table = pd.read_csv(out) if suffix == ".csv" else pd.read_parquet(out)
        values = table.filter(regex=r"^f\d").to_numpy(np.float32)
    expected = open_features(store, "rlrn")
    assert np.array_equal(values, expected["values"].values[:, 500:])
    assert list(table.path.values) == list(expected.path.values)
    with pytest.raises(ForensicsError, match="exists"):
        export(Store.open(store), "rlrn", out)


def test_two_sources_share_a_store(store, new_cameras):
    assert counts(build(new_cameras, store)) == (12, 12, 0, 0)
    assert len(contents(store)) == 48


def test_naming_one_photo_keeps_its_label_and_a_copy_hides_nothing(store, photos, tmp_path):
    path = next(photos.rglob("*.jpg"))
    build(path, store)
    build(shutil.copy(path, tmp_path), store)
    data = open_features(store, "rlrn")
    assert data.sizes["row"] == 37
    assert data.label[data.path == str(path)].item() == path.parent.name
