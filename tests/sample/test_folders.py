import numpy as np
import pandas as pd
import pytest
from PIL import Image

from forensics.errors import UsageError
from forensics.sample.cameras import CAMERAS
from forensics.sample.folders import write_cameras, write_splices


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*.*")}


@pytest.mark.parametrize("size", [(64, 64), (65, 201), (530, 64)])
def test_each_camera_gets_a_folder_of_photos_with_its_own_tables(tmp_path, size):
    folder = write_cameras(tmp_path, 2, cameras=len(CAMERAS), size=size)
    tables = set()
    for camera in CAMERAS:
        paths = list((folder / camera.name).iterdir())
        assert len(paths) == 2
        with Image.open(paths[0]) as photo:
            assert photo.size == size[::-1]
            tables.add(tuple(photo.quantization[0]))
    assert len(tables) == len(CAMERAS)


def test_too_many_cameras_is_a_usage_error(tmp_path):
    with pytest.raises(UsageError, match="simulated cameras"):
        write_cameras(tmp_path, 1, cameras=len(CAMERAS) + 1)


@pytest.mark.parametrize("write", [write_cameras, write_splices])
def test_the_seed_fixes_every_byte(tmp_path, write):
    for name, seed in (("first", 1), ("again", 1), ("other", 2)):
        write(tmp_path / name, 3, size=(64, 96), seed=seed)
    assert contents(tmp_path / "first") == contents(tmp_path / "again")
    assert contents(tmp_path / "first") != contents(tmp_path / "other")


def test_a_forgery_shares_its_hosts_group_and_final_save(tmp_path):
    manifest = pd.read_csv(write_splices(tmp_path, 3, size=(64, 96)))
    assert list(manifest.columns) == ["path", "label", "group", "mask"]
    assert manifest["group"].nunique() == 3
    for _, pair in manifest.groupby("group"):
        assert list(pair["label"]) == ["authentic", "spliced"]
        host_path, forged_path = (tmp_path / path for path in pair["path"])
        with Image.open(host_path) as host, Image.open(forged_path) as forged:
            assert host.quantization == forged.quantization
        with Image.open(tmp_path / pair["mask"].iloc[1]) as mask:
            assert 0.01 < np.mean(np.array(mask)) < 0.4
