"""Each command on few and many photos: from the shell with start-up, and as a flow without."""

from contextlib import chdir
from pathlib import Path
from typing import Any

import flows
from benchmarks.inputs import Inputs
from benchmarks.measuring import command, heading, row, seconds, started


def _calls(inputs: Inputs, count: int) -> list[tuple[str, list[Any], dict[str, str]]]:
    source, camera = inputs.small(count), {"task": "camera", "recipe": "paper-lbp-logistic"}
    calls = [
        ("extract", [source], {}),
        ("augment", [source], {"variants": "jpeg70,fliph"}),
        ("train", [source], camera | {"out": "model"}),
        ("evaluate", ["model", inputs.small(count + 2)], {}),
        ("predict", ["model", source], {"out": "verdicts.csv"}),
    ]
    # These cost far more a photo than their start does.
    slow = [(name, [source], {"out": name}) for name in ("locate", "group", "examine")]
    slow.append(("compare", [source], {"task": "camera", "out": "grid"}))
    return calls + slow * (count == 10)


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
