"""What a photo's own view points at."""

import io

import numpy as np
import pytest
from PIL import Image
from skimage import data

from forensics.extraction.findings import Kept, suspect_spots
from forensics.localization.evidence import Evidence, Spot
from forensics.localization.locate import Finding
from forensics.localization.wording import WORN, signs
from forensics.photos.decode import decode

LEFT, TOP, RIGHT = (
    Spot((0.0, 0.4, 0.2, 0.6), 3),
    Spot((0.4, 0.0, 0.6, 0.2), 1),
    Spot((0.8, 0.4, 1.0, 0.6), 5),
)


def found(chance, spots, twin=()):
    return Evidence("any", "", 1.0, chance, "differs", 0.1, spots, twin)


def test_a_photo_that_is_only_too_compressed_has_no_suspect_region():
    Image.fromarray(data.chelsea()).save(file := io.BytesIO(), "JPEG", quality=70)
    kept = Kept.of(file.getvalue(), decode(file.getvalue()))
    assert kept.finding.obstacle == WORN
    assert (suspect_spots(kept.finding), kept.view.details) == ([], ())


@pytest.mark.parametrize(("lead", "marked"), [(TOP, [TOP, LEFT, RIGHT]), (LEFT, [LEFT, RIGHT])])
def test_a_weaker_copy_does_not_hide_the_region_that_the_reason_names(lead, marked):
    cues, blank = (found(0.99, (lead,)), found(0.35, (LEFT,), (RIGHT,))), np.zeros((1, 1))
    finding = Finding("spliced", 0.99, cues, "", (64, 64), blank, blank, {})
    assert [spot for _, spot in suspect_spots(finding)] == marked


def test_several_places_are_named_as_a_list():
    assert "at the left, the top and the right (" in signs([found(1, (LEFT, TOP, RIGHT))], 1)[0]
