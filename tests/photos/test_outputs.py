import pytest

from forensics.errors import ForensicsError
from forensics.outputs import claim_folder, refuse_inside
from forensics.store.store import Store
from tests.building import write_noise


@pytest.fixture
def case(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for folder in ("source/a", "linked", "further"):
        write_noise(tmp_path / folder / "1.png")
    (tmp_path / "source/a/link").symlink_to(tmp_path / "linked")
    (tmp_path / "linked/on").symlink_to("../further")
    (tmp_path / "further/back").symlink_to("../source")
    (tmp_path / "source/soon").symlink_to("../unborn")
    return tmp_path


@pytest.mark.parametrize(
    "out", ["source/out", "source/a/link/out", "linked/out", "further", "unborn"]
)
def test_an_output_stays_out_of_a_source_and_its_linked_folders(case, out):
    with pytest.raises(ForensicsError, match="lies in the source"):
        refuse_inside(["source"], out)


def test_a_place_beside_or_around_the_source_is_allowed(case):
    (case / "m.csv").write_text("path\nlinked/1.png\n")
    claim_folder(case, ["maps"])
    refuse_inside(["source", "m.csv"], "source-results", "linked.csv", ".", None)


def test_a_link_within_an_output_does_not_lead_into_a_source(case):
    claim_folder("out", ["maps"])
    Store.create("store")
    (case / "out/maps").mkdir()
    for out, link in (("out", "maps/ab"), ("store", "segments")):
        (case / out / link).symlink_to(case / "source/a")
        with pytest.raises(ForensicsError, match="lies in the source"):
            refuse_inside(["source"], out)


@pytest.mark.parametrize("row", ["out/maps/x.png,", "linked/1.png,out/maps/x.png", "alias.png,"])
@pytest.mark.parametrize("out", ["out", "out/maps/x.png"])
def test_a_photo_or_mask_that_a_manifest_lists_is_not_replaced(case, row, out):
    claim_folder("out", ["maps"])
    (case / "alias.png").symlink_to(write_noise(case / "out/maps/x.png"))
    (case / "m.csv").write_text(f"path,mask\n{row}\n")
    with pytest.raises(ForensicsError, match=r"could replace .*x\.png"):
        refuse_inside(["m.csv"], out)
