"""What a user waits for, on real photos: python -m benchmarks waits --corpus CORPUS --crops CROPS

The photos are of the owners that shaped no method. Each figure is the least of three runs.
"""

import shutil
import time
from pathlib import Path

import pandas as pd
from PIL import Image

from benchmarks.edit_hosts import hosts
from benchmarks.inputs import Inputs
from benchmarks.kernels import cpu_cost
from benchmarks.measuring import Usage, command, heading, row
from forensics import read_photo
from forensics.localization.locate import locate

_RUNS = 3


def _of_12_megapixels(corpus: Path) -> pd.DataFrame:
    photos = hosts(corpus).query("part == 'scored'").drop_duplicates(["group", "is_heic"])
    sizes = photos.path.map(lambda path: (size := Image.open(path).size)[0] * size[1])
    return photos[sizes.between(11.9e6, 12.6e6)]


def _least(work: Path, *words: object) -> Usage:
    """Each from an empty folder. The first run also compiles kernels, and makes the database."""
    runs = []
    for _ in range(_RUNS):
        shutil.rmtree(work / "run", ignore_errors=True)
        (work / "run").mkdir()
        runs.append(command(*words, cwd=work / "run"))
    return min(runs, key=lambda used: used.seconds)


def _decoding(paths: list[str]) -> float:
    started = time.process_time()
    for path in paths:
        read_photo(path)
    return time.process_time() - started


def run(inputs: Inputs, work: Path) -> None:
    if not (inputs.corpus and inputs.crops):
        print("This section needs --corpus and --crops.")
        return
    photos = _of_12_megapixels(inputs.corpus)
    jpegs, heics = (photos.path[photos.is_heic == each].tolist()[:5] for each in (False, True))
    heading("From the shell", "Seconds", "CPU seconds", "Client (MB)")

    def report(name: str, used: Usage) -> None:
        row(name, used.seconds, used.cpu, used.own)

    camera, ten = ("--task", "camera", "--out", "model"), inputs.small(10)
    report("`extract`, ten small photos", _least(work, "extract", ten))
    paper = "--recipe", "paper-lbp-logistic"
    report("`train`, the same, a paper's recipe", _least(work, "train", ten, *camera, *paper))
    report("`train`, the same, the camera recipe", _least(work, "train", ten, *camera))
    crops = len(list(inputs.crops.rglob("*.jpg")))
    report(f"`train`, {crops} crops", command("train", inputs.crops, *camera, cwd=work))
    for kind, photo in (("JPEG", jpegs[0]), ("HEIC", heics[0])):
        report(f"`predict`, one {kind}", _least(work, "predict", work / "model", photo))
        for name in ("locate", "examine"):
            report(f"`{name}`, one {kind}", _least(work, name, photo, "--out", "out"))
    both = [*jpegs, *heics]
    (manifest := work / "ten.csv").write_text("\n".join(["path", *both]))
    report(f"`extract`, {len(both)} phone photos", command("extract", manifest, cwd=work))
    report("`examine`, the same", used := command("examine", manifest, "--out", "all", cwd=work))
    heading("For each 12 MP photo", "CPU seconds")
    decoding = _decoding(jpegs), _decoding(heics)
    row("Decoding a JPEG", decoding[0] / len(jpegs))
    row("Decoding a HEIC", decoding[1] / len(heics))
    row("`examine`, with start-up but without decoding", (used.cpu - sum(decoding)) / len(both))
    locate(read_photo(both[0]))
    costs = [cpu_cost(locate, read_photo(path)) for path in both]
    row("`locate` through Python, ms per megapixel", sum(costs) / len(costs))
