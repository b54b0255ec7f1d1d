"""A large listing is handled a block at a time, with the results of handling it whole."""

import pandas as pd
import pytest

from forensics import spreadsheet
from forensics.extraction import survey
from forensics.extraction.fanout import Runner
from forensics.photos import source
from forensics.store import store
from tests.building import build, counts, write_noise


@pytest.fixture
def pile(tmp_path):
    """With copies, a file that is no photo, and one that fails only when it is decoded."""
    for number in range(14):
        write_noise(tmp_path / f"pile/{'ab'[number % 2]}/{number}.png", number % 11)
    (tmp_path / "pile/a/empty.jpg").touch()
    cut = write_noise(tmp_path / "pile/b/cut.jpg")
    cut.write_bytes(cut.read_bytes()[:1500])
    return tmp_path / "pile"


def listed(place, pile):
    return pd.concat(store.Store.open(place).listing(str(pile)), ignore_index=True)


def test_blocks_give_the_same_listing_and_read_only_what_changed(pile, tmp_path, monkeypatch):
    whole = build(pile, tmp_path / "whole")
    monkeypatch.setattr(source, "_ROWS_AT_ONCE", 5)
    monkeypatch.setattr(store, "_ROWS_AT_ONCE", 4)
    monkeypatch.setattr(survey, "_BLOCK_ROWS", 3)
    assert counts(build(pile, tmp_path / "blocks")) == counts(whole) == (16, 11, 3, 2)
    pd.testing.assert_frame_equal(
        listed(tmp_path / "blocks", pile), listed(tmp_path / "whole", pile)
    )
    assert (listed(tmp_path / "blocks", pile).error != "").sum() == 2
    write_noise(pile / "a/4.png", 99)
    write_noise(pile / "a/0 new.png", 98)
    totals = {}
    build(pile, tmp_path / "blocks", progress=lambda title, _, total: totals.update({title: total}))
    assert totals == {"Reading photos": 4, "Extracting features": 3}  # The failed are tried again.
    fresh = survey.survey(Runner(), source.list_source(pile).photos)
    assert listed(tmp_path / "blocks", pile).sha256.equals(fresh.sha256)


def test_a_table_written_in_blocks_has_one_header(monkeypatch):
    table = pd.DataFrame({"text": ["a", "=b", 'c"\r\n', "d", "e"], "number": range(5)})
    whole = spreadsheet.csv_bytes(table)
    monkeypatch.setattr(spreadsheet, "_ROWS_AT_ONCE", 2)
    assert spreadsheet.csv_bytes(table) == whole
