import csv
import io
import os

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from forensics import open_features, read_photo
from forensics.names import escaped, native
from forensics.photos.source import list_source
from forensics.spreadsheet import csv_bytes, unguarded
from tests.building import build, counts, write_noise


@given(st.lists(st.sampled_from([b"\\", b"udc", b"5c", b"e9", b"\xe9", b"\xc3\xa9", b"\xff"])))
def test_every_name_can_be_had_back(pieces):
    name = os.fsdecode(b"".join(pieces))
    assert native(escaped(name).encode().decode()) == name


def test_names_that_are_not_utf8_are_analysed_and_can_be_listed_again(tmp_path):
    source = tmp_path / os.fsdecode(b"\xe9t\xe9")
    try:
        for seed, name in enumerate([b"caf\xe9.png", b"caf\\udce9.png"]):
            write_noise(source / os.fsdecode(b"\xff") / os.fsdecode(name), seed)
    except OSError:
        pytest.skip("this file system takes only UTF-8")
    store = tmp_path / os.fsdecode(b"st\xf6re")
    assert counts(build(source, store)) == (2, 2, 0, 0)
    data = open_features(store, "rlrn")
    assert set(data.label.values) == {r"\udcff"}
    assert rf"{tmp_path}/\udce9t\udce9/\udcff/caf\udce9.png" in data.path.values
    assert len({read_photo(path).tobytes() for path in data.path.values}) == 2
    (tmp_path / "m.csv").write_bytes(csv_bytes(pd.DataFrame({"path": data.path.values})))
    assert counts(build(tmp_path / "m.csv", store)) == (2, 0, 2, 0)


@pytest.mark.parametrize("text", ["a\r=1+1", "a\r\n=1", 'a"\r\n"=1', "\r=1", "\n=1", "=1"])
def test_no_name_splits_a_row_or_starts_a_formula(text):
    data = csv_bytes(pd.DataFrame({text: [text], "n": [1]})).decode()
    rows = list(csv.reader(io.StringIO(data, newline="")))
    assert [list(map(unguarded, row)) for row in rows] == [[text, "n"], [text, "1"]]
    assert all(row[0][0] in "a'" for row in rows)
    assert data.endswith(",1\n")


def test_skipped_files_are_named_with_the_reason(tmp_path):
    write_noise(tmp_path / "a.png")
    write_noise(tmp_path / ".old/b.png")
    (tmp_path / "letter.pdf").write_text("%PDF-1.7")
    (tmp_path / "nothing").touch()
    assert list_source(tmp_path).described() == {
        "skipped": 3,
        "skipped_files": [
            {"path": f"{tmp_path}/.old/b.png", "error": "it is in a hidden folder"},
            {"path": f"{tmp_path}/letter.pdf", "error": "not a photo in a known format"},
            {"path": f"{tmp_path}/nothing", "error": "the file is empty"},
        ],
    }
    for number in range(1000):
        (tmp_path / f"{number}.log").touch()
    listing = list_source(tmp_path)
    assert (listing.skipped, len(listing.skipped_files)) == (1003, 1000)
