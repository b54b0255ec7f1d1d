"""Short ways to build stores and run the command, for tests."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
from PIL import Image

import forensics
from flows.runtime.run import Run
from flows.stages.extraction import extract_into, survey_into
from forensics.extraction.extract import for_all
from forensics.extraction.fanout import Runner
from forensics.photos.source import list_source

COMMAND = str(Path(sys.executable).with_name("forensics"))


def noise(seed=0, shape=(80, 96)):
    return np.random.default_rng(seed).integers(0, 256, (*shape, 3), np.uint8) // 64 * 64


def write_noise(path, seed=0, shape=(80, 96), **settings):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(noise(seed, shape)).save(path, **settings)
    return path


def build(source, store, features=("rlrn",), variants=("original",), client=None, progress=None):
    """The stages of `extract`, without Prefect. Returns the summary."""
    run = Run(Runner(client, progress) if progress else Runner(client))
    surveyed = survey_into(run, list_source(source), str(store))
    requests = for_all(surveyed.photos, variants)
    return extract_into(run, surveyed, surveyed.photos, features, requests).summary()


def contents(store, features="rlrn"):
    """A store's rows as bytes, by content and variant."""
    data = forensics.open_features(store, features)
    keys = zip(data.sha256.values, data.variant.values, strict=True)
    values = data["values"].compute(scheduler="synchronous").values
    return dict(zip(keys, map(bytes, values), strict=True))


def counts(summary):
    return tuple(summary[key] for key in ("photos", "computed", "reused", "failed"))


def command(*arguments, status=0, **options):
    """Run `forensics`; with --json, the result's `json` is what it printed."""
    done = subprocess.run(
        [COMMAND, *map(str, arguments)], capture_output=True, text=True, timeout=600, **options
    )
    assert done.returncode == status, done.stderr
    assert "Traceback" not in done.stderr
    if "--json" in arguments:
        done.json = json.loads(done.stdout)
    return done
