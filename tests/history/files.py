"""A simulated camera's original, and ways to save it again."""

import functools
import io

import numpy as np
from PIL import Image

from forensics.history.encoders import Encoders, shipped
from forensics.history.history import history_of, traces_of
from forensics.history.learning import camera_encoder
from forensics.photos.decode import decode
from forensics.photos.preview import encoded
from forensics.sample.cameras import CAMERAS
from forensics.sample.originals import camera_exif, in_camera_layout
from forensics.sample.scenes import draw_scene, pick_palette

CAMERA = "Birch B2"


@functools.cache
def shot(seed=0):
    rng = np.random.default_rng(seed)
    return CAMERAS[1].shoot(draw_scene((256, 384), rng, pick_palette(rng)), rng)


def original(camera=CAMERA, seed=0, **tags):
    more = {Image.ExifTags.Base[name]: value for name, value in tags.items()}
    return in_camera_layout(shot(seed), camera_exif(decode(shot(seed)), camera, more))


def opened(data):
    return Image.open(io.BytesIO(data))


def saved(data, kind="JPEG", change=lambda image: image, **settings):
    """With its EXIF, unless the settings say otherwise."""
    image = opened(data)
    return encoded(change(image), kind, **{"exif": image.info.get("exif", b"")} | settings)


def disguised(data, source):
    """With the EXIF, the tables and the layout of `source`, as a careful forger would save it."""
    model = opened(source)
    return in_camera_layout(saved(data, qtables=model.quantization), model.info["exif"])


@functools.cache
def known():
    return shipped() + Encoders((camera_encoder(original(seed=1), shipped()),))


def history(data, signers="", with_pixels=False):
    traces = traces_of(data, decode(data)) if with_pixels else None
    return history_of(data, traces, known(), signers)
