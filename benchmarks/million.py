"""A million photos through the commands, with a worker killed on the way."""

import time
from functools import partial
from pathlib import Path

import pandas as pd
import psutil

import flows
from benchmarks.inputs import Inputs
from benchmarks.measuring import command, heading, row, seconds, started
from forensics.store.status import status
from forensics.store.store import Store

_FEATURES = "lbp"


def _kill_a_worker(store: Path, rows: int, client: psutil.Process) -> None:
    def stored() -> int:
        return sum(segment.rows for segment in Store.open(store).manifest().segments.values())

    while not any(store.glob("listings/*")) or stored() < rows:
        if client.status() == psutil.STATUS_ZOMBIE:
            return
        time.sleep(1)
    next(each for each in client.children() if "spawn_main" in " ".join(each.cmdline())).kill()


def run(inputs: Inputs, work: Path) -> None:
    source, count, few = inputs.million(), inputs.scaled(1_000_000), inputs.scaled(10_000)
    heading("Step", "Photos", "Seconds", "Photos a second", "Client (MB)", "Largest other (MB)")
    with started():
        flows.extract(inputs.million(2000), _FEATURES, work / "warm")
        spent = seconds(flows.extract, inputs.million(10_000), _FEATURES, work / "few")
    row("`extract`, start-up aside", few, spent, few / spent, "", "")
    store, extract = work / "features.zarr", ("extract", source, "--features", _FEATURES)
    (work / "recipe.toml").write_text(f'features = ["{_FEATURES}"]')
    training = "--task", "camera", "--recipe", "recipe.toml", "--out", "model"
    killing = partial(_kill_a_worker, store, count // 3)
    predict = "predict", "model", source, "--out", "all.csv", "--store", store
    steps = {
        "`extract`": partial(command, *extract, meanwhile=killing),
        "The same, with nothing changed": partial(command, *extract),
        "`train`": partial(command, "train", source, *training),
        "`predict`": partial(command, *predict),
    }
    for name, step in steps.items():
        used = step(cwd=work)
        row(name, count, used.seconds, count / used.seconds, used.own, used.largest_child)
    verdicts = pd.read_csv(work / "all.csv", usecols=["sha256", "status"])
    sound = verdicts.sha256[verdicts.status == "ok"].nunique()
    print(f"\n{sound} distinct photos have a verdict. The store has", end=" ")
    print(status(Store.open(store))["files"], "files.")
