import dataclasses

import numpy as np
import pytest

from forensics.sample.cameras import CAMERAS
from forensics.sample.scenes import draw_scene
from forensics.sample.splices import make_forgery


def test_a_scene_has_a_smooth_sky_over_textured_ground():
    scene = draw_scene((256, 384), np.random.default_rng(0)).astype(float)
    steps = np.abs(np.diff(scene, axis=1))
    assert steps[-40:].mean() > 3 * steps[:20].mean()


@pytest.mark.parametrize("camera", CAMERAS, ids=lambda camera: camera.name)
def test_a_noiseless_camera_keeps_a_colour_across_bands_and_up_to_the_border(camera):
    scene = np.full((601, 65, 3), (200, 120, 40), np.uint8)
    photo = dataclasses.replace(camera, noise=0).expose(scene, np.random.default_rng(0))
    np.testing.assert_allclose(photo, scene, atol=1)


@pytest.mark.parametrize("copy_move", [False, True])
def test_a_forgery_differs_from_its_host_inside_the_mask_alone(copy_move):
    forgery = make_forgery((128, 160), np.random.default_rng(0), copy_move=copy_move)
    changed = (forgery.forged != forgery.host).any(axis=2)
    assert not changed[~forgery.mask].any()
    assert changed[forgery.mask].mean() > 0.95
