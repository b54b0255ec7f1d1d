"""Stores as the first release left them, with rows of files that it misread."""

import hashlib
import io
import json
import multiprocessing
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from forensics.extraction.fanout import Runner
from forensics.extraction.survey import survey
from forensics.features import extract, feature_set
from forensics.photos.source import list_source
from forensics.store.compaction import compact
from forensics.store.segment import feature_key, write_segment
from forensics.store.store import Store
from tests.building import build, contents, counts, noise
from tests.photos import odd_files as odd

RESTARTS = odd.saved("JPEG", restart_marker_rows=1)
FILES = {
    "plain.jpg": odd.saved("JPEG", exif=odd.exif(Make="Phase One", Model="P 45+")),
    "stray.jpg": odd.stray_bytes(odd.saved("JPEG")),
    "deep.tif": odd.tiff(noise(2).astype(np.uint16) * 257, photometric="rgb"),
    "plain.png": odd.saved("PNG"),
    "planar.tif": odd.planar_tiff(),
    "cut.jpg": odd.cut(odd.stray_bytes(odd.saved("JPEG"))),
    "cut-late.jpg": odd.cut(odd.padded_interval(RESTARTS)),
}
HASHES = {name: hashlib.sha256(data).hexdigest() for name, data in FILES.items()}
READ_RIGHTLY = {(HASHES[name], "original") for name in list(FILES)[:4]}


@pytest.fixture
def source(tmp_path):
    (tmp_path / "photos").mkdir()
    for name, data in FILES.items():
        (tmp_path / "photos" / name).write_bytes(data)
    return tmp_path / "photos"


@pytest.fixture
def store(source, tmp_path):
    store = Store.create(tmp_path / "store")
    for names in (list(FILES)[::2], list(FILES)[1::2]):
        keys = np.array([(HASHES[name], "original", "original") for name in names], object)
        pictures = (np.asarray(Image.open(io.BytesIO(FILES[name]))) for name in names)
        for spec, rows in zip(
            ("rlrn", "lbp"),
            zip(*((extract(p, "rlrn"), extract(p, "lbp")) for p in pictures), strict=True),
            strict=True,
        ):
            key = feature_key(feature_set(spec))
            store.add([write_segment(store.path, key, keys, np.stack(rows))])
    listing = survey(Runner(), list_source(source).photos).assign(camera="Phase P 45+")
    store.publish_listing(
        str(source), listing.drop(columns=["orientation", "content"], errors="ignore")
    )
    newest = max((tmp_path / "store/manifests").iterdir())
    content = json.loads(newest.read_text())["content"]
    content.pop("checked", None)
    checksum = hashlib.sha256(json.dumps(content).encode()).hexdigest()
    newest.write_text(json.dumps({"format": 1, "sha256": checksum, "content": content}))
    return tmp_path / "store"


@pytest.fixture
def right(source, tmp_path):
    build(source, tmp_path / "fresh")
    return contents(tmp_path / "fresh")


@pytest.mark.parametrize("compacted", [False, True])
def test_only_misread_photos_are_recomputed_or_fail(source, store, right, compacted):
    if compacted:
        compact(Store.open(store))
    assert counts(build(source, store)) == (7, 1, 4, 2)
    compact(Store.open(store))
    assert contents(store) == right
    assert contents(store, "lbp").keys() == READ_RIGHTLY
    titles = set()
    summary = build(source, store, progress=lambda title, *_: titles.add(title))
    assert counts(summary) == (7, 0, 5, 2)
    assert "Checking older rows" not in titles


def test_a_reader_leaves_misread_rows_out_before_any_run(store):
    with pytest.warns(match="3 misread photos"):
        assert contents(store).keys() == READ_RIGHTLY


def test_photos_that_are_named_alone_or_moved_are_checked_too(source, store, right):
    assert counts(build(source / "plain.jpg", store)) == (1, 0, 1, 0)
    assert counts(build(source / "cut-late.jpg", store)) == (1, 0, 0, 1)
    compact(Store.open(store))
    assert counts(build(source.rename(source.with_name("moved")), store)) == (7, 1, 4, 2)
    assert contents(store) == right


def test_headers_in_an_older_listing_are_read_again(source, store):
    build(source, store)
    listing = next(Store.open(store).listing(str(source))).set_index("path")
    assert listing.camera[f"{source}/plain.jpg"] == "Phase One P 45+"
    assert pd.Series(listing.content.str.len() == 64).all()


def test_two_runs_may_clean_up_at_once(source, store, right):
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        summaries = list(pool.map(build, [source] * 2, [store] * 2))
    assert [summary["failed"] for summary in summaries] == [2, 2]
    assert contents(store) == right


def test_a_manifest_holds_no_field_that_the_first_release_would_refuse(source, store):
    build(source, store)
    document = json.loads(max((store / "manifests").iterdir()).read_text())
    assert document["format"] == 1
    for segment in document["content"]["segments"]:
        assert set(segment) == {"name", "feature", "rows", "width", "stamp"}
        assert segment["feature"].endswith("decoding v1")
