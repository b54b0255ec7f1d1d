import pandas as pd
from PIL import Image
from skimage import data

from forensics.extraction.export import export_variants
from forensics.extraction.fanout import Runner
from forensics.extraction.survey import survey
from forensics.photos.source import list_source


def test_a_damaged_photo_fails_alone_and_is_no_donor(tmp_path):
    (source := tmp_path / "photos").mkdir()
    for name in ("astronaut", "coffee", "rocket"):
        Image.fromarray(getattr(data, name)()[:200, :200]).save(source / f"{name}.jpg")
    damaged = source / "rocket.jpg"
    damaged.write_bytes(damaged.read_bytes()[:-600])
    photos = survey(Runner(), list_source(source).photos)
    assert (photos.error == "").all()  # Its header is sound.
    manifest, written, errors = export_variants(Runner(), photos, ["paste"], tmp_path / "out")
    assert (written, photos.path[list(errors)].tolist()) == (2, [str(damaged)])
    assert str(damaged) not in set(pd.read_csv(manifest).donor)


def test_a_source_with_no_sound_photo_exports_nothing(tmp_path):
    (source := tmp_path / "photos").mkdir()
    (source / "empty.jpg").touch()
    photos = survey(Runner(), list_source(source).photos)
    assert export_variants(Runner(), photos, ["paste"], tmp_path / "out")[1] == 0
