"""A simulated case, with a photo of each kind that `examine` tells apart."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image, PngImagePlugin

from forensics import files
from forensics.photos.preview import encoded
from forensics.sample.cameras import CAMERAS, decode, encode
from forensics.sample.originals import camera_exif, in_camera_layout
from forensics.sample.scenes import draw_scene, pick_palette
from forensics.sample.splices import copy_within

CAMERA = "Simulated Birch B2"
_GRAPH = {"1": {"class_type": "KSampler", "inputs": {"text": "balloons over hills"}}}


def write_case(folder: Path, size: tuple[int, int] = (480, 640), seed: int = 0) -> Path:
    """`originals` has one phone's photos; `sent` has an edit, a re-save and a generated picture."""
    rng, phone = np.random.default_rng(seed), replace(CAMERAS[1], sensor=seed)
    scenes = [draw_scene(size, rng, pick_palette(rng)) for _ in range(8)]
    shots = [phone.shoot(scene, rng) for scene in scenes[:7]]
    made = {
        f"originals/IMG_{number:04}.jpg": in_camera_layout(shot, camera_exif(decode(shot), CAMERA))
        for number, shot in enumerate(shots[:5], 1)
    }
    host, other = decode(shots[5]), decode(shots[6])
    forged = copy_within(host, rng)[0]
    made["sent/IMG_0006.jpg"] = encode(forged, quality=95, exif=camera_exif(host, CAMERA))
    made["sent/message.jpg"] = encode(other, quality=80, optimize=True)
    notes = PngImagePlugin.PngInfo()
    notes.add_text("prompt", json.dumps(_GRAPH))
    made["sent/balloons.png"] = encoded(Image.fromarray(scenes[7]), "PNG", pnginfo=notes)
    for name, data in made.items():
        files.write(str(folder / name), data)
    return folder
