"""Each command on few and many photos: from the shell with start-up, and as a flow without."""

from contextlib import chdir
from pathlib import Path
from typing import Any

import flows
from benchmarks.inputs import SIZES, Inputs
from benchmarks.measuring import command, heading, row, seconds, started, usage


def _calls(inputs: Inputs, count: int) -> list[tuple[str, list[Any], dict[str, str]]]:
    source, camera = inputs.small(count), {"task": "camera", "recipe": "paper-lbp-logistic"}
    calls = [
        ("extract", [source], {}),
        ("augment", [source], {"variants": "jpeg70,fliph"}),
        ("train", [source], camera | {"out": "model"}),
        ("evaluate", ["model", inputs.small(count + 2)], {}),
        ("predict", ["model", source], {"out": "verdicts.csv"}),
        ("locate", [source], {"out": "maps"}),
    ]
    # The papers' grids are for data sets of their own size.
    return calls + [("compare", [source], {"task": "camera", "out": "grid"})] * (count <= 3000)


def run(inputs: Inputs, work: Path) -> None:
    heading("Command", "Photos", "Shell (s)", "Flow (s)")
    for count in dict.fromkeys((10, inputs.scaled(10_000))):
        calls = _calls(inputs, count)
        for door in ("shell", "flow"):
            (work / f"{door}{count}").mkdir()
        with started(), chdir(work / f"flow{count}"):
            as_flows = [
                seconds(getattr(flows, name), *given, **options) for name, given, options in calls
            ]
        for (name, given, options), as_flow in zip(calls, as_flows, strict=True):
            flags = [part for key, value in options.items() for part in (f"--{key}", value)]
            row(
                name,
                count,
                seconds(command, name, *given, *flags, cwd=work / f"shell{count}"),
                as_flow,
            )
        for words in (
            ["status"],
            ["verify"],
            ["compact"],
            ["export", "--features", "lbp", "--out", "lbp.csv"],
        ):
            row(
                f"store {words[0]}",
                count,
                seconds(command, "store", *words, cwd=work / f"shell{count}"),
                "",
            )
    heading("From the shell", "Seconds", "Largest process (MB)")
    lines: dict[str, list[Any]] = {"--help": ["--help"], "demo": ["demo"]}
    for size in SIZES:
        photo = inputs.photo(size)
        for task in ("camera", "splice"):
            lines[f"predict {task}, {size}"] = ["predict", f"forensics-demo/{task}/model", photo]
        lines[f"locate, {size}"] = ["locate", photo, "--out", "maps"]
    for name, words in lines.items():
        with usage() as used:
            command(*words, cwd=work)
        row(name, used.seconds, used.largest_child)
    with started(), usage() as used:
        flows.extract(inputs.photo("48 MP"), store=work / "large")
    row("extract, 48 MP: the flow and its worker", used.seconds, used.largest_child)
