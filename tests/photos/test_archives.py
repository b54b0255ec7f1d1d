import io
import shutil
import zipfile
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from forensics import archives, files, read_photo
from forensics.errors import ForensicsError
from forensics.extraction.fanout import Runner
from forensics.extraction.survey import survey
from forensics.photos.source import list_source
from tests.building import build, contents, counts, noise, write_noise


def zipped(path, members, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(path, "w", method) as archive:
        for name, data in members:
            archive.writestr(name, data)
    return path


@pytest.fixture(scope="module")
def png(tmp_path_factory):
    return write_noise(tmp_path_factory.mktemp("one") / "a.png").read_bytes()


def errors(source):
    return survey(Runner(), list_source(source).photos).error.tolist()


def test_a_zip_gives_what_its_folder_does(client, cameras, tmp_path):
    archive = shutil.make_archive(tmp_path / "known", "zip", cameras.parent, cameras.name)
    assert list_source(archive).photos.label.equals(list_source(cameras).photos.label)
    build(cameras, tmp_path / "plain")
    assert counts(build(archive, tmp_path / "zipped", client=client)) == (36, 36, 0, 0)
    assert contents(tmp_path / "zipped") == contents(tmp_path / "plain")


def test_every_file_in_a_zip_is_accounted_for_and_nothing_is_unpacked(tmp_path, png):
    names = ["a.png", "../b.png", "dir\\é.png", "a.png", "__MACOSX/._a.png"]
    with pytest.warns(UserWarning, match="Duplicate"):
        archive = zipped(tmp_path / "case.ZIP", [(n, png) for n in names] + [("in.zip", b"PK")])
    listing = list_source(archive)
    assert len(listing.photos) == 4 and "source of its own" in listing.skipped_files[0].error
    assert (read_photo(f"{archive}!/dir/é.png") == noise()).all()
    assert list(tmp_path.iterdir()) == [archive]


def test_a_replaced_zip_is_read_afresh_also_from_a_url(tmp_path, png):
    for count in (1, 2):
        archive = zipped(tmp_path / "a.zip", [(f"{n}.png", png) for n in range(count)])
        files.write("memory://zips/a.zip", archive.read_bytes())
        assert errors(archive) == errors("memory://zips/a.zip") == [""] * count


def test_a_folder_may_be_named_like_a_place_in_a_zip(tmp_path):
    write_noise(tmp_path / "a.zip!/b.png")
    assert errors(tmp_path) == [""]


def test_a_bomb_is_refused_before_anything_is_inflated(tmp_path, monkeypatch, png):
    monkeypatch.setattr(archives, "EXPANSION_FLOOR", 100_000)
    bomb = ("a.png", png + bytes(2_000_000))
    with pytest.raises(ForensicsError, match="over 100 times its size"):
        list_source(zipped(tmp_path / "bomb.zip", [bomb]))
    among_others = zipped(tmp_path / "mixed.zip", [bomb, *((f"b{n}.png", png) for n in range(9))])
    first, *others = errors(among_others)
    assert "over 100 times" in first and not any(others)


def test_files_that_cannot_be_read_fail_alone_with_the_cause(tmp_path, png):
    assert "unpack the ZIP" in errors(zipped(tmp_path / "x.zip", [("a.png", png)], 14))[0]
    data = bytearray(zipped(tmp_path / "a.zip", [(f"{n}.png", png) for n in "abc"]).read_bytes())
    data[100] ^= 1
    data[data.rindex(b"PK\1\2") + 8] |= 1
    (tmp_path / "a.zip").write_bytes(data)
    damaged, sound, locked = errors(tmp_path / "a.zip")
    assert "damaged" in damaged and not sound and "encrypted" in locked
    (tmp_path / "cut.zip").write_bytes(data[:500])
    with pytest.raises(ForensicsError, match=r"cut\.zip is not a ZIP, or is damaged"):
        list_source(tmp_path / "cut.zip")


@given(st.dictionaries(st.integers(-200, 60), st.integers(0, 255), min_size=1, max_size=4))
def test_damage_never_gives_other_bytes(png, changes):
    data = bytearray(zipped(io.BytesIO(), [("x/a.png", png), ("b.png", png)]).getvalue())
    for at, value in changes.items():
        data[at] = value
    with suppress(ForensicsError):
        archive = archives.Archive("a.zip", io.BytesIO(data))
        for name in archive.files:
            with suppress(OSError):
                assert archive.read(name, None) == png
